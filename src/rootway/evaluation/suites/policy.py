"""The contract of a confidence policy."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple, get_args

from rootway.contracts.decision import Candidate, Grade
from rootway.contracts.terms import Consequence
from rootway.evaluation.suites.harness import Check, ContractError, SuiteReport, expect, run_suite
from rootway.routing.budget import Progress
from rootway.routing.confidence import CLASS_OF, Judge
from rootway.routing.policy import DIRECTED, Basis, Doubt, Policy, Row
from rootway.routing.selection import Selection

_STRENGTHS = (0.0, 0.2, 0.5, 0.7, 0.9, 1.0)
_DOUBTFUL: tuple[Basis, ...] = ("lexical", "continuity", "semantic", "none")


class _Situation(NamedTuple):
    basis: Basis
    doubt: Doubt | None
    consequence: Consequence
    tied: bool
    strength: float

    def __str__(self) -> str:
        return f"a {self.consequence}-consequence selection by {self.basis} of strength {self.strength}"


def check_policy(policy: Policy) -> SuiteReport:
    return run_suite("confidence_policy", policy, _CHECKS)


def _settled(policy: Policy, *, reasoning: bool = True) -> Iterator[tuple[_Situation, Row]]:
    """The last word of the policy in each situation, when no escalation brings new evidence."""
    judge = Judge(policy)
    grid = itertools.product(CLASS_OF, (None, *get_args(Doubt)), get_args(Consequence), (False, True), _STRENGTHS)
    for situation in itertools.starmap(_Situation, grid):
        basis, doubt, consequence, tied, strength = situation
        if doubt and basis not in _DOUBTFUL:
            continue
        rival = strength if tied else 0.0
        candidates = (Candidate("a", strength, "lexical"), Candidate("b", rival, "lexical"))
        selection = Selection(None if basis == "none" else "a", basis, strength, candidates, strength - rival, doubt)
        progress = Progress(reasoning, "low" if reasoning else None)
        try:
            while (row := judge.assess(selection, consequence, progress)).action == "escalate":
                progress.rung = row.to
        except RuntimeError:
            raise ContractError(f"no row settles {situation}") from None
        yield situation, row


def is_well_formed(policy: Policy) -> None:
    """It has a version, rows with names of their own, chances from 0 to 1, and a budget for each rung that it uses."""
    expect(policy.version, "the version is empty")
    expect(len({row.name for row in policy.rows}) == len(policy.rows), "two rows share a name")
    chances = (policy.strong, policy.shift, policy.switch, policy.plausible, policy.private, policy.tie_band)
    expect(all(0 <= chance <= 1 for chance in (*chances, policy.switch_after_question)), "a threshold is out of range")
    for row in policy.rows:
        budget = policy.budgets.get(row.to)
        expect(row.action != "escalate" or (budget and budget.candidates), f"{row.name} escalates with no budget")


def settles_every_selection(policy: Policy) -> None:
    """Some row settles every selection, and only a selection of no mission is a no-match."""
    for situation, row in _settled(policy):
        expect(row.action != "no_match" or situation.basis == "none", f"{row.name} drops {situation}")


def obeys_directives(policy: Policy) -> None:
    """The operator's word is accepted at once, and nothing else is certain."""
    for basis in DIRECTED:
        expect(all(row.action == "accept" for row in policy.rows if basis in row.bases), f"it may doubt {basis}")
    for situation, row in _settled(policy):
        expect(row.grade != "certain" or situation.basis in DIRECTED, f"{row.name} is certain of {situation}")


def does_not_guess_when_it_matters(policy: Policy) -> None:
    """A dead heat between plausible missions of high consequence gets a question."""
    for situation, row in _settled(policy):
        basis, _, consequence, tied, strength = situation
        if basis in ("lexical", "semantic") and consequence == "high" and tied and strength == 0.5:
            expect(row.action == "ask", f"{row.name} guesses at {situation}")


def grades_follow_strength(policy: Policy) -> None:
    """All else being equal, stronger evidence never gets a lower grade."""
    accepted = ((situation, row) for situation, row in _settled(policy) if row.action != "ask")
    for _, group in itertools.groupby(accepted, key=lambda pair: pair[0][:-1]):
        for (_, weaker), (situation, stronger) in itertools.pairwise(group):
            ordered = get_args(Grade).index(stronger.grade) <= get_args(Grade).index(weaker.grade)
            expect(ordered, f"{stronger.name} grades {situation} below a weaker one")


def works_without_reasoning(policy: Policy) -> None:
    """It settles every selection when neither an encoder nor a model can be reached."""
    expect(list(_settled(policy, reasoning=False)), "it settled nothing")


_CHECKS = (
    Check("contract_validation", is_well_formed),
    Check("component_test", settles_every_selection),
    Check("component_test", obeys_directives),
    Check("component_test", does_not_guess_when_it_matters),
    Check("component_test", grades_follow_strength),
    Check("fault_test", works_without_reasoning),
)
