"""The many measures of one router on some cases. A measure that the cases cannot give is None."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from msgspec import Struct

from rootway.contracts.config import Config
from rootway.contracts.decision import Grade, Rung
from rootway.contracts.terms import Consequence
from rootway.evaluation.corpus import Case
from rootway.evaluation.intervals import Share, share
from rootway.evaluation.subject import Answer
from rootway.evaluation.trial import Result
from rootway.routing.effects import effects_of

_CONFUSIONS = 10
_POINTERS = 3


class Latency(Struct, frozen=True):
    """Milliseconds of wall clock for one decision."""

    mean: float
    p50: float
    p95: float
    p99: float
    max: float


class Confusion(Struct, frozen=True):
    expected: str
    got: str
    count: int
    cases: tuple[str, ...]


class Reasoning(Struct, frozen=True):
    """Escalation is needed where the leader before reasoning was not the labelled mission."""

    escalation_precision: Share | None
    escalation_recall: Share | None
    rescues: int
    regressions: int
    ties_right: Share | None


class Scorecard(Struct, frozen=True, kw_only=True):
    """`by_kind` and `confusions` leave out sealed cases. Each `by_` table gives the final accuracy of its groups."""

    cases: int
    final: Share | None
    top1: Share | None
    top2: Share | None
    top3: Share | None
    no_match_recall: Share | None
    wrongly_unmatched: Share | None
    questions: Share | None
    needs_correction: Share | None
    """Turns that went to a wrong mission, which an operator would have had to correct."""
    by_severity: dict[str, Share]
    by_grade: dict[str, Share]
    by_rung: dict[str, Share]
    by_kind: dict[str, Share]
    reasoning: Reasoning | None
    shaping: Share | None
    provider_selection: Share | None
    confusions: tuple[Confusion, ...]
    latency_ms: Latency | None
    cost: float | None
    modes: tuple[str, ...]


def score(results: Sequence[Result], config: Config) -> Scorecard:
    answered = [(result, result.answer) for result in results if result.answer]
    ranked = [(r, answer.ranked) for r, answer in answered if r.case.mission and answer.ranked is not None]
    top = [share((r.case.mission in leaders[:depth], r.case.thread) for r, leaders in ranked) for depth in (1, 2, 3)]
    costs = [answer.cost for _, answer in answered]
    right = [(r, answer) for r, answer in answered if r.right]
    severities = {name: severity_of_mission(name, config) for name in config.missions}
    return Scorecard(
        cases=len(results),
        final=accuracy(results),
        top1=top[0],
        top2=top[1],
        top3=top[2],
        no_match_recall=accuracy(r for r in results if r.case.mission is None and r.case.not_mission is None),
        wrongly_unmatched=share((a.disposition == "no_match", r.case.thread) for r, a in answered if r.case.mission),
        questions=share((a.disposition == "clarification_required", r.case.thread) for r, a in answered),
        needs_correction=share((a.mission is not None and not r.right, r.case.thread) for r, a in answered),
        by_severity=_grouped(results, lambda r: severity_of(r.case, severities), get_args(Consequence)[::-1]),
        by_grade=_grouped(results, lambda r: r.answer.grade if r.answer else None, get_args(Grade)),
        by_rung=_grouped(results, lambda r: r.answer.rung if r.answer else None, get_args(Rung)),
        by_kind=_grouped(results, lambda r: None if r.sealed else r.case.kind),
        reasoning=_reasoning([(r, answer) for r, answer in answered if answer.rung]),
        shaping=share((a.needs == r.case.needs, r.case.thread) for r, a in right if r.case.needs and a.rung),
        provider_selection=share((a.model == r.case.model, r.case.thread) for r, a in right if r.case.model and a.rung),
        confusions=_confusions(results),
        latency_ms=_latency([result.seconds * 1e3 for result, _ in answered]),
        cost=sum(cost or 0.0 for cost in costs) if costs and None not in costs else None,
        modes=tuple(sorted({mode for _, answer in answered for mode in answer.modes})),
    )


def accuracy(results: Iterable[Result]) -> Share | None:
    return share((result.right, result.case.thread) for result in results)


def severity_of_mission(name: str, config: Config) -> Consequence:
    """High where the config guards the mission in any way, and low where its work changes nothing."""
    mission = config.missions[name]
    effects = effects_of(mission, config)
    if effects == "irreversible" or mission.access in ("approval", "blocked") or mission.data == "local_only":
        return "high"
    return "low" if effects == "none" else "normal"


def severity_of(case: Case, severities: dict[str, Consequence]) -> Consequence:
    return case.severity or severities.get(case.mission or case.not_mission or "", "low")


def expected_label(case: Case) -> str:
    return f"(not {case.not_mission})" if case.not_mission else case.mission or "(no match)"


def given_label(answer: Answer | None) -> str:
    if answer is None:
        return "(error)"
    return answer.mission or f"({answer.disposition.replace('_', ' ')})"


def _grouped(
    results: Sequence[Result], key: Callable[[Result], str | None], order: Sequence[str] = ()
) -> dict[str, Share]:
    groups: defaultdict[str, list[Result]] = defaultdict(list)
    for result in results:
        if (name := key(result)) is not None:
            groups[name].append(result)
    return {name: measured for name in order or sorted(groups) if (measured := accuracy(groups[name]))}


def _reasoning(answered: Sequence[tuple[Result, Answer]]) -> Reasoning | None:
    if not answered:
        return None
    owned = [
        (result, answer.rung != "intuition", answer.first_leader != result.case.mission)
        for result, answer in answered
        if result.case.mission
    ]
    return Reasoning(
        escalation_precision=share((needed, r.case.thread) for r, escalated, needed in owned if escalated),
        escalation_recall=share(
            (escalated, r.case.thread) for r, escalated, needed in owned if needed and (escalated or not r.right)
        ),
        rescues=sum(escalated and needed and r.right for r, escalated, needed in owned),
        regressions=sum(escalated and not needed and not r.right for r, escalated, needed in owned),
        ties_right=accuracy(result for result, answer in answered if answer.tie),
    )


def _confusions(results: Sequence[Result]) -> tuple[Confusion, ...]:
    refs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for result in results:
        if not result.sealed and not result.right:
            refs[expected_label(result.case), given_label(result.answer)].append(result.case.ref)
    worst = Counter({pair: len(cases) for pair, cases in refs.items()}).most_common(_CONFUSIONS)
    return tuple(Confusion(*pair, count, tuple(refs[pair][:_POINTERS])) for pair, count in worst)


def _latency(milliseconds: list[float]) -> Latency | None:
    if not milliseconds:
        return None
    milliseconds.sort()
    percentiles = (milliseconds[math.ceil(part * len(milliseconds)) - 1] for part in (0.5, 0.95, 0.99, 1.0))
    return Latency(sum(milliseconds) / len(milliseconds), *percentiles)
