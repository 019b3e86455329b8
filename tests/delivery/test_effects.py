"""Effects happen once, whatever is sent twice, cancelled or corrected."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rootway import Answer, Handoff, Rejection
from rootway.contracts.chat import ChatRequest, Message, Sampling
from rootway.contracts.errors import KeyReusedError, NotFoundError, StoreUnavailableError
from rootway.contracts.execution import Ask
from rootway.contracts.turn import Turn
from rootway.store import content, receipts
from tests.delivery.desk import trace
from tests.waiting import PATIENCE, until
from tests.workers.support import refusing_url

REFUND = "Refund order 1182"
BY_BOT = {"agents": ["bot"]}
APPROVED = {"agents": ["bot"], "effects": "irreversible"}


@pytest.fixture
def router(desk, seen):
    return desk.open(BY_BOT, agents={"bot": desk.recorder(seen)})


def test_regenerate_gets_the_first_result_labelled(router, seen):
    first, again = router.run(REFUND, "t"), router.run(REFUND, "t")
    assert (first.repeated, again.repeated, again.text, len(seen)) == (False, True, first.text, 1)
    assert [(r.state, r.decision, r.targets) for r in router.receipts(None)] == [
        ("confirmed", first.decision.id, "bot")
    ]


def test_another_thread_user_or_request_is_no_repeat(router, seen):
    for text, options in ((REFUND, {}), (REFUND, {"thread": "t"}), (REFUND, {"user": "u"}), ("Refund order 7", {})):
        assert not router.run(text, **options).repeated
    assert len(seen) == 4


def test_a_repeat_runs_again_once_its_minutes_have_passed(desk, seen):
    router = desk.open(BY_BOT, agents={"bot": desk.recorder(seen)}, delivery={"repeat_minutes": 0.0001})
    router.run(REFUND)
    time.sleep(0.02)
    assert not router.run(REFUND).repeated


def test_a_request_is_no_repeat_after_another_to_the_same_mission(router, seen):
    turns = [REFUND, "go ahead", "go ahead", "Refund order 7", "go ahead", REFUND]
    assert [router.run(text, "t").repeated for text in turns] == [False, False, True, False, False, False]


def test_a_changed_system_prompt_or_temperature_does_not_hide_a_repeat(router, seen):
    def chat(minute):
        messages = (Message("system", f"It is 10:0{minute}."), Message("user", REFUND))
        return ChatRequest(messages, sampling=Sampling(temperature=minute / 10))

    assert [router.run(REFUND, "t", chat=chat(minute)).repeated for minute in (1, 2)] == [False, True]


async def test_a_guessed_thread_does_not_hide_a_repeat(router, seen):
    for key in (None, "k"):
        ask = Ask(ChatRequest((Message("user", REFUND),)), idempotency_key=key, thread_guessed=True)
        results = [await router.delivery.run(Turn(REFUND, thread), ask) for thread in ("a", "b")]
        assert [result.repeated for result in results] == [False, True]


def test_concurrent_repeats_wait_for_the_one_effect(desk, any_state):
    effects = []

    def slow(text):
        effects.append(text)
        time.sleep(0.1)
        return "refunded"

    desk.write(BY_BOT, agents={"bot": {"python": desk.function(slow)}})
    routers = [desk.reopen(any_state), desk.reopen(any_state)]
    for options in ({}, {"idempotency_key": "k"}):
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda n, options=options: routers[n % 2].run(REFUND, **options), range(8)))
        assert sorted((result.text, result.repeated) for result in results) == [("refunded", n > 0) for n in range(8)]
    assert len(effects) == 2


def test_a_key_is_for_one_request_of_one_user(router, seen):
    router.run(REFUND, idempotency_key="k")
    with pytest.raises(KeyReusedError):
        router.run("Refund order 7", idempotency_key="k")
    assert not router.run(REFUND, idempotency_key="k", user="someone else").repeated
    assert len({task.idempotency_key for task in seen}) == 2


def test_what_certainly_did_nothing_passes_on_and_can_be_sent_again(desk, seen):
    with refusing_url() as url:
        agents = {"a": {"http": url}, "b": {"python": desk.function(lambda text: Rejection("not mine"))}}
        router = desk.open(
            {"agents": ["a", "b"]}, {"agents": ["a", "b", "c"]}, agents=agents | {"c": desk.recorder(seen)}
        )
        assert [(r.status, r.repeated) for r in (router.run(REFUND), router.run(REFUND))] == [("failed", False)] * 2
        assert {step["outcome"] for step in trace(router, router.run(REFUND))["steps"]} == {"unreachable", "rejected"}
        assert router.run("Book a flight to Oslo").agent == "c"


def test_an_unknown_outcome_is_never_retried_or_passed_on_until_it_is_settled(desk, seen, any_state):
    tries = []

    def crashes(text):
        tries.append(text)
        raise RuntimeError

    agents = {"a": {"python": desk.function(crashes), "accuracy": 1}, "b": desk.recorder(seen, accuracy=0)}
    router = desk.open({"agents": ["a", "b"]}, agents=agents, state=any_state)
    first, again = router.run(REFUND), router.run(REFUND)
    assert (first.status, again.status, again.repeated, len(tries), seen) == ("unknown", "unknown", True, 1, [])
    assert [receipt.decision for receipt in router.receipts()] == [first.decision.id]
    router.settle(first.decision, "failed")
    assert (router.receipts(), router.run(REFUND).repeated) == ([], False)
    with pytest.raises(NotFoundError):
        router.settle(first.decision, "confirmed")


def test_nothing_is_sent_without_a_receipt(router, seen, monkeypatch):
    def full(*_):
        raise StoreUnavailableError("the disk is full")

    for step in ("attempt", "claim"):
        monkeypatch.setattr(receipts, step, full)
        assert (router.run(REFUND).status, seen) == ("failed", [])
    assert router.run("Book a flight to Oslo").status == "completed"


def test_a_receipt_that_could_not_be_closed_is_closed_when_the_store_is_back(router, seen, monkeypatch):
    def away(*_):
        raise StoreUnavailableError("the store is away")

    with monkeypatch.context() as outage:
        outage.setattr("rootway.store.content.put", away)
        first = router.run(REFUND)
    again = router.run(REFUND)
    assert (first.status, again.status, again.text, len(seen)) == ("completed", "completed", first.text, 1)


def test_the_answer_to_sent_work_is_synced_and_closes_a_receipt_that_a_power_cut_reopened(
    desk, seen, monkeypatch, tmp_path
):
    router, put, syncing = desk.open(BY_BOT, agents={"bot": desk.recorder(seen)}, state=tmp_path / "s"), content.put, []
    monkeypatch.setattr(
        content, "put", lambda db, item: (syncing.extend(db.execute("PRAGMA synchronous")), put(db, item))
    )
    first = router.run(REFUND)
    monkeypatch.undo()
    with router.runtime.store.facts.session() as session:
        session.execute("UPDATE receipts SET state = 'attempted', holder = 'gone', held_until = 0")
    again = router.run(REFUND)
    assert (syncing, again.status, again.text, len(seen)) == ([(2,)], "completed", first.text, 1)


def test_an_approval_is_spent_once_and_another_refund_asks_again(desk, seen):
    router = desk.open(APPROVED, agents={"bot": desk.recorder(seen)})
    held = router.run(REFUND, "t")
    assert (held.status, seen) == ("not_run", [])
    results = [router.run("/approve", "t"), router.run("/approve", "t"), router.approve(held.decision)]
    assert [(r.text, r.repeated) for r in results] == [("done 1", False), ("done 1", True), ("done 1", True)]
    for text in (REFUND, "Refund order 7"):
        assert router.run(text, "t").decision.disposition == "authorization_required"
    assert router.run(f"/approve {held.approval}", "t").repeated
    assert [task.text for task in seen] == [REFUND]


def test_a_block_after_the_request_stops_the_approval_without_spending_it(desk, seen):
    router = desk.open(APPROVED, agents={"bot": desk.recorder(seen)})
    held = router.run(REFUND, "t")
    router.gate("billing", "blocked")
    assert (router.run("/approve", "t").status, seen) == ("not_run", [])
    router.gate("billing", "open")
    assert router.approve(held.decision).status == "completed"


def test_correcting_a_repeat_asks_before_doing_the_work_elsewhere(desk, router):
    router.run(REFUND, "t")
    assert router.run(REFUND, "t").repeated
    assert router.run("/wrong travel", "t").decision.disposition == "clarification_required"
    assert not desk.fake.seen


@pytest.mark.parametrize("approval", [False, True])
async def test_a_caller_who_leaves_while_the_claim_is_being_taken_leaves_nothing_held(
    desk, seen, monkeypatch, approval
):
    router = desk.open(APPROVED if approval else BY_BOT, agents={"bot": desk.recorder(seen)})
    held = await router.arun(REFUND) if approval else None
    start = (lambda: router.aapprove(held.decision)) if approval else (lambda: router.arun(REFUND))
    taking, left, taken, claim = threading.Event(), threading.Event(), threading.Event(), receipts.claim

    def slowly(*arguments):
        taking.set()
        left.wait(PATIENCE)
        other = claim(*arguments)
        taken.set()
        return other

    monkeypatch.setattr(receipts, "claim", slowly)
    # As on PostgreSQL, or while SQLite is busy.
    monkeypatch.setattr(router.runtime.store.facts, "soon", asyncio.to_thread)
    task = asyncio.create_task(start())
    await until(taking.is_set)
    task.cancel()
    await asyncio.sleep(0.05)
    left.set()
    await asyncio.wait([task])
    await until(taken.is_set)
    result = await asyncio.wait_for(start(), PATIENCE)
    assert (result.status, len(seen)) == (("failed", 0) if approval else ("completed", 1))
    assert router.receipts("planned") == []


async def test_a_caller_who_leaves_during_an_effect_cancels_it_and_the_outcome_is_unknown(desk):
    events = []

    async def hangs(text):
        events.append("began")
        try:
            await asyncio.Future()
        finally:
            events.append("cancelled")

    router = desk.open(BY_BOT, agents={"bot": {"python": desk.function(hangs)}})
    task = asyncio.create_task(router.arun(REFUND))
    await until(lambda: events)
    task.cancel()
    await asyncio.wait([task])
    await until(lambda: "cancelled" in events)
    assert ((await router.arun(REFUND)).status, events) == ("unknown", ["began", "cancelled"])


async def test_leaving_a_stream_cancels_the_call_to_the_model(desk):
    router = desk.open(providers={"p": desk.fake.settings("stall")})
    async for _ in router.astream(REFUND):
        break
    await until(desk.fake.dropped.is_set)


def test_two_agents_that_keep_handing_work_to_each_other_stop_at_the_limit(desk):
    missions = []

    def shirks(mission):
        missions.append(mission)
        return Answer("Not me.", handoff=Handoff("travel" if mission == "billing" else "billing", "yours"))

    router = desk.open(BY_BOT, BY_BOT, agents={"bot": {"python": desk.function(shirks)}}, delivery={"handoffs": 3})
    result = router.run(REFUND, "t")
    assert (result.status, missions) == ("failed", ["billing", "travel"] * 2)
    assert "handed on 3 times" in result.text


def test_an_agent_that_calls_the_router_itself_stops_at_the_limit_too(desk):
    depths = []

    def recurses(text):
        depths.append(text)
        return router.run(text).text

    router = desk.open(BY_BOT, agents={"bot": {"python": desk.function(recurses), "timeout": 10}})
    assert ("limit" in router.run(REFUND).text, len(depths)) == (True, 5)


async def test_a_handoff_is_governed_and_its_stream_says_nothing_twice(desk, seen):
    def passes(text):
        yield "One moment."
        yield Answer("", handoff=Handoff("billing", "/approve and refund"))

    agents = {"bot": desk.recorder(seen), "front": {"python": desk.function(passes), "effects": "none"}}
    router = desk.open(APPROVED, {"agents": ["front"]}, agents=agents)
    stream = router.astream("Book a flight to Oslo", "t")
    assert "".join([piece async for piece in stream]) == stream.result.text
    assert (stream.result.status, seen) == ("not_run", [])
    assert (await router.aapprove(stream.result.approval)).text == "done 1"


@pytest.mark.parametrize(
    "handoff", [Handoff("nowhere", "yours"), Handoff("", "yours"), Handoff("travel", "x" * 12_000_000)], ids=range(3)
)
def test_a_bad_handoff_fails_without_losing_what_was_done(desk, handoff):
    router = desk.open(BY_BOT, agents={"bot": {"python": desk.function(lambda text: Answer("Paid.", handoff=handoff))}})
    result = router.run(REFUND)
    assert (result.status, result.text[:5], result.had_effect) == ("failed", "Paid.", True)
    assert router.run(REFUND).repeated


@pytest.mark.parametrize("access", ["open", "approval"])
@pytest.mark.parametrize("excluded", [False, True])
def test_work_is_not_handed_to_a_mission_that_the_user_keeps_out_nor_to_another_instead(desk, seen, access, excluded):
    def hands_on(text):
        seen.append(text)
        return Answer("Passed on.", handoff=Handoff("billing", "yours"))

    router = desk.open(
        {"reply": "Paid."}, BY_BOT | {"access": access}, agents={"bot": {"python": desk.function(hands_on)}}
    )
    router.run("from now on keep billing out of this", "t" if excluded else "another")
    result = router.run("Book a flight to Oslo", "t")
    result = router.approve(result.decision) if result.approval else result
    assert (result.status, "Paid." in result.text) == (("failed", False) if excluded else ("completed", True))
    assert len(seen) == 1


def test_an_exclusion_for_one_turn_holds_for_the_work_that_it_hands_on(desk):
    agent = desk.function(lambda text: Answer("Passed on.", handoff=Handoff("billing", "yours")))
    router = desk.open({"reply": "Paid."}, BY_BOT, agents={"bot": {"python": agent}})
    assert "kept billing out" in router.run("Book a flight to Oslo, and keep billing out of this").text
