"""Deferred work survives a restart, and really runs later, once."""

import time

import pytest

from rootway.runtime.running import deferrals
from tests.waiting import eventually
from tests.workers.support import refusing_url

REFUND = "Refund order 1182"
WAITS = {"needs": "frontier", "on_shortfall": "defer"}


@pytest.fixture(autouse=True)
def brief_waits(monkeypatch):
    monkeypatch.setattr(deferrals, "_SHORTEST_WAIT", 0.1)


def strong(desk):
    return {"p": {**desk.fake.settings(), "models": {"ok": {"tier": "frontier"}}}}


def outcome(router, result):
    outcomes = router.account(result.decision).to_dict()["outcomes"]
    return [each["detail"] for each in outcomes if each["kind"] == "deferred"]


def test_it_runs_once_after_a_restart_whichever_router_finds_it(desk, any_state):
    with desk.open(WAITS, state=any_state) as router:
        held = router.run(REFUND, "t")
        assert (held.status, router.deferred_result(held.decision), desk.fake.seen) == ("deferred", None, [])
    desk.write(WAITS, providers=strong(desk))
    routers = desk.reopen(any_state), desk.reopen(any_state)
    result = eventually(lambda: routers[0].deferred_result(held.decision))
    assert (result.text, result.decision.follows, len(desk.fake.seen)) == ("ok from ok", held.decision.id, 1)
    assert eventually(lambda: outcome(routers[1], held)) == [{"status": "completed", "decision": result.decision.id}]


def test_approved_work_waits_for_its_agent_and_is_then_known_to_have_had_its_effect(desk, monkeypatch):
    monkeypatch.setattr(deferrals, "_LONGEST_WAIT", 0.1)
    monkeypatch.setattr(deferrals, "_CLAIM_SECONDS", 0.1)
    effects, billing = [], {"agents": ["bot"], "effects": "irreversible", "on_shortfall": "defer"}

    def slow(text):
        effects.append(text)
        time.sleep(1.2)  # So that it falls due again while it runs.
        return "refunded"

    with refusing_url() as url:
        router = desk.open(billing, agents={"bot": {"http": url}})
        asked = router.run(REFUND, "t")
        held = router.approve(asked.decision)
        assert held.status == "deferred"
        desk.write(billing, agents={"bot": {"python": desk.function(slow)}})
        router.reload()
    assert eventually(lambda: router.deferred_result(held.decision)).text == "refunded"
    assert router.approve(asked.decision).text == "refunded"
    assert router.run("/wrong travel", "t").decision.disposition == "clarification_required"
    assert (effects, len(eventually(lambda: outcome(router, held)))) == ([REFUND], 1)


@pytest.mark.parametrize("change", ["corrected", "forgotten", "blocked", "expired"])
def test_it_does_not_run_once_it_is_no_longer_wanted_or_allowed(desk, change):
    limits = {"defer_hours": 1e-6 if change == "expired" else 1}
    router = desk.open(WAITS, delivery=limits)
    held = router.run(REFUND, "t")
    if change == "corrected":
        router.correct(held.decision, "travel")
    elif change == "forgotten":
        router.forget(thread="t")
    elif change == "blocked":
        router.gate("billing", "blocked")
    desk.write(WAITS, providers=strong(desk), delivery=limits)
    router.reload()
    assert eventually(lambda: outcome(router, held))[0]["status"] == ("not_run" if change == "blocked" else "failed")
    assert not desk.fake.seen
