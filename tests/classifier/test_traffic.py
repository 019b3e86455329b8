"""The share of no-match in unlabelled traffic, and what follows from it."""

import numpy as np
import pytest
from msgspec.structs import replace

from rootway import Principal
from rootway.contracts.evidence import Evidence
from rootway.learning.errors import NothingToLearnError
from rootway.routing.classifier.background import OTHER_SUBJECTS
from rootway.routing.traffic import Traffic, reweighed
from tests.classifier.rosters import NEAR_MISSES, THOROUGH, TWO, router_of

CLEAR = "please show my invoice"


@pytest.fixture
def router(tmp_path):
    with router_of(tmp_path, THOROUGH) as router:
        yield router


def share_in(decision):
    return next(((one.note, one.unowned) for one in decision.evidence if one.source == "traffic"), None)


def routed(router):
    return {text for text, made in zip(NEAR_MISSES, router.route_many(NEAR_MISSES), strict=True) if made.mission}


def send(router, texts, **options):
    return [router.route(text, **options) for text in texts]


@pytest.mark.parametrize(("share", "expected"), [(0.05, None), (0.2, None), (0.45, 0.45), (0.65, 0.65), (0.95, 0.7)])
def test_the_share_is_recovered_without_labels(router, share, expected):
    draw, traffic = np.random.default_rng(0), Traffic()
    record = router.runtime.records.find(router.route(CLEAR).id)
    for turn, odds in enumerate(np.exp(2 * draw.normal(np.where(draw.random(4000) < share, 1, -1))) / 4):
        decision = replace(record.decision, evidence=(Evidence("lexical", (), unowned=odds / (1 + odds)),))
        traffic.add(replace(record, decision=decision, fingerprint=turn.to_bytes(4)))
    assert traffic.share == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("share", [0.01, 0.2, 0.7])
def test_reweighed_chances_keep_their_order_and_their_sum(share):
    weighed = reweighed(Evidence("semantic", ("a", "b"), (0.5, 0.3), 0.2), share)
    assert sum(weighed.strengths) + weighed.unowned == pytest.approx(1)
    assert weighed.strengths[0] / weighed.strengths[1] == pytest.approx(5 / 3)
    assert np.sign(round(weighed.unowned - 0.2, 9)) == np.sign(share - 0.2)


def test_many_near_misses_raise_the_bar_for_weak_matches_only(router):
    before = routed(router)
    last = send(router, NEAR_MISSES)[-1]
    assert routed(router) < before
    assert share_in(last)[0] == "observed"
    assert "the share of turns that no mission owns" in last.explain()
    assert router.route(CLEAR).mission == "invoice"


def test_decisions_under_an_observed_share_replay_exactly(router):
    send(router, NEAR_MISSES)
    for from_text in (False, True):
        report = router.replay(from_text=from_text)
        assert (report.replayed, report.different) == (len(NEAR_MISSES), 0)


def test_a_thread_with_an_owner_is_not_weighed(router):
    send(router, NEAR_MISSES)
    first, second = send(router, [CLEAR, "the blue one"], thread="t")
    assert (bool(share_in(first)), share_in(second), second.mission) == (True, None, "invoice")


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        pytest.param(NEAR_MISSES, {"principal": Principal("another key")}, id="another key"),
        pytest.param(NEAR_MISSES, {"user": "u1"}, id="one end user"),
        pytest.param(NEAR_MISSES[:10] * 20, {}, id="the same few texts"),
        pytest.param([f"xq{n}zv kkj" for n in range(200)], {}, id="gibberish"),
        pytest.param([f"{CLEAR} {n}" for n in range(150)] + [*OTHER_SUBJECTS[:25]], {}, id="ordinary traffic"),
    ],
)
def test_what_changes_nothing(router, texts, options):
    send(router, texts, **options)
    assert share_in(router.route(CLEAR)) is None


def test_a_thin_roster_is_not_judged_by_its_weak_matches(tmp_path):
    with router_of(tmp_path, TWO) as router:
        assert not any(map(share_in, send(router, NEAR_MISSES)))
        with pytest.raises(NothingToLearnError):
            router.learn()


def test_the_operators_figure_stands(tmp_path):
    with router_of(tmp_path, THOROUGH, no_match_share=0.2) as router:
        before = routed(router)
        assert {share_in(made) for made in send(router, NEAR_MISSES)} == {("configured", 0.2)}
        assert routed(router) == before


def test_learning_keeps_the_share_by_bounded_steps_and_rollback_undoes_it(router):
    before = routed(router)
    send(router, NEAR_MISSES)
    candidate = router.learn(activate=True)
    assert (candidate.report.classes, candidate.learned.no_match_share) == (("calibration",), 0.35)
    assert share_in(router.route(CLEAR)) == ("learned", 0.35)
    with pytest.raises(NothingToLearnError):
        router.learn()
    router.rollback()
    assert routed(router) == before
