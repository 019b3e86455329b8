import json
import math
from unittest.mock import MagicMock

import pytest

from rootway.agents import AgentRegistry, HebbianRouter, HebbianWeightManager
from rootway.agents.trust import score_at, tier_of
from rootway.contracts.choice import Trust
from rootway.contracts.errors import InputError

TASK = {"required_capability": "summarize"}
DAY = 86_400


@pytest.fixture
def registry():
    registry = AgentRegistry()
    registry.register("ada", capabilities=["summarize"], alignment=0.9, accuracy=0.8, efficiency=0.5)
    registry.register("bo", capabilities=["summarize"], alignment=0.7, accuracy=0.7, efficiency=0.7)
    registry.register("llm", capabilities=["llm_chat"])
    return registry


def test_the_decision_shows_each_candidates_scores(registry):
    weights = HebbianWeightManager()
    weight = weights.record("ada", "summarize", success=True)
    decision = HebbianRouter(registry=registry, hebbian=weights, alpha=0.3, fallback_capability="llm_chat").route(TASK)

    assert weight == pytest.approx((1 + math.tanh(0.1)) * 0.99)
    assert (decision.agent_name, decision.alpha, decision.fallback_from) == ("ada", 0.3, None)
    ada, bo = decision.candidates
    assert (ada.composite, ada.hebbian_weight, ada.hebbian_norm) == pytest.approx((0.78, weight, 1))
    assert bo.blended == pytest.approx(0.7 * 0.7 + 0.3 / weight)
    assert json.loads(json.dumps(decision.to_dict()))["candidates"][1]["name"] == "bo"


def test_a_track_record_overturns_the_composite_for_that_capability_only(registry):
    weights = HebbianWeightManager()
    for name in "ada", "bo":
        registry.register(name, ["summarize", "translate"], accuracy=0.9 if name == "ada" else 0.7)
    for _ in range(5):
        weights.record("bo", "summarize", True)
    router = HebbianRouter(registry, weights)
    assert router.route_name(TASK) == "bo"
    assert router.route_name({"required_capability": "translate"}) == "ada"
    assert HebbianRouter(registry, weights, alpha=0).route_name(TASK) == "ada"


def test_alone_it_never_probes_and_breaks_ties_by_name():
    registry, weights = AgentRegistry(), HebbianWeightManager()
    for name in "zed", "amy":
        registry.register(name, ["summarize"])
    router = HebbianRouter(registry, weights)
    for _ in range(300):
        assert router.route_name(TASK) == "amy"
        weights.record("amy", "summarize", True)


def test_weights_fall_to_the_floor_and_survive_json():
    weights = HebbianWeightManager()
    assert weights.record("ada", "x", False) == pytest.approx(0.9 * 0.99)
    for _ in range(60):
        weights.record("ada", "x", False)
    weights.record("bo", "x", True, performance=0.5)
    loaded = HebbianWeightManager.from_dict(json.loads(json.dumps(weights.to_dict())))
    assert loaded.weight("ada", "x") == 0.01
    assert loaded.weight("bo", "x") == pytest.approx((1 + math.tanh(0.05)) * 0.99)
    assert loaded.sentinel("ada", "x").samples == 61


def test_fallback(registry):
    router = HebbianRouter(registry, HebbianWeightManager(), fallback_capability="llm_chat")
    assert router.route({"required_capability": "paint"}).fallback_from == "paint"
    assert router.route_name({}) == "llm"
    registry.quarantine("ada")
    registry.suspend("bo")
    assert (router.route_name(TASK), router.route(TASK).fallback_from) == ("llm", "summarize")
    registry.release("bo")
    assert router.route_name(TASK) == "bo"


def test_the_two_errors(registry):
    with pytest.raises(ValueError, match="no required_capability"):
        HebbianRouter(registry, HebbianWeightManager()).route({})
    for fallback in None, "nobody_has_this":
        with pytest.raises(ValueError, match="no eligible agent advertises 'paint'"):
            HebbianRouter(registry, None, fallback_capability=fallback).route({"required_capability": "paint"})


@pytest.mark.parametrize(
    "source",
    [None, object(), MagicMock(), MagicMock(**{"weight.side_effect": OSError})]
    + [MagicMock(**{"weight.return_value": bad}) for bad in (math.nan, math.inf, -1, "2")],
)
def test_unreadable_weights_are_neutral(registry, source):
    decision = HebbianRouter(registry, source).route(TASK)
    assert decision.agent_name == "ada"
    assert [candidate.hebbian_norm for candidate in decision.candidates] == [0.5, 0.5]


def test_an_unreadable_score_is_neutral_but_an_unreadable_status_fails_closed(registry, monkeypatch):
    monkeypatch.setattr(registry, "composite", MagicMock(side_effect=OSError))
    monkeypatch.setattr(registry, "trust", MagicMock(side_effect=OSError))
    monkeypatch.setattr(registry, "status", lambda name: {"bo": "active"}[name])
    (only,) = HebbianRouter(registry).route(TASK).candidates
    assert (only.name, only.composite, only.trust) == ("bo", 0.5, 0.5)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -0.1, 1.5, "1", True, 10**400])
def test_bad_numbers_are_refused(registry, bad):
    weights = HebbianWeightManager()
    for call in (
        lambda: weights.record("ada", "x", True, performance=bad),
        lambda: registry.register("ada", ["x"], accuracy=bad),
        lambda: registry.set_trust("ada", bad),
        lambda: HebbianRouter(registry, weights, alpha=bad),
    ):
        with pytest.raises(InputError, match="must be a number from 0 to 1"):
            call()
    assert weights.to_dict() == {}
    assert registry.advertising("summarize") == ["ada", "bo"]


def test_trust_can_be_blended_in_or_set_as_a_floor(registry):
    registry.set_trust("ada", 0.2)
    registry.set_trust("bo", 0.95)
    assert HebbianRouter(registry).route_name(TASK) == "ada"
    assert HebbianRouter(registry, beta=0.3).route_name(TASK) == "bo"
    assert [candidate.name for candidate in HebbianRouter(registry, trust_floor=0.3).route(TASK).candidates] == ["bo"]


@pytest.mark.parametrize(("score", "floor"), [(0.99, 0.9), (0.85, 0.7), (0.6, 0.5), (0.4, 0.3)])
def test_trust_decays_daily_but_never_out_of_its_tier(score, floor):
    assert score_at(Trust(score, 0), 2.5 * DAY) == pytest.approx(score * 0.99**2)
    assert score_at(Trust(score, 0), 1000 * DAY) == floor
    assert tier_of(floor) == tier_of(score)


def test_a_third_violation_quarantines(registry):
    for expected in "active", "active", "quarantined":
        registry.record_violation("ada")
        assert registry.status("ada") == expected
    registry.register("ada", ["summarize"], 1, 1, 1)
    assert HebbianRouter(registry).route_name(TASK) == "bo"


def test_the_sentinel_waits_for_fifty_samples_and_changes_nothing():
    weights, expected = HebbianWeightManager(), 1.0
    for sample in range(1, 61):
        success = sample % 2 == 0
        expected = (expected + (math.tanh(0.1) if success else -0.1)) * 0.99
        assert weights.record("ada", "x", success) == pytest.approx(expected)
        assert weights.sentinel("ada", "x").alert == (sample >= 50)
    for calm in range(1, 31):
        weights.record("ada", "x", True)
        assert weights.sentinel("ada", "x").alert == ((49 - calm) / 49 > 0.4)


def test_outcomes_move_trust(registry):
    before = registry.trust("ada").score
    registry.record_outcome("ada", success=True)
    registry.record_outcome("bo", success=False)
    assert registry.trust("bo").score < before < registry.trust("ada").score
