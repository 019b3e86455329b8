"""Mission selection by itself: which tier wins, and through which row a lower one may."""

from itertools import combinations

import pytest

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.evidence import Evidence
from rootway.contracts.thread import Head, Orders, Snapshot
from rootway.routing.intuition import continuity_evidence, directive_evidence, orders_after, traffic_evidence
from rootway.routing.policy import Policy
from rootway.routing.selection import select_directed, select_inferred, shortlist
from tests.spine.scripted import scored

POLICY = Policy(strong=0.85, shift=0.3, fresh_seconds=100)
TIERS = ("approval", "assignment", "correction", "answer", "requested", "standing", "legacy", "reference", "rule")
STRONG, WEAK = scored(a=0.875, b=0.0625, c=0.03125, d=0.03125), scored(a=0.5, b=0.25, unowned=0.125)
ALONE, UNOWNED = scored(a=0.01, unowned=0.9, note="standalone"), scored("semantic", a=0.01, unowned=0.9)


def named(source, *missions, **fields):
    return Evidence(source, missions, **fields)


def selected(*evidence, unranked=()):
    claims = {item.source: item for item in evidence}
    return select_directed(claims, {*TIERS, *"abcd"}) or select_inferred(claims, frozenset(unranked), POLICY)


def verdict(*evidence, **options):
    selection = selected(*evidence, **options)
    return selection.mission, selection.basis, selection.doubt, selection.override


@pytest.mark.parametrize(("higher", "lower"), list(combinations(TIERS, 2)))
def test_a_higher_tier_always_wins(higher, lower):
    rest = (STRONG, named("continuity", "b"), scored("semantic", c=0.99), named("model", "d"))
    assert verdict(named(lower, lower), named(higher, higher), *rest) == (higher, higher, None, None)


@pytest.mark.parametrize(
    ("source", "survives"),
    [
        ("assignment", True),
        ("requested", False),
        ("standing", False),
        ("reference", False),
        ("rule", False),
        ("history", False),
        ("continuity", False),
    ],
)
def test_only_an_assignment_survives_an_exclusion(source, survives):
    assert (selected(STRONG, named(source, "b"), named("exclusion", "b")).mission == "b") == survives
    assert selected(scored(a=0.5), named(source, "b"), named("exclusion", "c")).mission == "b"


def test_a_standing_order_lapses_with_its_mission_and_a_request_does_not():
    assert selected(STRONG, named("standing", "gone")).mission == "a"
    assert selected(STRONG, named("requested", "gone")).mission == "gone"


def test_a_legacy_router_may_choose_no_mission():
    assert verdict(STRONG, named("legacy")) == (None, "legacy", None, None)


def test_among_references_the_words_decide():
    assert selected(STRONG, named("reference", "c", "b")).mission == "b"
    assert selected(STRONG, named("reference", "z")).candidates[0].strength == 1


def test_finalists_and_margins():
    def numbers(*evidence, **options):
        selection = selected(*evidence, **options)
        return "".join(c.mission for c in selection.candidates), selection.strength, selection.margin

    assert numbers(STRONG) == ("abc", 0.875, 0.8125)
    assert numbers(STRONG, named("exclusion", "a")) == ("bcd", 0.0625, 0.03125)
    assert numbers(scored(a=0.75)) == ("a", 0.75, 0.75)
    assert numbers(scored(a=0.75), named("exclusion", "a")) == ("", 1, 1)
    assert numbers(WEAK, named("continuity", "b")) == ("ba", 0.25, 0)
    assert numbers(WEAK, named("continuity", "a")) == ("ab", 0.5, 0.25)
    assert numbers(scored(a=0.5), named("continuity", "a")) == ("a", 0.5, 0.5)
    assert selected(scored(a=0.5, unowned=0.5)).mission is None


def test_what_resembles_an_unranked_mission_is_a_no_match():
    assert selected(WEAK, unranked="a").mission is None
    assert selected(WEAK, unranked="b").mission == "a"
    at_the_bar = (scored(a=0.85, b=0.1), named("continuity", "b"))
    assert selected(*at_the_bar, unranked="a").mission is None
    assert selected(*at_the_bar, scored("semantic", b=0.99), unranked="a").mission is None
    assert selected(WEAK, named("continuity", "b"), unranked="a").mission == "b"
    assert selected(WEAK, named("continuity", "a"), named("exclusion", "c"), unranked="a").mission is None


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ([scored(a=0.85), named("continuity", "a")], ("a", "lexical", None, None)),
        ([scored(a=0.85), named("continuity", "b")], ("a", "lexical", "conflict", None)),
        ([WEAK, named("continuity", "b")], ("b", "continuity", "shift", None)),
        ([WEAK, named("continuity", "a")], ("a", "continuity", None, None)),
        ([WEAK, named("continuity", "b", note="stale")], ("a", "lexical", None, None)),
        ([scored(a=0.01, unowned=0.99), named("continuity", "b")], ("b", "continuity", None, None)),
        ([STRONG, named("hint", "a", note="corrected")], ("a", "lexical", "corrected", None)),
        ([STRONG, named("hint", "a", note="confusion_pair")], ("a", "lexical", "confusable", None)),
        ([STRONG, named("continuity", "b"), named("hint", "a")], ("a", "lexical", "conflict", None)),
        ([STRONG, named("history", "b")], ("b", "history", None, "operator_correction")),
        ([STRONG, named("history", "a")], ("a", "history", None, None)),
        (
            [STRONG, named("continuity", "a"), named("history", unowned=1)],
            (None, "history", None, "operator_correction"),
        ),
        ([WEAK, named("tie_break", "b")], ("b", "tie_break", None, "weak_lexical_lead")),
        ([WEAK, scored("semantic", a=0.9)], ("a", "semantic", None, None)),
        ([WEAK, scored("semantic", b=0.9)], ("b", "semantic", "conflict", "weak_lexical_lead")),
        ([scored(a=0.85), scored("semantic", b=0.9)], ("b", "semantic", "conflict", "lexical_false_positive")),
        ([scored(a=0.1, unowned=0.9), scored("semantic", b=0.9)], ("b", "semantic", None, None)),
        ([WEAK, named("continuity", "b"), scored("semantic", a=0.99, b=0.0)], ("a", "semantic", None, "topic_shift")),
        ([WEAK, named("continuity", "a"), scored("semantic", a=0.85)], ("a", "semantic", None, None)),
        ([WEAK, named("continuity", "a"), scored("semantic", a=0.8)], ("a", "continuity", None, None)),
        (
            [WEAK, named("continuity", "b"), scored("semantic", a=0.3, b=0.29, unowned=0.29)],
            ("b", "continuity", "shift", None),
        ),
        (
            [WEAK, named("continuity", "b"), scored("semantic", a=0.2, b=0.1, unowned=0.1)],
            ("b", "continuity", None, None),
        ),
        (
            [STRONG, named("continuity", "b"), scored("semantic", a=0.1, unowned=0.9)],
            ("b", "continuity", None, "lexical_false_positive"),
        ),
        (
            [STRONG, named("continuity", "b", note="asked"), scored("semantic", a=0.1, unowned=0.9)],
            ("b", "continuity", None, "answer_to_open_question"),
        ),
        ([ALONE, named("continuity", "b")], ("b", "continuity", "shift", None)),
        ([ALONE, named("continuity", "b"), UNOWNED], (None, "none", None, "topic_shift")),
        ([ALONE, named("continuity", "b", note="asked"), UNOWNED], ("b", "continuity", None, None)),
        ([scored(a=0.98, b=0.02), named("exclusion", "a")], ("b", "lexical", None, None)),
        ([scored(a=0.99, b=0.01), named("exclusion", "a")], (None, "none", None, None)),
        ([WEAK, named("model", unowned=1)], (None, "model", None, "weak_lexical_lead")),
        ([WEAK, named("model", "a", unowned=1)], (None, "model", None, "weak_lexical_lead")),
        ([WEAK, named("continuity", "b"), named("model", unowned=1)], ("b", "model", None, None)),
        ([WEAK, named("continuity", "b"), named("model", "a")], ("a", "model", None, "topic_shift")),
        ([WEAK, scored("semantic", b=0.5), named("model", "b")], ("b", "model", None, "weak_lexical_lead")),
    ],
)
def test_inference(evidence, expected):
    assert verdict(*evidence) == expected


def test_the_shortlist_is_the_leaders_that_may_be_ranked_and_the_threads_owner():
    def listed(*evidence, unranked=()):
        return "".join(shortlist({item.source: item for item in evidence}, frozenset(unranked), 2))

    assert listed(STRONG) == listed(STRONG, named("continuity", "b")) == "ab"
    assert listed(STRONG, named("continuity", "d")) == "abd"
    assert listed(STRONG, named("exclusion", "a"), named("continuity", "b"), unranked="b") == "cd"
    assert listed(STRONG, scored("semantic", d=0.5, c=0.25)) == "dc"


@pytest.mark.parametrize(
    ("said", "after"),
    [
        ({"standing": "b"}, Orders("b", ())),
        ({"standing": "c"}, Orders("c", ("b",))),
        ({"release": True}, Orders()),
        ({"thread_exclusions": ("a",)}, Orders(None, ("b", "a"))),
        ({"thread_exclusions": ("c",)}, Orders("a", ("b", "c"))),
    ],
)
def test_orders_follow_what_was_said(said, after):
    before = Orders("a", ("b",))
    assert orders_after(Directives(**said), before) == after
    assert orders_after(Directives(assignment="c"), before) is before


def test_each_directive_becomes_evidence():
    def found(said, orders, requested=None):
        return {e.source: ("".join(e.missions), e.opposes) for e in directive_evidence(said, orders, requested)}

    assert found(NO_DIRECTIVES, Orders()) == {}
    assert found(NO_DIRECTIVES, Orders("a", ("b",)), "c") == {
        "standing": ("a", False),
        "exclusion": ("b", True),
        "requested": ("c", False),
    }
    assert (
        found(Directives(standing="a"), Orders())
        == found(Directives(assignment="a"), Orders())
        == {"assignment": ("a", False)}
    )
    assert found(Directives(exclusions=("a",), corrected_to="b", references=("c",), mentions=("d",)), Orders()) == {
        "exclusion": ("a", True),
        "correction": ("b", False),
        "reference": ("c", False),
        "mention": ("d", False),
    }


def test_continuity_has_an_age():
    def claim(now, asked=False):
        evidence = continuity_evidence(Snapshot(Head(owner="a", owner_at=10), asked=asked), now, POLICY)
        return evidence.age, evidence.note

    assert [claim(5), claim(110), claim(110, True), claim(111, True)] == [
        (0, ""),
        (100, ""),
        (100, "asked"),
        (101, "stale"),
    ]
    assert continuity_evidence(Snapshot(), 0, POLICY) is None


def test_what_the_encoder_leaves_over_goes_to_an_unranked_mission_unless_one_is_excluded():
    verdict = (WEAK, scored("semantic", b=0.25, unowned=0.125))
    assert selected(*verdict, unranked="z").mission is None
    assert selected(*verdict, named("exclusion", "c"), unranked="z").mission == "b"


def test_a_question_leaves_its_thread_only_when_it_is_clearly_unowned():
    assert selected(ALONE, named("continuity", "b"), scored("semantic", a=0.01, unowned=0.89)).mission == "b"


def test_no_mission_is_never_a_candidate():
    assert [candidate.mission for candidate in selected(WEAK, named("model", unowned=1)).candidates] == ["a", "b"]


@pytest.mark.parametrize(
    ("configured", "observed", "learned", "expected"),
    [
        (0.25, 0.5, 0.375, ("configured", 0.25)),
        (None, 0.5, 0.375, ("observed", 0.5)),
        (None, 0.375, 0.375, ("learned", 0.375)),
        (None, None, 0.375, ("learned", 0.375)),
    ],
)
def test_the_operators_share_of_no_match_stands_and_else_the_higher(configured, observed, learned, expected):
    evidence = traffic_evidence(configured, observed, Policy(no_match_share=learned))
    assert (evidence.note, evidence.unowned) == expected


def test_a_high_share_of_no_match_weighs_the_scorers_and_nothing_else():
    traffic = named("traffic", unowned=0.7)
    assert (selected(WEAK).mission, selected(WEAK, traffic).mission) == ("a", None)
    assert selected(STRONG, scored("semantic", a=0.5, unowned=0.125), traffic).mission is None
    assert selected(WEAK, named("model", "b", unowned=0.5), traffic).mission == "b"
    assert selected(WEAK, named("continuity", "b", note="stale", age=1e6), traffic).mission is None
