"""The examples, with the real frameworks and a model on loopback."""

import asyncio
import shutil
from pathlib import Path

import pytest

from rootway import Router
from rootway.config import load_config
from rootway.contracts.work import Answer, Rejection, Said
from tests.providers.dialects import Say
from tests.providers.fake import FakeProvider
from tests.waiting import until
from tests.workers.support import task

ROOT = Path(__file__).parents[2]
HISTORY = (Said("user", "earlier question"), Said("assistant", "earlier answer"))


@pytest.fixture
def fake(monkeypatch):
    with FakeProvider() as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url())
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("AGENT_MODEL", "ok")
        monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        monkeypatch.setenv("LANGSMITH_TRACING", "false")
        monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")
        yield fake


@pytest.fixture
def roster(write, tmp_path):
    """A copy, so that each test imports the examples anew and they find its own model."""
    shutil.copytree(ROOT / "examples/agents", tmp_path, dirs_exist_ok=True)
    return tmp_path / "rootway.yaml"


@pytest.fixture
def example(fake, roster, hire):
    return lambda name: hire(python=load_config(roster).config.agents[name].python)


def calling(name, **arguments):
    return Say(calls=((name, arguments),), finish="tool_calls")


def quoting_the_tool(body):
    return Say(f"It is {body['messages'][-1]['content']}.")


def conversation(seen):
    return [(each["role"], each["content"]) for each in seen.body["messages"] if each["role"] != "system"]


EXPECTED = [("user", "earlier question"), ("assistant", "earlier answer"), ("user", "now")]


async def check_that_cancelling_reaches_the_model(workers, fake):
    before = len(fake.seen)
    fake.script("ok", "hang")
    running = asyncio.create_task(workers.run("bot", task()))
    await until(lambda: len(fake.seen) > before)
    running.cancel()
    await until(fake.dropped.is_set)
    with pytest.raises(asyncio.CancelledError):
        await running


async def test_pydantic_ai(example, fake):
    workers = example("tracker")
    fake.script("ok", calling("order_status", order=1182), quoting_the_tool, calling("final_result", reason="a poem"))
    assert await workers.run("bot", task("now", history=HISTORY)) == Answer("It is shipped on Monday.")
    assert conversation(fake.seen[0]) == EXPECTED
    assert await workers.run("bot", task("Write a poem")) == Rejection("a poem")
    await check_that_cancelling_reaches_the_model(workers, fake)


async def test_langgraph(example, fake):
    workers, heard = example("writer"), []
    fake.script("ok", Say("1. Thanks"), Say("Dear Sam, thank you."))
    assert await workers.run("bot", task("now", history=HISTORY), heard.append) == Answer("Dear Sam, thank you.")
    assert len(heard) > 1
    assert conversation(fake.seen[1]) == EXPECTED
    assert "1. Thanks" in fake.seen[1].body["messages"][0]["content"]
    await check_that_cancelling_reaches_the_model(workers, fake)


async def test_openai_agents(example, fake):
    workers, heard = example("planner"), []
    fake.script("ok", calling("hotel_budget", city="Oslo"), quoting_the_tool)
    assert await workers.run("bot", task("now", history=HISTORY), heard.append) == Answer("It is 210 euros.")
    assert len(heard) > 1
    assert conversation(fake.seen[0]) == EXPECTED
    await check_that_cancelling_reaches_the_model(workers, fake)


def test_each_mission_reaches_its_framework_with_its_own_history(fake, roster):
    turns = {
        "orders": "Where is order 1182?",
        "writing": "Write a thank-you note to our supplier",
        "travel": "What is the hotel budget for Lisbon?",
    }
    with Router.from_file(roster) as router:
        for mission, text in turns.items():
            result = router.run(text, thread="t")
            assert (result.decision.mission, result.status, result.text) == (mission, "completed", "ok from ok")
        router.run("And order 1190?", thread="t", mission="orders")
    assert [text for _, text in conversation(fake.seen[-1])] == [turns["orders"], "ok from ok", "And order 1190?"]
