import asyncio
import sys
from uuid import uuid4

import pytest

from rootway.contracts.work import Answer, Rejection, Said
from tests.waiting import until
from tests.workers import a2a_server, support
from tests.workers.support import PRIVATE, refusing_url, serving, skip_time, verdict


def task(text, **fields):
    return support.task(text, **{"idempotency_key": uuid4().hex, "thread": uuid4().hex} | fields)


@pytest.fixture(scope="module", params=[(False, "JSONRPC"), (True, "JSONRPC"), (True, "HTTP+JSON")], ids=str)
def server(request):
    agent = a2a_server.Scripted()
    streaming, binding = request.param
    with serving(lambda url: a2a_server.app(agent, url, streaming=streaming, binding=binding)) as url:
        yield url, agent, streaming


@pytest.fixture
def workers(server, hire, monkeypatch):
    monkeypatch.setattr("rootway.adapters.workers.a2a._CANCEL_SECONDS", 60)
    return hire(a2a=server[0])


async def test_states_that_answer(workers):
    for text, result in [
        ("message", Answer("said")),
        ("work", Answer("made work")),
        ("COMPLETED well", Answer("COMPLETED well")),
        ("INPUT_REQUIRED which?", Answer("INPUT_REQUIRED which?")),
        ("REJECTED not mine", Rejection("REJECTED not mine")),
        ("replace", Answer("second")),
    ]:
        assert await workers.run("bot", task(text)) == result


async def test_states_that_fail_leave_the_outcome_unknown(workers):
    for word, kind in {
        "FAILED": "crashed",
        "CANCELED": "crashed",
        "AUTH_REQUIRED": "unauthorized",
        "raise": "crashed",
    }.items():
        assert verdict(await workers.run("bot", task(f"{word} {PRIVATE}"))) == (kind, "unknown")


async def test_artifacts_stream_in_order(server, workers):
    heard = []
    answer = await workers.run("bot", task("pieces"), heard.append)
    assert answer.text == "".join(heard) == 'one two\n\n\n{"ok":true}\n'
    assert (heard[0] == "one ") == server[2]


async def test_the_agent_is_told_the_key_and_the_history(server, workers):
    given = task("work", history=(Said("user", "earlier"),))
    await workers.run("bot", given)
    message = server[1].seen[-1].message
    assert message.message_id == given.idempotency_key
    assert message.metadata["rootway"]["history"][0]["text"] == "earlier"


async def test_only_the_same_users_next_turn_resumes_a_paused_task(server, workers):
    assert await workers.run("bot", task("draft", thread="t")) == Answer("made draft\n\nWhich order?")
    for stranger in ({"principal": "other"}, {"user": "other"}, {"mission": "other"}):
        await workers.run("bot", task("work", thread="t", **stranger))
    assert await workers.run("bot", task("1182", thread="t")) == Answer("made 1182")
    await workers.run("bot", task("work", thread="t"))
    asked, *strangers, answered, later = server[1].seen[-6:]
    assert answered.task_id == asked.task_id != later.task_id
    assert later.context_id == asked.context_id not in {each.context_id for each in strangers}


async def test_a_timeout_cancels_the_task(server, workers):
    agent, before = server[1], len(server[1].seen)
    running = asyncio.create_task(workers.run("bot", task("hang")))
    await until(lambda: len(agent.seen) > before)
    skip_time(asyncio.get_running_loop(), 61)
    assert verdict(await running) == ("timeout", "unknown")
    await until(lambda: agent.seen[-1].task_id in agent.cancelled)


async def test_a_cancelled_caller_cancels_the_task(server, workers):
    agent, before = server[1], len(server[1].seen)
    running = asyncio.create_task(workers.run("bot", task("hang")))
    await until(lambda: len(agent.seen) > before)
    running.cancel()
    await until(lambda: agent.seen[-1].task_id in agent.cancelled)
    with pytest.raises(asyncio.CancelledError):
        await running


@pytest.mark.slow
async def test_a_reply_is_bounded(workers):
    assert "over 16 MiB" in (await workers.run("bot", task("huge"))).detail


async def test_a_card_cannot_send_the_turn_to_another_host(hire):
    agent = a2a_server.Scripted()
    with refusing_url() as elsewhere, serving(lambda _: a2a_server.app(agent, elsewhere, streaming=False)) as url:
        assert await hire(a2a=f"{url}/.well-known/agent-card.json").run("bot", task("message")) == Answer("said")


async def test_nothing_is_done_without_a_card(server, hire):
    assert verdict(await hire(a2a=f"{server[0]}/nobody").run("bot", task("work"))) == ("misconfigured", "no")
    with refusing_url() as url:
        assert verdict(await hire(a2a=url).run("bot", task("work"))) == ("unreachable", "no")
        assert not (await hire(a2a=url).probe())[0].ok


async def test_a_probe_gives_no_work(server, workers):
    before = len(server[1].seen)
    assert (await workers.probe())[0].ok
    assert len(server[1].seen) == before


async def test_a_missing_sdk_names_the_extra(hire, monkeypatch):
    monkeypatch.delitem(sys.modules, "rootway.adapters.workers.a2a", raising=False)
    monkeypatch.setitem(sys.modules, "a2a.client", None)
    with refusing_url() as url:
        assert "rootway[a2a]" in (await hire(a2a=url).run("bot", task("work"))).detail
