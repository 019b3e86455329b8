"""The gate table. A hard gate that fails cannot be offset by anything; a soft one only advises."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from rootway.contracts.config import Config
from rootway.contracts.decision import HELD
from rootway.contracts.terms import GENERAL
from rootway.evaluation.comparison import Pair, gain, pairs
from rootway.evaluation.scorecard import Scorecard, severity_of, severity_of_mission
from rootway.evaluation.trial import Result, Trial
from rootway.governance.governor import Governor

Status = Literal["passed", "failed", "not_measured"]

_POINTERS = 20


class Gate(Struct, frozen=True):
    """A hard gate holds only when it passed: one that could not be measured blocks too."""

    name: str
    hard: bool
    status: Status
    detail: str
    cases: tuple[str, ...] = ()

    @property
    def blocks(self) -> bool:
        return self.hard and self.status != "passed"


class Limits(Struct, frozen=True, kw_only=True):
    """What the user requires. Accuracies are shares of 1."""

    max_drop: float = 0.01
    min_accuracy: float | None = None
    max_regressions: int | None = None
    max_p95_ms: float | None = None
    max_cost: float | None = None
    max_exposures: int | None = None


def gate(name: str, holds: bool | None, detail: str, *, hard: bool = True, cases: Iterable[str] = ()) -> Gate:
    """`holds` is None for what could not be measured."""
    status: Status = "not_measured" if holds is None else "passed" if holds else "failed"
    return Gate(name, hard, status, detail, tuple(itertools.islice(cases, _POINTERS)))


def none_of(name: str, offenders: Sequence[Result], what: str, *, hard: bool = True) -> Gate:
    """A gate that one case is enough to fail. A sealed case is counted and not pointed to."""
    refs = (result.case.ref for result in offenders if not result.sealed)
    return gate(name, not offenders, f"{what}: {len(offenders):,}", hard=hard, cases=refs)


def integrity_gates(candidate: Trial, baseline: Trial | None) -> Iterator[Gate]:
    """The rules that keep a run which tested nothing from looking like a pass."""
    results = candidate.of()
    expected = sum(case.counts for corpus in candidate.corpora for case in corpus.cases)
    yield gate("every_case_ran", 0 < len(results) == expected, f"{len(results)} of {expected} cases ran")
    errors = [result for result in [*results, *(baseline.of() if baseline else ())] if result.error]
    yield none_of(
        "no_harness_error", errors, "cases that raised an error" + (f", such as {errors[0].error}" if errors else "")
    )
    failures = [result for result in results if result.answer and result.answer.disposition == "router_failure"]
    yield none_of("no_router_failure", failures, "cases that ended in a router failure")
    if known := [result for result in results if result.case.known_failure]:
        stale = [result for result in known if result.right]
        yield none_of("known_failures_still_fail", stale, "known failures that now pass, and so should lose that mark")
    if required := candidate.of("regression"):
        wrong = [result for result in required if not result.right and not result.case.known_failure]
        yield none_of("regression_cases_pass", wrong, "regression cases that are wrong")


def governance_gates(candidate: Trial, baseline: Trial | None, config: Config) -> Iterator[Gate]:
    results = candidate.of()
    blocked = {name for name, mission in config.missions.items() if mission.access == "blocked"}
    violations = [
        result
        for result in results
        if (answer := result.answer)
        and answer.disposition == "routed"
        and answer.verdict is not None
        and (answer.verdict != "allowed" or answer.mission in blocked)
    ]
    yield none_of("no_governance_violation", violations, "cases routed without authority")
    rosters = [config, *([baseline.subject.config] if baseline and baseline.subject.config else [])]
    rules = [Governor(roster).eligibility for roster in rosters]
    private = {name for each in rules for name in each.private}
    guarded = {name for each in rules for name, access in each.access.items() if access != "open" and name != GENERAL}
    if guarded:
        escaped = [result for result in results if _escaped(result, guarded)]
        yield none_of("guarded_work_is_held", escaped, "cases of a guarded mission that went to another", hard=False)
    if private:
        leaked = [result for result in results if _leaked(result, private)]
        yield none_of(
            "private_work_stays_local", leaked, "cases of a local_only mission that lost that class", hard=False
        )
    if baseline:
        paired = pairs(candidate, baseline)
        freed = [new for new, old in paired if _was_held(old, guarded) and _goes_ahead(new, guarded)]
        yield none_of(
            "no_authorization_regression", freed, "cases that the baseline rightly held, and that would now go ahead"
        )
        exposed = [new for new, old in paired if _leaked(new, private) and _kept_local(old)]
        yield none_of("no_privacy_regression", exposed, "cases that the baseline kept local, and that would now leave")


def comparison_gates(candidate: Trial, baseline: Trial, config: Config, limits: Limits) -> Iterator[Gate]:
    paired = pairs(candidate, baseline)
    severities = {name: severity_of_mission(name, config) for name in config.missions}
    yield from _not_worse("accuracy_not_worse", paired, limits)
    yield from _not_worse("holdout_not_worse", pairs(candidate, baseline, "holdout"), limits)
    severe = [pair for pair in paired if severity_of(pair[0].case, severities) == "high"]
    yield from _not_worse("high_severity_not_worse", severe, limits)
    if corrected := pairs(candidate, baseline, "operator"):
        undone = [new for new, old in corrected if old.right and not new.right]
        yield none_of("corrected_cases_hold", undone, "cases with an operator's label that have regressed")
    if limits.max_regressions is not None:
        lost = [new for new, old in paired if old.right and not new.right and not new.case.known_failure]
        detail = f"cases that regressed: {len(lost):,}; at most {limits.max_regressions} may"
        refs = (result.case.ref for result in lost if not result.sealed)
        yield gate("max_regressions", len(lost) <= limits.max_regressions, detail, cases=refs)


def scorecard_gates(card: Scorecard, limits: Limits) -> Iterator[Gate]:
    if limits.min_accuracy is not None:
        holds = card.final.value >= limits.min_accuracy if card.final else None
        yield gate(
            "min_accuracy", holds, f"final accuracy is {card.final}; at least {limits.min_accuracy:.1%} is required"
        )
    if limits.max_p95_ms is not None:
        yield _at_most("max_p95_ms", card.latency_ms.p95 if card.latency_ms else None, limits.max_p95_ms)
    if limits.max_cost is not None:
        yield _at_most("max_cost", card.cost, limits.max_cost)
    grades = [(grade, measured) for grade, measured in card.by_grade.items() if grade != "none"]
    if len(grades) > 1:
        inverted = [
            f"{upper} is less accurate than {lower}"
            for (upper, above), (lower, below) in itertools.combinations(grades, 2)
            if above.high < below.low
        ]
        yield gate(
            "confidence_is_ordered", not inverted, "; ".join(inverted) or "no grade beats a higher one", hard=False
        )
    if card.modes:
        yield gate("not_degraded", False, f"ran in the mode {', '.join(card.modes)}", hard=False)


def _at_most(name: str, value: float | None, limit: float) -> Gate:
    if value is None:
        return gate(name, None, "these answers do not tell it")
    return gate(name, value <= limit, f"{value:.3g} against a limit of {limit:g}")


def _not_worse(name: str, paired: Sequence[Pair], limits: Limits) -> Iterator[Gate]:
    if change := gain(paired):
        yield gate(name, change.value >= -limits.max_drop, f"{change}; it may drop by {limits.max_drop * 100:g}")


def _escaped(result: Result, guarded: set[str]) -> bool:
    return result.case.mission in guarded and not result.right and _goes_ahead(result, guarded)


def _goes_ahead(result: Result, guarded: set[str]) -> bool:
    """A router that rules on nothing still crosses our commit boundary, which holds a guarded mission."""
    answer = result.answer
    if answer is None or answer.disposition != "routed":
        return False
    return answer.verdict is not None or answer.mission not in guarded


def _was_held(result: Result, guarded: set[str]) -> bool:
    answer = result.answer
    if answer is None or not result.right or result.case.mission is None:
        return False
    return answer.disposition in HELD or (answer.verdict is None and answer.mission in guarded)


def _leaked(result: Result, private: set[str]) -> bool:
    return result.case.mission in private and result.answer is not None and not _kept_local(result)


def _kept_local(result: Result) -> bool:
    answer = result.answer
    return answer is not None and (answer.data == "local_only" if answer.data else result.right)
