from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway.contracts.chat import Reply
from rootway.contracts.failures import ModelFailure, ModelFailureKind
from rootway.contracts.providers import Attempt, CallResult, Health, ProviderStanding
from rootway.contracts.terms import TIERS
from rootway.providers.chain import describe, fall_through
from rootway.providers.health import LONGEST_REST, TRIAL_GAP, TRIALS, assess, begin, fold
from rootway.providers.remedies import REMEDIES
from tests.providers.support import HELLO, catalog_of, names, plan_for

KINDS = get_args(ModelFailureKind)


def walk(plan, failures, cost=0.0):
    """The service, when each entry named in `failures` fails so and all others answer."""
    chain, result = fall_through(plan, HELLO), None
    while True:
        try:
            entry = chain.send(result).entry
        except StopIteration as end:
            assert (end.value.reply is not None) == (end.value.service.status in ("answered", "degraded"))
            return end.value.service
        failure = failures.get(entry.name)
        attempt = Attempt(entry.provider, entry.model, plan.at, 0.0, cost=cost, failure=failure)
        result = CallResult(attempt, None if failure else Reply("ok"))


def tried(service):
    return [f"{attempt.provider}/{attempt.model}" for attempt in service.attempts]


def reference(plan, failures):
    """The rules, written without the tables: the entries that a walk must try."""
    queue, order = list(plan.chain), []
    while queue and len(order) < plan.budget:
        last, *queue = queue
        order.append(last.entry.name)
        failure = failures.get(last.entry.name)
        if failure is None or failure.streamed:
            break
        kind, window = failure.kind, last.entry.traits.context or 0
        if kind in ("quota_exhausted", "unauthorized", "missing_key", "unreachable"):
            queue = [c for c in queue if c.entry.provider != last.entry.provider]
        if kind == "context_overflow":
            queue = [c for c in queue if c.entry.traits.context is None or c.entry.traits.context > window]
        if last.condition == "cooling":
            queue = [c for c in queue if c.condition != "cooling"]
        ahead = [c for c in queue if is_better(kind, c.entry, last.entry)]
        queue = ahead + [c for c in queue if c not in ahead]
        classes = [(False, False), (False, True), (True, False), (True, True)]
        queue = [c for wanted in classes for c in queue if (c.condition == "cooling", c.degraded) == wanted]
    return order


def is_better(kind, entry, failed):
    if kind in ("timeout", "outage", "stream_cut", "refusal", "invalid_request"):
        return entry.provider != failed.provider
    if kind in ("truncated", "context_overflow"):
        return (entry.traits.context or 0) > (failed.traits.context or 0)
    if kind == "reasoning_exhausted":
        return TIERS.index(entry.traits.tier) > TIERS.index(failed.traits.tier)
    return kind == "invalid_output" and entry.traits.structured == "enforced"


TRAITS = st.fixed_dictionaries(
    {
        "tier": st.sampled_from(TIERS),
        "context": st.sampled_from([None, 1000, 8000]),
        "structured": st.sampled_from(["enforced", "prompted"]),
    }
)
HOSTS = st.fixed_dictionaries(
    {"local": st.booleans(), "models": st.dictionaries(st.sampled_from("xyz"), TRAITS, min_size=2)}
)
FAILURES = st.builds(ModelFailure, st.sampled_from(KINDS), streamed=st.sampled_from([False] * 9 + [True]))
ENTRIES = [f"{provider}/{model}" for provider in "abc" for model in "xyz"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    providers=st.fixed_dictionaries(dict.fromkeys("abc", HOSTS)),
    failures=st.fixed_dictionaries(dict.fromkeys(ENTRIES, FAILURES)),
    working=st.sets(st.sampled_from(ENTRIES), max_size=2),
    cooling=st.sets(st.sampled_from(ENTRIES), max_size=4),
    budget=st.sampled_from([16, 16, 2, 4]),
    tier=st.sampled_from(TIERS),
    data=st.sampled_from(["any", "any", "local_only"]),
    shortfall=st.sampled_from(["fail", "one_tier_down", "defer"]),
)
def test_the_walk_agrees_with_the_reference(providers, failures, working, cooling, budget, tier, data, shortfall):
    failures = {name: failure for name, failure in failures.items() if name not in working}
    health = Health(models=dict.fromkeys(cooling, ProviderStanding(down_since=0, until=9)))
    plan = plan_for(catalog_of(providers, attempts=budget), health=health, tier=tier, data=data, shortfall=shortfall)
    service = walk(plan, failures)
    order = tried(service)
    assert order == reference(plan, failures)
    assert len(set(order)) == len(order) <= budget
    assert all(providers[name[0]]["local"] or data == "any" for name in order)
    assert bool(service.delivered) == bool(order and order[-1] in working)
    if service.delivered:
        short = TIERS.index(tier) - TIERS.index(service.delivered)
        assert (service.status == "degraded") == (short > 0)
        assert short <= (shortfall == "one_tier_down")


def test_every_kind_of_failure_has_a_remedy():
    assert set(REMEDIES) == set(KINDS)


PAIR = catalog_of({"a": {"models": {"x": {}, "y": {}}}, "b": {"models": {"x": {}}}})
FIRST = PAIR.entries[0]


def test_spent_credit_skips_the_provider_and_throttling_only_the_model():
    assert tried(walk(plan_for(PAIR), {"a/x": ModelFailure("quota_exhausted")})) == ["a/x", "b/x"]
    assert tried(walk(plan_for(PAIR), {"a/x": ModelFailure("throttled")})) == ["a/x", "a/y"]


@pytest.mark.parametrize(
    ("shortfall", "status"), [("fail", "failed"), ("one_tier_down", "degraded"), ("defer", "deferred")]
)
def test_only_a_weaker_model_is_up(shortfall, status):
    catalog = catalog_of({"p": {"models": {"right": {}, "weak": {"tier": "light"}}}})
    assert walk(plan_for(catalog, shortfall=shortfall), {"p/right": ModelFailure("outage")}).status == status


@pytest.mark.parametrize("failure", [ModelFailure("refusal"), ModelFailure("outage", streamed=True)])
def test_work_is_not_deferred_when_waiting_cannot_help(failure):
    plan = plan_for(PAIR, shortfall="defer")
    service = walk(plan, dict.fromkeys(names(plan), failure))
    assert (service.status, service.retry_after) == ("failed", None)


def test_a_reply_that_broke_off_is_not_deferred_for_an_earlier_providers_key():
    failures = {"a/x": ModelFailure("missing_key"), "b/x": ModelFailure("stream_cut", streamed=True)}
    assert walk(plan_for(PAIR, shortfall="defer"), failures).status == "failed"


def test_when_all_are_cooling_down_one_is_tried_and_the_error_says_when_to_retry():
    health = Health(
        providers={"a": ProviderStanding(down_since=0, until=40), "b": ProviderStanding(down_since=0, until=20)}
    )
    service = walk(plan_for(PAIR, health=health), {"b/x": ModelFailure("throttled", status=429, retry_after=30)})
    assert (tried(service), service.retry_after) == (["b/x"], 30)
    assert service.reason == ("Every model is cooling down, and one more attempt failed: b/x was throttled (HTTP 429).")


@pytest.mark.parametrize("kind", ["unauthorized", "missing_key", "unknown_model"])
@pytest.mark.parametrize(("shortfall", "status"), [("fail", "failed"), ("defer", "deferred")])
def test_what_somebody_has_to_mend_gets_advice_and_no_wait(kind, shortfall, status):
    plan = plan_for(PAIR, shortfall=shortfall)
    service = walk(plan, dict.fromkeys(names(plan), ModelFailure(kind)))
    assert (service.status, service.retry_after) == (status, None)
    assert service.reason.endswith(f"{describe(ModelFailure(kind))}. {REMEDIES[kind].advice}")


@pytest.mark.parametrize(("kind", "wait"), [("unauthorized", 40), ("unknown_model", 20)])
def test_the_wait_is_for_an_entry_that_waiting_can_help(kind, wait):
    health = Health(
        providers={"a": ProviderStanding(down_since=0, until=20), "b": ProviderStanding(down_since=0, until=40)}
    )
    assert walk(plan_for(PAIR, health=health), {"a/x": ModelFailure(kind)}).retry_after == wait


def test_failed_attempts_count_against_the_ceiling():
    priced = {"cost": {"output": 400}}
    plan = plan_for(catalog_of({"p": {"models": dict.fromkeys("xyz", priced)}}, ceiling={"day": 1}))
    service = walk(plan, dict.fromkeys(names(plan), ModelFailure("empty_output")), cost=0.4)
    assert (tried(service), service.cost) == (["p/x", "p/y"], 0.8)


def after(health, at, kind=None, seconds=0.0, **failure):
    return fold(health, Attempt("a", "x", at, seconds, failure=kind and ModelFailure(kind, **failure)))


def test_successes_and_the_requests_own_faults_leave_health_alone():
    health = Health()
    for kind in (None, "refusal", "context_overflow", "invalid_request", "truncated", "reasoning_exhausted"):
        assert after(health, 1, kind) is health


def test_a_key_that_this_process_lacks_is_neither_a_failure_nor_a_success():
    for health in Health(), after(Health(), 0, "unreachable"):
        assert after(health, 10, "missing_key") is health


def test_one_blip_changes_no_order_and_is_forgotten():
    health = after(Health(), 0, "outage")
    assert names(plan_for(PAIR, health=health))[0] == "a/x"
    assert after(health, 600).models == {}


def test_later_turns_stop_paying_for_a_dead_provider():
    health, paid = Health(), 0
    for second in range(3600):
        service = walk(plan_for(PAIR, health=health, now=second), {"a/x": ModelFailure("outage")})
        paid += "a/x" in tried(service)
        for attempt in service.attempts:
            health = fold(health, attempt)
    assert 3600 / LONGEST_REST < paid < 25
    assert msgspec.json.decode(msgspec.json.encode(health), type=Health) == health


def test_it_returns_only_after_sustained_success():
    health = after(Health(), 0, "unreachable")
    assert names(plan_for(PAIR, health=health, now=1))[0] == "b/x"
    now = 10.0
    for _ in range(TRIALS - 1):
        assert names(plan_for(PAIR, health=health, now=now))[0] == "a/x"
        health = after(health, now)
        assert names(plan_for(PAIR, health=health, now=now))[0] == "b/x"
        now += TRIAL_GAP
    assert assess(after(health, now), FIRST, now)[0] == "healthy"
    relapsed = after(after(health, now, "unreachable"), now + 60)
    assert assess(relapsed, FIRST, now + 60)[0] == "recovering"


def test_one_turn_at_a_time_makes_a_trial():
    health = begin(after(Health(), 0, "throttled", retry_after=30), FIRST, 30)
    assert names(plan_for(PAIR, health=health, now=31))[0] == "a/y"
    assert assess(health, FIRST, 30 + FIRST.host.timeout)[0] == "on_trial"


def test_calls_already_in_flight_neither_lengthen_nor_lift_a_cool_down():
    health = Health()
    for _ in range(100):
        health = after(health, 10, "outage")
    assert assess(after(health, 11, seconds=5), FIRST, 11) == ("cooling", True, 15)


def test_the_reason_tells_what_happened():
    plan = plan_for(PAIR)
    first, second = names(plan)[:2]
    failed = f"{first} failed with empty output"
    assert walk(plan, {}).reason == plan.reason
    assert walk(plan, {first: ModelFailure("empty_output")}).reason == f"{second} answered after {failed}."
    cut = walk(
        plan, {first: ModelFailure("empty_output"), second: ModelFailure("stream_cut", "early end", streamed=True)}
    )
    assert (cut.reason, cut.retry_after) == (f"The reply broke off: {second} failed with stream cut (early end).", None)
    partly_cooling = plan_for(PAIR, health=Health(providers={"b": ProviderStanding(down_since=0, until=20)}))
    nobody = walk(partly_cooling, dict.fromkeys(names(plan), ModelFailure("refusal")))
    assert nobody.reason.startswith("No model answered")


def test_a_shortfall_is_stated():
    weak = catalog_of({"p": {"models": {"weak": {"tier": "light"}}}})
    assert walk(plan_for(weak, shortfall="one_tier_down"), {}).reason.endswith("and got a light one.")
    waiting = plan_for(weak, shortfall="defer")
    assert (walk(waiting, {}).status, walk(waiting, {}).reason) == ("deferred", waiting.reason)
