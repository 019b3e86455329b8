"""What is summed over a span of time, and how decisions and their outcomes add to it."""

import math
from collections.abc import Iterable
from typing import Any, Final, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from rootway.contracts.execution import ModelStep
from rootway.contracts.record import Outcome, Record
from rootway.runtime.outcomes import read_thought, read_trace

CLOSE_CALL: Final = 0.15
"""The runner-up's strength from which a decision counts as a close call."""
_BINS_A_DOUBLING: Final = 16

Histogram = dict[int, int]
Pair = tuple[str, str]


class Totals(Struct, array_like=True):
    turns: dict[Pair, int] = {}
    """By mission, which is empty for none, and disposition."""
    rungs: dict[str, int] = {}
    routing: Histogram = {}
    delivery: Histogram = {}
    statuses: dict[str, int] = {}
    calls: dict[Pair, int] = {}
    """By provider and model, like the next two."""
    failures: dict[Pair, int] = {}
    costs: dict[Pair, float] = {}


class Pairs(Struct, array_like=True):
    """Kept apart from the totals, because it grows with the square of the roster."""

    moves: dict[Pair, int] = {}
    close_calls: dict[Pair, int] = {}


Sums = TypeVar("Sums", Totals, Pairs)


def add_record(totals: Totals, pairs: Pairs, record: Record) -> None:
    decision, owner = record.decision, record.intake.snapshot.head.owner
    mission = decision.mission
    _add(totals.turns, (mission or "", decision.disposition))
    _add(totals.rungs, decision.rung)
    _add(totals.routing, _bin(record.micros))
    if mission and owner and owner != mission and decision.disposition != "blocked":
        _add(pairs.moves, (owner, mission))
    if len(decision.candidates) > 1 and decision.disposition != "no_match":
        first, second = decision.candidates[:2]
        if second.strength >= CLOSE_CALL and first.mission != second.mission:
            _add(pairs.close_calls, (first.mission, second.mission))


def add_outcome(totals: Totals, outcome: Outcome) -> None:
    if outcome.kind == "delivery":
        trace = read_trace(outcome.body)
        _add(totals.statuses, trace.status)
        _add(totals.delivery, _bin(trace.seconds * 1e6))
        _add_calls(totals, (step for step in trace.steps if isinstance(step, ModelStep)))
    elif outcome.kind == "thought":
        _add_calls(totals, read_thought(outcome.body))


def unpacked(kind: type[Sums], body: bytes) -> Sums:
    return msgspec.msgpack.decode(body, type=kind)


def merged(kind: type[Sums], parts: Iterable[Sums]) -> Sums:
    whole = kind()
    for part in parts:
        for sums, more in zip(astuple(whole), astuple(part), strict=True):
            for key, amount in more.items():
                sums[key] = sums.get(key, 0) + amount
    return whole


def quantile(histogram: Histogram, share: float) -> float | None:
    """In seconds, to within about 2%."""
    left = share * sum(histogram.values())
    for index in sorted(histogram):
        left -= histogram[index]
        if left <= 0:
            return math.exp2(index / _BINS_A_DOUBLING) / 1e6
    return None


def _add_calls(totals: Totals, steps: Iterable[ModelStep]) -> None:
    for attempt in (attempt for step in steps for attempt in step.service.attempts):
        model = attempt.provider, attempt.model
        _add(totals.calls, model)
        _add(totals.failures, model, attempt.failure is not None)
        _add(totals.costs, model, attempt.cost)


def _add(sums: dict[Any, Any], key: object, amount: float = 1) -> None:
    sums[key] = sums.get(key, 0) + amount


def _bin(micros: float) -> int:
    return round(math.log2(max(micros, 1)) * _BINS_A_DOUBLING)
