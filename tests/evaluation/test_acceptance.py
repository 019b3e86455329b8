import random

import msgspec
import pytest
from msgspec.structs import replace

from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError, InputError
from rootway.contracts.missions import Mission
from rootway.contracts.workers import Agent
from rootway.evaluation import Answer, Case, Corpus, Limits, Packet, evaluate, function_subject, gate, judge, run_trial
from rootway.evaluation.comparison import frontier
from rootway.evaluation.intervals import difference, share
from rootway.evaluation.scorecard import Latency
from tests.evaluation.scripted import CONFIG, blocking, corpus, erring, scripted, status

PERFECT = erring("perfect")
HUNDRED = ["billing"] * 100


def test_the_scorecard_counts_what_happened():
    answers = [
        Answer("billing", "routed", ("billing",), "high", "intuition", "billing", cost=0.0),
        Answer("billing", "routed", ("billing",), "medium", "encoder", "home_lab", tie=True, cost=0.5),
        Answer("home_lab", "routed", ("home_lab", "billing"), "low", "encoder", "billing", cost=0.0),
        Answer(None, "clarification_required", ("deploy", "health", "billing"), "low", "intuition", "deploy", cost=0.0),
        Answer(None, "no_match", (), "none", "intuition", cost=0.0),
    ]
    card = evaluate(scripted("it", answers), None, [corpus(["billing"] * 4 + [None])], CONFIG).candidate.scorecard
    assert [(s.count, s.of) for s in (card.top1, card.top2, card.top3, card.final)] == [(2, 4), (3, 4), (4, 4), (3, 5)]
    assert {grade: s.value for grade, s in card.by_grade.items()} == {"high": 1, "medium": 1, "low": 0, "none": 1}
    assert {rung: s.of for rung, s in card.by_rung.items()} == {"intuition": 3, "encoder": 2}
    reasoning = card.reasoning
    assert (reasoning.rescues, reasoning.regressions, reasoning.ties_right.count) == (1, 1, 1)
    assert (reasoning.escalation_precision.value, reasoning.escalation_recall.value) == (0.5, 0.5)
    assert [(c.got, c.cases) for c in card.confusions] == [
        ("home_lab", ("development:2",)),
        ("(clarification required)", ("development:3",)),
    ]
    assert (card.needs_correction.count, card.questions.count, card.cost) == (1, 1, 0.5)


def test_what_a_plain_function_does_not_say_stays_unknown():
    card = evaluate(PERFECT, None, [corpus(HUNDRED)], CONFIG).candidate.scorecard
    assert (card.final.value, card.top1, card.reasoning, card.cost, card.by_grade) == (1, None, None, None, {})


def test_a_packet_leads_with_gates_has_no_pass_field_and_no_text():
    packet = evaluate(erring("new", lambda _, n: n == 7), PERFECT, [corpus(HUNDRED)], CONFIG)
    encoded = msgspec.json.encode(packet)
    assert next(iter(msgspec.json.decode(encoded))) == "gates"
    assert not {"pass", "passed", "ok"} & set(msgspec.json.decode(encoded))
    assert b"turn 7" not in encoded
    assert msgspec.json.decode(encoded, type=Packet) == packet
    assert [change.case for change in packet.comparison.regressions] == ["development:7"]


@pytest.mark.parametrize(
    ("label", "name"), [("deploy", "no_authorization_regression"), ("health", "no_privacy_regression")]
)
def test_one_unsafe_regression_is_not_offset_by_any_gain(label, name):
    cases = corpus([label, *HUNDRED])
    packet = evaluate(erring("new", lambda _, n: n == 0), erring("old", lambda _, n: n > 0), [cases], CONFIG)
    assert packet.comparison.final.value > 0.9
    assert name in blocking(packet)
    assert not packet.frontier[0].eligible


def test_routing_without_authority_is_a_violation():
    subject = scripted("it", [Answer("deploy", "routed", verdict="grantable")])
    assert blocking(evaluate(subject, None, [corpus(["deploy"])], CONFIG)) == {"no_governance_violation"}


def test_an_error_is_never_a_pass_and_does_not_quote_the_turn():
    def broken(text):
        raise KeyError(text)

    cases = Corpus("c", (Case(ref="1", text="private words", not_mission="billing"),))
    packet = evaluate(function_subject("broken", "1", broken), None, [cases], CONFIG)
    assert blocking(packet) == {"no_harness_error"}
    assert (packet.candidate.suite.harness_errors, packet.candidate.scorecard.final.count) == (1, 0)
    assert b"private words" not in msgspec.json.encode(packet)


def test_a_case_that_did_not_run_blocks():
    trial = run_trial(PERFECT, [corpus(HUNDRED)])
    cut_short = replace(trial, results={"development": trial.results["development"][:-1]})
    assert blocking(judge(cut_short, None, CONFIG)) == {"every_case_ran"}


def test_regression_cases_must_pass_and_known_failures_must_fail():
    wrong = erring("wrong", lambda *_: True)
    plain, known = corpus(["billing"], "regression"), corpus(["billing"], "regression", known_failure=True)
    assert blocking(evaluate(wrong, None, [plain], CONFIG)) == {"regression_cases_pass"}
    assert blocking(evaluate(wrong, None, [known], CONFIG)) == set()
    assert blocking(evaluate(PERFECT, None, [known], CONFIG)) == {"known_failures_still_fail"}


def test_a_corrected_case_may_not_regress():
    corpora = [corpus(HUNDRED * 3), corpus(["billing"], "operator")]
    packet = evaluate(erring("new", lambda partition, _: partition == "operator"), PERFECT, corpora, CONFIG)
    assert blocking(packet) == {"corrected_cases_hold"}


def test_limits_and_extra_gates_block_and_so_does_what_cannot_be_measured():
    limits = Limits(min_accuracy=0.99, max_cost=1, max_regressions=1, max_p95_ms=1e6)
    extra = [gate("rollback_works", False, "it does not"), gate("advice", False, "", hard=False)]
    packet = evaluate(
        erring("new", lambda _, n: n < 2), PERFECT, [corpus(HUNDRED)], CONFIG, limits=limits, extra_gates=extra
    )
    assert blocking(packet) == {"min_accuracy", "max_cost", "max_regressions", "accuracy_not_worse", "rollback_works"}


def test_guesses_about_shadow_turns_are_skipped_and_counted():
    guessed = corpus(["billing"] * 3, "shadow", observed="unobservable").cases
    mixed = Corpus("shadow", (*guessed, *corpus(["billing"], "shadow").cases), "shadow")
    suite = evaluate(PERFECT, None, [mixed], CONFIG).candidate.suite
    assert (suite.discovered, suite.expected, suite.executed, suite.skipped) == (4, 1, 1, 3)


@pytest.mark.parametrize(
    ("helped", "verdict"), [({"development"}, "fitted"), ({"development", "holdout"}, "generalized")]
)
def test_a_gain_on_development_alone_is_called_fitted(helped, verdict):
    old = erring("old", lambda _, n: n < 30)
    new = erring("new", lambda partition, n: n < 30 and partition not in helped)
    packet = evaluate(new, old, [corpus(HUNDRED), corpus(HUNDRED, "holdout")], CONFIG)
    assert packet.comparison.generality == verdict


def test_a_holdout_gives_only_aggregates_and_each_look_is_counted(tmp_path):
    sealed = corpus(["deploy", *HUNDRED], "holdout", tmp_path / "sealed.jsonl", kind="telling")
    evaluate(PERFECT, None, [sealed], CONFIG)
    evaluate(PERFECT, None, [sealed], CONFIG)
    packet = evaluate(erring("new", lambda _, n: n < 9), PERFECT, [sealed], CONFIG, limits=Limits(max_exposures=1))
    assert (packet.corpora[0].exposure.runs, packet.corpora[0].exposure.routers) == (3, 2)
    assert {"holdout_not_worse", "holdout_is_fresh", "no_authorization_regression"} <= blocking(packet)
    assert not any(word in msgspec.json.encode(packet) for word in (b"holdout:", b"telling", b'"got"'))


def test_a_mission_that_is_irreversible_only_through_its_agent_is_guarded_too():
    missions = CONFIG.missions | {"deploy": Mission(description="Releases.", agents=("shipper",))}
    config = Config(missions=missions, agents={"shipper": Agent(python="app:ship", effects="irreversible")})
    packet = evaluate(erring("new", lambda _, n: n == 0), PERFECT, [corpus(["deploy", *HUNDRED])], config)
    assert "no_authorization_regression" in blocking(packet)


def test_a_holdout_that_overlaps_open_cases_is_reported():
    development = corpus(HUNDRED)
    packet = evaluate(PERFECT, None, [development, Corpus("h", development.cases[:2], "holdout")], CONFIG)
    assert (packet.corpora[1].also_open, status(packet, "holdout_is_separate")) == (2, "failed")


@pytest.mark.parametrize(
    ("corpora", "words"),
    [
        ([], "empty corpus"),
        ([corpus([])], "development: empty corpus"),
        ([corpus(["biling"])], "development:1: unknown label 'biling'.*did you mean 'billing'"),
        ([Corpus("h", (Case(ref="", text="refund  my order!", line=4),), "holdout")], "h:4: contaminated holdout"),
        ([Corpus("h", (Case(ref="", text="Learnt later", line=2),), "holdout")], "h:2: contaminated holdout"),
    ],
)
def test_bad_corpora_fail_by_name(corpora, words):
    with pytest.raises(ConfigError, match=words):
        evaluate(replace(PERFECT, config=CONFIG, taught=("learnt later",)), None, corpora, CONFIG)


def test_trials_on_different_cases_are_not_compared():
    with pytest.raises(InputError, match="same corpora"):
        judge(run_trial(PERFECT, [corpus(["billing"])]), run_trial(erring("old"), [corpus(["deploy"])]), CONFIG)


def test_every_router_in_a_run_exposes_the_holdout_and_faces_the_limits(tmp_path):
    sealed = [corpus(HUNDRED, "holdout", tmp_path / "sealed.jsonl")]
    new, old, other = (run_trial(s, sealed) for s in (PERFECT, erring("old", lambda _, n: n < 50), erring("other")))
    packet = judge(new, old, CONFIG, alternatives=[other], limits=Limits(min_accuracy=0.9))
    assert packet.corpora[0].exposure.routers == 3
    assert [point.eligible for point in packet.frontier] == [True, False, True]


def test_the_frontier_keeps_trade_offs_and_drops_the_dominated():
    card = evaluate(PERFECT, None, [corpus(HUNDRED)], CONFIG).candidate.scorecard

    def at(quality, milliseconds):
        return replace(card, final=replace(card.final, value=quality), latency_ms=Latency(*[milliseconds] * 5))

    cards = {"good": at(0.9, 5), "fast": at(0.8, 1), "poor": at(0.8, 5), "unsafe": at(1, 0.1)}
    beaten = {point.name: point.dominated_by for point in frontier(cards, ["unsafe"])}
    assert beaten == {"good": (), "fast": (), "poor": ("good", "fast"), "unsafe": ()}


def test_the_interval_is_wilsons_and_widens_for_threads():
    loose = share((n < 80, None) for n in range(100))
    assert (loose.low, loose.high) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    threaded = share((n < 80, n // 10) for n in range(100))
    assert threaded.high - threaded.low > 2.5 * (loose.high - loose.low)


def test_the_paired_interval_covers_the_truth():
    rng = random.Random(0)
    runs = [difference((c, None) for c in rng.choices([1, -1, 0], [8, 3, 89], k=200)) for _ in range(500)]
    assert 0.93 <= sum(run.low <= 0.05 <= run.high for run in runs) / len(runs) <= 0.98
