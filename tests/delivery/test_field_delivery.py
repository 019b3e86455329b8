"""The ways in which providers fail in the field, each met through the router."""

import asyncio
import json
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import msgspec
import pytest

from rootway import Router
from rootway.contracts.chat import ChatRequest, Message, Output
from rootway.contracts.errors import ConfigError
from rootway.contracts.execution import DeliveryTrace
from rootway.providers.health import TRIAL_GAP, TRIALS
from rootway.runtime.running.stream import DeliveryError
from tests.workers.support import skip_time

TURN = "Why was I charged twice?"
SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}
WANTS_JSON = ChatRequest((Message("user", TURN),), output=Output(schema=SCHEMA))
DEAR = {"cost": {"input": 5, "output": 5}}


@pytest.fixture
def write(tmp_path):
    def write(providers, mission=None, **sections):
        billing = {"description": "Invoices and refunds.", "examples": [TURN], **(mission or {})}
        roster = {"encoder": {"model": None}, "missions": {"billing": billing}, "providers": providers, **sections}
        (tmp_path / "rootway.yaml").write_text(json.dumps(roster))
        return tmp_path / "rootway.yaml"

    return write


@pytest.fixture
def open_router(write):
    with ExitStack() as stack:
        yield lambda *parts, **sections: stack.enter_context(Router.from_file(write(*parts, **sections), ":memory:"))


@pytest.fixture
def with_spare(fake):
    """These models first, and then a dearer one that works, at another provider."""
    return lambda *models, **more: {
        "first": fake.settings(*models, name="first", **more),
        "spare": fake.settings(name="spare") | {"models": {"ok.spare": DEAR}},
    }


@pytest.fixture
def pass_time(monkeypatch):
    """The clock all but stands, so that no cool-down ends by itself on a slow machine."""
    real, start, passed = time.time, time.time(), []
    monkeypatch.setattr(time, "time", lambda: start + (real() - start) / 1000 + sum(passed))
    return passed.append


def asked(fake):
    return [seen.model for seen in fake.seen]


def failures(router, result):
    """From the record, not from the result."""
    (outcome,) = router.account(result.decision).outcomes
    (step,) = msgspec.json.decode(outcome.body, type=DeliveryTrace).steps
    return [attempt.failure.kind for attempt in step.service.attempts if attempt.failure]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("error_in_200", "outage"),
        ("empty", "empty_output"),
        ("refusal", "refusal"),
        ("truncated_json", "truncated"),
        ("wrong_schema", "invalid_output"),
        ("reasoning", "reasoning_exhausted"),
        ("server_error", "outage"),
        ("throttle", "throttled"),
        ("quota", "quota_exhausted"),
        ("bad_key", "unauthorized"),
        ("overflow", "context_overflow"),
        ("stream_error", "outage"),
        ("hang", "timeout"),
    ],
)
async def test_a_fault_is_typed_and_the_next_entry_answers_with_nothing_of_it_shown(
    open_router, with_spare, fake, fault, kind, streamed
):
    router, loop = open_router(with_spare(fault)), asyncio.get_running_loop()
    fake.script("hang", lambda _: skip_time(loop, 61) or "hang")
    if streamed:
        stream = router.astream(TURN, chat=WANTS_JSON)
        text, result = "".join([piece async for piece in stream]), stream.result
    else:
        result = await router.arun(TURN, chat=WANTS_JSON)
        text = result.text
    assert json.loads(text) == {"answer": "ok from ok.spare"}
    assert (result.status, result.model) == ("completed", "spare/ok.spare")
    assert asked(fake) == [fault, "ok.spare"]
    assert failures(router, result) == [kind]


@pytest.mark.parametrize(("fault", "answers"), [("quota", "ok.spare"), ("throttle", "ok.sibling")])
def test_spent_credit_skips_the_whole_provider_and_throttling_only_the_model(
    open_router, with_spare, fake, fault, answers
):
    providers = with_spare(fault)
    providers["first"]["models"]["ok.sibling"] = {"cost": {"input": 1, "output": 1}}
    router = open_router(providers)
    assert [router.run(TURN).text for _ in range(2)] == [f"ok from {answers}"] * 2
    assert asked(fake) == [fault, answers, answers]


@pytest.mark.parametrize("fault", ["stream_error", "empty", "blank", "keep_alive"])
async def test_a_stream_that_fails_before_its_first_content_falls_through_unseen(open_router, with_spare, fault):
    stream = open_router(with_spare(fault, timeout=0.3)).astream(TURN)
    assert "".join([piece async for piece in stream]) == "ok from ok.spare"


@pytest.mark.parametrize("fault", ["stream_cut", "late_error", "reset"])
async def test_a_stream_that_ends_without_a_finish_is_an_error_and_never_an_answer(
    open_router, with_spare, fake, fault
):
    router, pieces = open_router(with_spare(fault)), []
    fake.may_break.clear()
    with pytest.raises(DeliveryError) as caught:
        async for piece in router.astream(TURN, "t"):
            pieces.append(piece)
            fake.may_break.set()
    assert pieces and caught.value.result.status == "failed"
    assert asked(fake) == [fault]
    await router.arun(TURN, "t")
    assert [message["role"] for message in fake.seen[-1].body["messages"]] == ["user"]


def test_a_remote_fallback_is_never_in_a_local_only_chain(open_router, with_spare, fake):
    router = open_router(with_spare("server_error", local=True), {"data": "local_only"})
    assert {router.run(TURN).status for _ in range(4)} == {"failed"}
    assert set(asked(fake)) == {"server_error"}


def test_a_fallback_that_the_policy_forbids_is_never_in_the_chain(open_router, with_spare, fake, tmp_path):
    (tmp_path / "own.cedar").write_text('forbid (principal, action == Action::"use", resource == Provider::"spare");')
    router = open_router(with_spare("server_error"), policy="own.cedar")
    assert {router.run(TURN).status for _ in range(4)} == {"failed"}
    assert set(asked(fake)) == {"server_error"}


@pytest.mark.parametrize(
    ("shortfall", "status", "degraded"), [("fail", "failed", False), ("one_tier_down", "completed", True)]
)
def test_a_weaker_model_answers_only_if_that_is_permitted_and_is_labelled(
    open_router, fake, shortfall, status, degraded
):
    models = {"server_error": {"tier": "frontier"}, "ok.weak": {"tier": "standard"}}
    router = open_router(
        {"only": fake.settings() | {"models": models}}, {"needs": "frontier", "on_shortfall": shortfall}
    )
    result = router.run(TURN)
    assert (result.status, result.degraded, fake.count("ok.weak")) == (status, degraded, int(degraded))
    assert "frontier" in router.explain(result.decision)


def test_a_dead_provider_stops_costing_turns_and_returns_after_sustained_health(
    pass_time, open_router, with_spare, fake
):
    router = open_router(with_spare("ok.cheap"))
    fake.script("ok.cheap", "server_error", "server_error")
    results = [router.run(TURN) for _ in range(20)]
    assert {result.text for result in results} == {"ok from ok.spare"}
    assert fake.count("ok.cheap") == 2
    assert "provider-degraded" in results[-1].decision.modes
    pass_time(10)
    for _ in range(TRIALS - 1):
        assert [router.run(TURN).model for _ in range(3)] == ["first/ok.cheap", "spare/ok.spare", "spare/ok.spare"]
        pass_time(TRIAL_GAP)
    results = [router.run(TURN) for _ in range(3)]
    assert {result.model for result in results} == {"first/ok.cheap"}
    assert "provider-degraded" not in results[-1].decision.modes


def test_when_every_provider_is_cooling_down_the_error_says_when_to_retry(open_router, fake):
    router = open_router({name: fake.settings("throttle", name=name) for name in ("first", "second")})
    for _ in range(3):
        fake.seen.clear()
        result = router.run(TURN)
        assert result.status == "failed" and len(fake.seen) <= 2
        assert 0 < result.retry_after <= 30
        assert result.text.endswith(f"Try again in {math.ceil(result.retry_after)} s.")


def test_a_missing_key_is_named_and_the_provider_answers_as_soon_as_it_is_set(open_router, with_spare, monkeypatch):
    providers = with_spare("ok", key_env="LATE_KEY")
    failed = open_router({"first": providers["first"]}).run(TURN)
    assert (failed.status, failed.retry_after) == ("failed", None)
    assert failed.text.endswith("LATE_KEY is not set to a key). Set that variable where rootway runs.")
    router = open_router(providers)
    assert router.run(TURN).model == "spare/ok.spare"
    monkeypatch.setenv("LATE_KEY", "key")
    assert router.run(TURN).model == "first/ok"


def test_a_call_above_the_needed_tier_is_flagged_to_whoever_counts_calls(open_router, fake):
    models = {"throttle": {}, "ok": {"tier": "frontier"}}
    router, attempts = open_router({"only": fake.settings() | {"models": models}}), []
    router.delivery.on_attempt.append(attempts.append)
    router.run(TURN)
    assert [attempt.over_provisioned for attempt in attempts] == [False, True]


def test_under_load_each_turn_sees_one_whole_config_and_a_broken_edit_is_refused(write, fake):
    def edition(name):
        return write({name: fake.settings(f"ok.{name}", name=name)}, {"instructions": name})

    editing = threading.Event()

    def turns():
        results = []
        while not editing.is_set():
            results.append(router.run(TURN))
        return results

    with Router.from_file(edition("old"), ":memory:") as router, ThreadPoolExecutor(3) as pool:
        callers = [pool.submit(turns) for _ in range(3)]
        try:
            for name in ("new", "old", "new"):
                path = edition(name)
                router.reload()
                assert router.run(TURN).text == f"ok from ok.{name}"
                path.write_text("missions: [")
                with pytest.raises(ConfigError):
                    router.reload()
                assert router.run(TURN).text == f"ok from ok.{name}"
        finally:
            editing.set()
        results = [result for caller in callers for result in caller.result()]
    assert {result.status for result in results} == {"completed"}
    assert len({(result.decision.state, result.model) for result in results}) == len({r.model for r in results})
    assert {(seen.provider, seen.model, seen.body["messages"][0]["content"]) for seen in fake.seen} == {
        ("old", "ok.old", "old"),
        ("new", "ok.new", "new"),
    }
