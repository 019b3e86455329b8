"""One router against another on the same cases: what changed, whether it carries over, and what it costs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from rootway.evaluation.intervals import Difference, difference
from rootway.evaluation.scorecard import Scorecard, expected_label, given_label
from rootway.evaluation.trial import Result, Trial

Generality = Literal["generalized", "fitted", "unconfirmed", "no_improvement"]
Pair = tuple[Result, Result]

MAX_CHANGES = 1_000

UNSEEN = ("holdout", "challenge", "shadow")
# Two timings closer than this are the same, as far as one run can tell.
_LATENCY_NOISE = 1.25


class Change(Struct, frozen=True):
    case: str
    expected: str
    baseline: str
    candidate: str


class Comparison(Struct, frozen=True, kw_only=True):
    """The lists of changes leave out sealed cases, and stop at `MAX_CHANGES`. The differences count them all."""

    final: Difference | None
    by_corpus: dict[str, Difference]
    generality: Generality
    """`fitted`: better on cases that its makers could see, and not on unseen ones. `unconfirmed`: none were unseen."""
    regressions: tuple[Change, ...]
    improvements: tuple[Change, ...]


class Point(Struct, frozen=True):
    name: str
    quality: float
    latency_ms: float
    cost: float | None
    eligible: bool
    """False when it failed a hard gate, which puts it off the frontier whatever its figures."""
    dominated_by: tuple[str, ...]


class Ablation(Struct, frozen=True):
    """What a component adds to the full system, and to a system that has no other optional component."""

    component: str
    in_full: Difference
    alone: Difference | None
    latency_ms: float
    flagged: bool
    """Its help cannot be told from noise on these cases. Whether to remove it is for a person to say."""


def pairs(candidate: Trial, baseline: Trial, *partitions: str) -> list[Pair]:
    return list(zip(candidate.of(*partitions), baseline.of(*partitions), strict=True))


def gain(paired: Iterable[Pair]) -> Difference | None:
    return difference((new.right - old.right, new.case.thread) for new, old in paired)


def compare(candidate: Trial, baseline: Trial) -> Comparison:
    paired = pairs(candidate, baseline)
    by_corpus = {
        name: gain(zip(results, baseline.results[name], strict=True)) for name, results in candidate.results.items()
    }
    return Comparison(
        final=gain(paired),
        by_corpus={name: change for name, change in by_corpus.items() if change},
        generality=_generality(
            gain(pairs(candidate, baseline, "development", "regression", "operator")),
            gain(pairs(candidate, baseline, *UNSEEN)),
        ),
        regressions=_changes([(new, old) for new, old in paired if old.right and not new.right]),
        improvements=_changes([(new, old) for new, old in paired if new.right and not old.right]),
    )


def frontier(cards: Mapping[str, Scorecard], ineligible: Iterable[str] = ()) -> tuple[Point, ...]:
    """Quality, latency and cost, with no formula that trades one for another."""
    barred = set(ineligible)
    points = [
        Point(name, card.final.value, card.latency_ms.mean, card.cost, name not in barred, ())
        for name, card in cards.items()
        if card.final and card.latency_ms
    ]
    return tuple(
        Point(p.name, p.quality, p.latency_ms, p.cost, p.eligible, tuple(q.name for q in points if _dominates(q, p)))
        for p in points
    )


def ablation(component: str, full: Trial, without: Trial, alone: tuple[Trial, Trial] | None) -> Ablation | None:
    """`alone` is the bare system with the component, and the bare system. Sealed cases are never spent on this."""
    names = [corpus.name for corpus in without.corpora]
    paired = [pair for name in names for pair in zip(full.results[name], without.results[name], strict=True)]
    if (in_full := gain(paired)) is None:
        return None
    latency = sum(new.seconds - old.seconds for new, old in paired) / len(paired) * 1e3
    return Ablation(component, in_full, gain(pairs(*alone)) if alone else None, latency, flagged=in_full.low <= 0)


def _generality(seen: Difference | None, unseen: Difference | None) -> Generality:
    if unseen and unseen.low > 0:
        return "generalized"
    if seen and seen.value > 0:
        return "fitted" if unseen else "unconfirmed"
    return "no_improvement"


def _changes(paired: Sequence[Pair]) -> tuple[Change, ...]:
    readable = [(new, old) for new, old in paired if not new.sealed][:MAX_CHANGES]
    return tuple(
        Change(new.case.ref, expected_label(new.case), given_label(old.answer), given_label(new.answer))
        for new, old in readable
    )


def _dominates(one: Point, other: Point) -> bool:
    """An unknown cost counts as neither better nor worse."""
    saving = other.cost - one.cost if one.cost is not None and other.cost is not None else 0.0
    no_worse = one.quality >= other.quality and one.latency_ms <= other.latency_ms * _LATENCY_NOISE and saving >= 0
    better = one.quality > other.quality or one.latency_ms * _LATENCY_NOISE < other.latency_ms or saving > 0
    return one.eligible and no_worse and better
