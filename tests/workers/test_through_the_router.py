"""Each protocol from a turn to its answer."""

import json
import os
import sys

import pytest
import yaml

from rootway import Router
from tests.providers.dialects import Say
from tests.providers.fake import FakeProvider
from tests.workers import a2a_server, mcp_server
from tests.workers.support import serving


@pytest.fixture
def open_router(tmp_path):
    def open_router(agent, **more):
        mission = {"description": "Invoices and refunds.", "agents": ["bot"]}
        roster = {"missions": {"billing": mission}, "agents": {"bot": agent}, **more}
        (tmp_path / "rootway.yaml").write_text(yaml.safe_dump(roster))
        return Router.from_file(tmp_path / "rootway.yaml")

    return open_router


def test_an_a2a_question_is_answered_by_the_next_turn(open_router):
    agent = a2a_server.Scripted()
    with serving(lambda url: a2a_server.app(agent, url, streaming=True)) as url, open_router({"a2a": url}) as router:
        assert router.run("draft a refund", thread="t", mission="billing").text.endswith("Which order?")
        assert router.run("1182", thread="t", mission="billing").text == "made 1182"
        assert router.run("FAILED refund", thread="t", mission="billing").status == "unknown"
    assert len(agent.seen) == 3
    assert agent.seen[0].task_id == agent.seen[1].task_id


def test_an_mcp_tool_waits_for_approval_and_its_server_ends_with_the_router(open_router):
    with FakeProvider() as fake:
        fake.script(
            "ok",
            Say(calls=(("kit__whoami", {}),), finish="tool_calls"),
            lambda body: Say(body["messages"][-1]["content"]),
        )
        with open_router(
            {"instructions": "Help.", "tools": ["kit"]},
            tools={"kit": {"mcp": [sys.executable, mcp_server.__file__]}},
            providers={"home": fake.settings("ok")},
        ) as router:
            held = router.run("who are you?", thread="t", mission="billing")
            assert (held.status, fake.count("ok")) == ("not_run", 1)
            server = json.loads(router.approve(held.decision.id).text)
    assert server["key"]
    with pytest.raises(ProcessLookupError):
        os.kill(server["pid"], 0)


def test_a_tool_answers_without_a_model(open_router, write):
    write("def shout(words: str): return words.upper()")
    with open_router({"tool": "shout"}, tools={"shout": {"python": "desk:shout", "effects": "none"}}) as router:
        assert router.run("refund", mission="billing").text == "REFUND"


@pytest.mark.parametrize("server", ["kit", "our__kit"])
def test_one_tool_of_a_server_answers_without_a_model(open_router, server):
    tools = {server: {"mcp": [sys.executable, mcp_server.__file__], "effects": "none"}}
    with open_router({"tool": f"{server}__whoami"}, tools=tools) as router:
        result = router.run("who are you?", mission="billing")
    assert result.status == "completed"
    assert json.loads(result.text)["pid"]
