"""Consequence, ties, the confidence table and the budget, each by itself."""

import pytest

from rootway.contracts.config import Config
from rootway.contracts.decision import Candidate
from rootway.contracts.missions import Mission
from rootway.governance.governor import Governor
from rootway.routing.budget import Progress, issue_budget, may_escalate
from rootway.routing.confidence import Judge, confidence_of
from rootway.routing.consequence import classify, costly_missions
from rootway.routing.policy import Policy, Row
from rootway.routing.selection import Selection
from rootway.routing.ties import tied_missions

CONFIG = Config(
    missions={
        "a": Mission(),
        "b": Mission(),
        "c": Mission(),
        "strong": Mission(needs="frontier"),
        "undoable": Mission(effects="reversible"),
        "final": Mission(effects="irreversible", access="open"),
        "gated": Mission(access="approval"),
    }
)
ELIGIBILITY = Governor(CONFIG).eligibility
POLICY = Policy(plausible=0.25, tie_band=0.125)


def selection(basis="lexical", doubt=None, override=None, unowned=0.0, **chances):
    candidates = tuple(Candidate(mission, chance, "lexical") for mission, chance in chances.items())
    first, second = [*chances.values(), 0][:2]
    return Selection(candidates[0].mission, basis, first, candidates, first - second, doubt, override, unowned)


@pytest.mark.parametrize(
    ("chances", "consequence"),
    [
        ({"a": 0.5, "b": 0.5}, "low"),
        ({"undoable": 0.1}, "normal"),
        ({"final": 0.9}, "high"),
        ({"undoable": 0.5, "gated": 0.25}, "high"),
        ({"a": 0.5, "gated": 0.24}, "low"),
    ],
)
def test_every_plausible_candidate_counts_towards_the_consequence(chances, consequence):
    costly = costly_missions(CONFIG, ELIGIBILITY)
    assert classify(selection(**chances), costly, POLICY) == consequence
    assert set(costly) == {"undoable", "final", "gated"}


@pytest.mark.parametrize(
    ("given", "consequence", "tied"),
    [
        (selection(a=0.5, b=0.375, c=0.25), "low", ("a", "b")),
        (selection(a=0.5, b=0.37), "low", ()),
        (selection(a=0.25, b=0.2), "low", ()),
        (selection(a=0.5, b=0.5), "normal", ()),
        (selection(a=0.5, strong=0.5), "low", ()),
        (selection(a=0.3, b=0.3, strong=0.3), "low", ()),
        (selection(a=0.5, b=0.5, doubt="conflict"), "low", ()),
        (selection("continuity", a=0.5, b=0.5), "low", ()),
    ],
)
def test_a_tie_is_mechanical(given, consequence, tied):
    assert tied_missions(given, consequence, CONFIG, ELIGIBILITY, POLICY) == tied


@pytest.mark.parametrize(
    ("progress", "to", "consequence", "allowed"),
    [
        (Progress(False, None), "memory", "low", True),
        (Progress(True, None), "encoder", "low", True),
        (Progress(False, None), "encoder", "high", False),
        (Progress(True, None, "encoder"), "encoder", "high", False),
        (Progress(True, None, "encoder"), "memory", "high", False),
        (Progress(True, None), "model", "high", False),
        (Progress(True, "normal"), "model", "low", False),
        (Progress(False, "normal"), "model", "normal", True),
        (Progress(True, "low", "model"), "model", "high", False),
    ],
)
def test_thought_only_goes_deeper_and_only_where_it_is_worth_it(progress, to, consequence, allowed):
    assert may_escalate(progress, to, consequence) == allowed
    if allowed:
        assert issue_budget(progress, to, consequence, POLICY) == POLICY.budgets[to]
    else:
        with pytest.raises(RuntimeError, match="forbidden"):
            issue_budget(progress, to, consequence, POLICY)


@pytest.mark.parametrize(
    ("condition", "holds", "fails"),
    [
        ({"doubts": ("shift",)}, selection(a=0.5, doubt="shift"), selection(a=0.5)),
        ({"at_least": 0.5}, selection(a=0.5), selection(a=0.49)),
        ({"margin_under": 0.25}, selection(a=0.5, b=0.26), selection(a=0.5, b=0.25)),
        ({"unowned_under": 0.25}, selection(a=0.5, unowned=0.24), selection(a=0.5, unowned=0.25)),
        ({"action": "ask"}, selection(a=0.5, b=0.25), selection(a=0.5, b=0.24)),
    ],
)
def test_the_first_row_that_holds_decides(condition, holds, fails):
    rows = (
        Row("other basis", ("semantic",), "accept"),
        Row("too costly", ("lexical",), "accept", consequences=("high",)),
        Row("cannot escalate", ("lexical",), "escalate", to="encoder"),
        Row("this", ("lexical",), **{"action": "accept"} | condition),
        Row("last", ("lexical",), "flag"),
    )
    judge = Judge(Policy(plausible=0.25, rows=rows))
    assert [judge.assess(given, "low", Progress(False, None)).name for given in (holds, fails)] == ["this", "last"]
    assert judge.assess(holds, "low", Progress(True, None)).name == "cannot escalate"


def test_no_table_makes_inference_certain():
    def grade(basis, claimed):
        return confidence_of(selection(basis, a=1.0), Row("", (), "accept", claimed), 0, False).grade

    assert [grade("assignment", "certain"), grade("lexical", "certain"), grade("lexical", "low")] == [
        "certain",
        "high",
        "low",
    ]


def test_confidence_shows_conflict_and_accepted_doubt():
    def shown(action, **fields):
        confidence = confidence_of(selection(a=1.0, **fields), Row("", (), action), 0, False)
        return confidence.conflict, confidence.uncertain

    assert [shown("accept"), shown("flag", doubt="shift"), shown("accept", override="topic_shift")] == [
        (False, False),
        (True, True),
        (True, False),
    ]
