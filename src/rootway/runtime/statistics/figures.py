"""The reports that are read from the tallies."""

from collections import Counter, defaultdict
from typing import Final, Literal

from msgspec import Struct

from rootway.contracts.ids import first_id_at
from rootway.contracts.terms import GENERAL
from rootway.contracts.units import DAY, HOUR, MINUTE
from rootway.runtime.statistics.folding import SPANS, has_caught_up, start_of
from rootway.runtime.statistics.tally import Histogram, Pair, Pairs, Totals, merged, quantile, unpacked
from rootway.store import changes, tallies
from rootway.store.database import Runner

Window = Literal["5m", "1h", "24h", "7d", "30d"]

_SECONDS: Final[dict[Window, int]] = {"5m": 5 * MINUTE, "1h": HOUR, "24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY}
_STEPS: Final = dict(zip(_SECONDS, SPANS, strict=True))


class Period(Struct, frozen=True):
    """Whole steps, of which the last is still running. Times are seconds since 1970."""

    window: Window
    start: int
    end: int
    step: int
    complete: bool
    """False while decisions that were recorded without a server are still being counted."""


class Latency(Struct, frozen=True):
    """In seconds; null when nothing was timed."""

    p50: float | None
    p95: float | None
    p99: float | None


class Point(Struct, frozen=True):
    at: int
    dispositions: dict[str, int]
    routing: Latency


class MissionTraffic(Struct, frozen=True):
    mission: str
    decisions: int
    dispositions: dict[str, int]
    corrected: int


class ModelUse(Struct, frozen=True):
    provider: str
    model: str
    calls: int
    failures: int
    cost: float


class Overview(Struct, frozen=True):
    period: Period
    decisions: int
    dispositions: dict[str, int]
    rungs: dict[str, int]
    routing: Latency
    delivery: Latency
    statuses: dict[str, int]
    cost: float
    corrected: int
    missions: list[MissionTraffic]
    models: list[ModelUse]
    series: list[Point]


class Link(Struct, frozen=True, gc=False):
    source: str
    target: str
    count: int


class Relations(Struct, frozen=True):
    """Each list has the largest count first."""

    period: Period
    corrections: list[Link]
    """From where a turn went to where it belonged. `general` stands for no mission."""
    close_calls: list[Link]
    """From the first candidate to a strong runner-up."""
    moves: list[Link]
    """From a thread's mission to the one that took its next turn."""


def period_of(db: Runner, window: Window | None, now: float) -> Period:
    """Without a window, the shortest that shows the whole ledger, up to a day."""
    if window is None:
        age = now - (tallies.oldest_decision_at(db) or now)
        window = next((name for name, seconds in _SECONDS.items() if age < seconds <= DAY), "24h")
    step = _STEPS[window]
    end = start_of(now, step) + step
    return Period(window, end - _SECONDS[window], end, step, has_caught_up(db, now))


def overview(db: Runner, period: Period) -> Overview:
    stored = tallies.parts(db, "totals", period.step, period.start, period.end)
    steps = {at: unpacked(Totals, body) for at, body in stored.items()}
    whole, corrected = merged(Totals, steps.values()), Counter[str]()
    for (was, _), count in _corrections(db, period).items():
        corrected[was] += count
    by_mission = defaultdict[str, dict[str, int]](dict)
    for (mission, disposition), count in whole.turns.items():
        by_mission[mission][disposition] = count
    missions = [MissionTraffic(name, sum(n.values()), n, corrected[name]) for name, n in by_mission.items() if name]
    return Overview(
        period,
        sum(whole.turns.values()),
        _dispositions(whole),
        whole.rungs,
        _latency(whole.routing),
        _latency(whole.delivery),
        whole.statuses,
        sum(whole.costs.values()),
        corrected.total(),
        sorted(missions, key=lambda traffic: (-traffic.decisions, traffic.mission)),
        [ModelUse(*model, calls, whole.failures[model], whole.costs[model]) for model, calls in whole.calls.items()],
        [_point(at, steps.get(at, Totals())) for at in range(period.start, period.end, period.step)],
    )


def relations(db: Runner, period: Period, mission: str | None, limit: int) -> Relations:
    stored = tallies.parts(db, "pairs", period.step, period.start, period.end)
    whole = merged(Pairs, (unpacked(Pairs, body) for body in stored.values()))

    def largest(counts: dict[Pair, int]) -> list[Link]:
        wanted = Counter({pair: count for pair, count in counts.items() if mission is None or mission in pair})
        return [Link(*pair, count) for pair, count in wanted.most_common(limit)]

    return Relations(period, largest(_corrections(db, period)), largest(whole.close_calls), largest(whole.moves))


def _corrections(db: Runner, period: Period) -> Counter[Pair]:
    """A decision's last label counts, unless it confirms the route."""
    labels = changes.corrections(db, first_id_at(period.start), first_id_at(period.end))
    last = {label.decision: label for label in labels}
    return Counter((label.was or GENERAL, label.mission) for label in last.values() if label.overrules)


def _point(at: int, totals: Totals) -> Point:
    return Point(at, _dispositions(totals), _latency(totals.routing))


def _dispositions(totals: Totals) -> dict[str, int]:
    counts = Counter[str]()
    for (_, disposition), count in totals.turns.items():
        counts[disposition] += count
    return counts


def _latency(histogram: Histogram) -> Latency:
    return Latency(*(quantile(histogram, share) for share in (0.5, 0.95, 0.99)))
