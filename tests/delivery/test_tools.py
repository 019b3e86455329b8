"""A model with tools: the router's own, and the caller's."""

import asyncio
import json
import sys

import psutil
import pytest

from rootway.contracts.chat import ChatRequest, Message, ToolSpec
from tests.delivery.desk import calls, trace
from tests.providers.dialects import Say
from tests.waiting import until
from tests.workers import mcp_server

REFUND = "Refund order 1182"


@pytest.fixture
def refunded():
    return []


@pytest.fixture
def open_with(desk, refunded):
    def refund(order: int) -> str:
        refunded.append(order)
        return f"refunded {order}"

    def open_with(*steps, models=("ok",), billing=(), **terms):
        desk.fake.script("ok", *steps)
        return desk.open(
            {"tools": ["refund"], **dict(billing)},
            tools={"refund": {"python": desk.function(refund), **terms}},
            providers={"p": desk.fake.settings(*models)},
            delivery={"tool_rounds": 3},
        )

    return open_with


def test_the_model_fails_after_a_tool_has_run(open_with, refunded):
    router = open_with(
        calls("refund", order=1), "server_error", effects="reversible", billing={"on_shortfall": "defer"}
    )
    first, again = router.run(REFUND), router.run(REFUND)
    assert (first.status, first.had_effect, first.retry_after, again.repeated) == ("failed", True, None, True)
    assert refunded == [1]


def test_the_model_that_takes_over_cannot_run_the_tool_again(desk, open_with, refunded):
    desk.fake.script("ok.next", calls("refund", order=1))
    router = open_with(
        calls("refund", order=1), "server_error", "server_error", models=("ok", "ok.next"), effects="reversible"
    )
    assert (router.run(REFUND).text, refunded) == ("ok from ok.next", [1])
    assert desk.sent()[-1].endswith("was not made again. It gave: refunded 1")


def test_an_answer_that_used_no_tool_can_be_regenerated(open_with):
    router = open_with(Say("first"), Say("second"), effects="reversible")
    assert [router.run(REFUND).text for _ in range(2)] == ["first", "second"]
    assert router.receipts(None) == []


def test_each_call_that_needs_approval_pauses_and_resumes_once_across_a_restart(desk, open_with, refunded):
    both = Say(calls=(("refund", {"order": 1}), ("refund", {"order": 2})), finish="tool_calls")
    with open_with(both, Say("Both are refunded.")) as router:
        first = router.run(REFUND, "t")
    assert (first.status, 'refund({"order": 1})' in first.text, refunded) == ("not_run", True, [])
    router = desk.reopen()
    second = router.run("yes", "t")
    assert (second.status, refunded) == ("not_run", [1])
    assert (router.run(f"/approve {first.approval}", "t").repeated, refunded) == (True, [1])
    assert (router.approve(second.approval).text, refunded) == ("Both are refunded.", [1, 2])
    assert desk.sent() == [REFUND, None, "refunded 1", "refunded 2"]


def test_a_denied_call_never_runs_and_the_request_can_be_made_again(open_with, refunded):
    router = open_with(calls("refund", order=1), calls("refund", order=1))
    first = router.run(REFUND, "t")
    router.run("/deny", "t")
    assert router.run(f"/approve {first.approval}", "t").status == "not_run"
    assert router.run(REFUND, "t").approval not in (None, first.approval)
    assert refunded == []


def test_a_block_bites_between_the_models_reply_and_the_call(open_with, refunded):
    def blocks(body):
        router.gate("billing", "blocked")
        return calls("refund", order=1)

    router = open_with(blocks, effects="reversible")
    assert (router.run(REFUND).status, refunded) == ("failed", [])


def test_bad_calls_are_told_to_the_model_and_never_run(desk, open_with, refunded):
    router = open_with(calls("refund", order="one"), calls("steal"), Say("Sorry."))
    assert (router.run(REFUND).text, refunded) == ("Sorry.", [])
    assert [text[:6] for text in desk.sent()[2::2]] == ["Error:", "Error:"]


def test_the_loop_is_bounded(open_with, refunded):
    router = open_with(*(calls("refund", order=n) for n in range(9)), effects="none")
    result = router.run(REFUND)
    assert (result.status, refunded, trace(router, result)["shape"]["handling"]) == ("failed", [0, 1, 2], "combination")


async def test_leaving_after_a_tool_has_answered_is_a_known_effect(desk, open_with, refunded):
    router = open_with(calls("refund", order=1), "hang", effects="reversible")
    task = asyncio.create_task(router.arun(REFUND))
    await until(lambda: len(desk.fake.seen) == 2)
    task.cancel()
    await asyncio.wait([task])
    assert [receipt.state for receipt in router.receipts(None)] == ["confirmed"]
    assert ((await router.arun(REFUND)).repeated, refunded) == (True, [1])


async def test_what_is_streamed_around_a_tool_call_is_the_text(open_with):
    opening = Say("Let me see. ", (("refund", {"order": 1}),), "tool_calls")
    stream = open_with(opening, Say("Done."), effects="reversible").astream(REFUND)
    assert "".join([piece async for piece in stream]) == stream.result.text == "Let me see. Done."
    assert stream.result.usage.output == 16


def test_one_mcp_server_serves_every_caller_until_a_reload_and_none_outlives_the_router(desk):
    desk.fake.script("ok", *[calls("kit__whoami"), lambda body: Say(body["messages"][-1]["content"])] * 3)
    tools = {"kit": {"mcp": [sys.executable, mcp_server.__file__], "effects": "none"}}
    router = desk.open({"tools": ["kit"]}, tools=tools)
    results = [asyncio.run(router.arun(REFUND)), router.run(REFUND)]
    router.reload()
    first, second, third = (json.loads(result.text)["pid"] for result in (*results, router.run(REFUND)))
    router.close()
    assert first == second != third
    assert not psutil.pid_exists(first) and not psutil.pid_exists(third)


def test_the_results_of_the_callers_own_tools_carry_on_approved_work_and_nothing_else(desk):
    desk.fake.script("ok", calls("lookup", order=1), calls("lookup", order=2), Say("Found."))
    router = desk.open({"access": "approval"})
    tools = (ToolSpec("lookup"),)
    messages = [Message("user", REFUND)]
    held = router.run(REFUND, "t", chat=ChatRequest(tuple(messages), tools))
    messages += [Message("assistant", held.text), Message("user", "/approve")]
    result = router.run("/approve", "t", chat=ChatRequest(tuple(messages), tools))

    def answer(calls):
        messages.extend([Message("assistant", "", calls), Message("tool", "found", tool_call_id=calls[0].id)])
        return router.run("/approve", "t", mission="billing", typed=False, chat=ChatRequest(tuple(messages), tools))

    result = answer(result.tool_calls)
    assert answer(result.tool_calls).text == "Found."
    assert "/approve" not in desk.sent()
    assert answer(result.tool_calls).decision.disposition == "authorization_required"
