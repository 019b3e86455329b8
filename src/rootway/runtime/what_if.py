"""Which past turns another config, or other artifacts, would have routed differently."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from rootway.config import LoadedConfig
from rootway.contracts.decision import Decision
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.contracts.thread import Head
from rootway.memory.thread import advance, thread_key
from rootway.runtime.live import LiveState
from rootway.runtime.past import Past, on_every_core, pieces_of
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

Labels = Mapping[str, str]
"""By decision, the mission that it was said to belong to."""

_PIECE: Final = 500


class Route(Struct, frozen=True):
    mission: str | None
    disposition: str
    data: str

    @classmethod
    def of(cls, decision: Decision) -> "Route":
        return cls(decision.mission, decision.disposition, decision.data)

    @property
    def destination(self) -> str | None:
        """`general` for a no-match, and None when nothing was settled."""
        return GENERAL if self.disposition == "no_match" else self.mission


class Shift(Struct, frozen=True):
    decision: str
    before: Route
    after: Route
    label: Literal["fixes", "breaks"] | None
    """Set when the turn has a correction, which the other config would now meet or no longer meet."""

    @classmethod
    def of(cls, decision: str, before: Route, after: Route, labels: Labels) -> "Shift":
        was_right, is_right = (decision in labels and labels[decision] == r.destination for r in (before, after))
        return cls(decision, before, after, None if was_right == is_right else "fixes" if is_right else "breaks")


class Comparison(Struct):
    replayed: int = 0
    different: int = 0
    skipped: int = 0
    """Turns whose text is gone."""
    fixed: int = 0
    broken: int = 0
    changes: list[Shift] = []

    @classmethod
    def of(cls, replayed: int, skipped: int, changes: list[Shift]) -> "Comparison":
        fixed, broken = (sum(shift.label == effect for shift in changes) for effect in ("fixes", "breaks"))
        return cls(replayed, len(changes), skipped, fixed, broken, changes)


class _Trail(Struct):
    """What became of one thread in one piece of the ledger. Turns without a thread share a trail."""

    replayed: int = 0
    skipped: int = 0
    shifts: list[Shift] = []
    head: Head | None = None
    """Where the thread would stand, if that is not where the record has it."""


def compare(runtime: "Runtime", loaded: LoadedConfig, query: Query, workers: int | None = None) -> Comparison:
    """Route the kept turns under `loaded`. A thread goes on from the route that it would then have had.

    Each piece is tried as if its threads came in as recorded. The few that did not are then followed again.
    """
    other = LiveState(loaded, runtime.live.parts, runtime.live.artifacts)
    runtime.notices.refresh()
    labels = {correction.origin: correction.mission for correction in runtime.notices.corrections()}
    past, pieces, follow = Past(runtime.store), pieces_of(runtime, query, _PIECE), partial(_follow, labels)
    replayed = skipped = 0
    shifts: list[Shift] = []
    astray: dict[str, Head] = {}
    for trails, piece in zip(on_every_core(follow, past, other, pieces, workers), pieces, strict=True):
        if heads := {key: astray.pop(key) for key in trails if key in astray}:
            trails |= follow(past, other, piece, heads)
        for key, trail in trails.items():
            replayed, skipped = replayed + trail.replayed, skipped + trail.skipped
            shifts += trail.shifts
            if trail.head:
                astray[key] = trail.head
    return Comparison.of(replayed, skipped, sorted(shifts, key=lambda shift: shift.decision))


def _follow(
    labels: Labels, past: Past, other: LiveState, piece: Query, heads: Mapping[str, Head] | None = None
) -> dict[str, _Trail]:
    """With `heads`, only those threads, and from there."""
    trails = {key: _Trail(head=head) for key, head in (heads or {}).items()}
    records = [record for record in past.records(piece) if heads is None or thread_of(record) in heads]
    texts = past.texts(records)
    for record in records:
        before = record.decision
        if not was_chosen(record):
            continue
        trail = trails.setdefault(thread_of(record), _Trail())
        if before.id not in texts:
            trail.skipped += 1
            continue
        route, trail.head = reroute(past, other, record, texts[before.id], trail.head, labelled=before.id in labels)
        trail.replayed += 1
        if route != Route.of(before):
            trail.shifts.append(Shift.of(before.id, Route.of(before), route, labels))
    return trails


def reroute(
    past: Past, other: LiveState, record: Record, text: str, astray: Head | None, *, labelled: bool
) -> tuple[Route, Head | None]:
    """The turn's route under `other`, and where its thread would then stand, if not where the record has it.

    `astray` is the same for the turn before. It no longer holds once a correction has moved the thread.
    """
    intake, recorded = record.intake, record.intake.snapshot.head
    head = astray if astray and (astray.latest, astray.owner_at) == (recorded.latest, recorded.owner_at) else recorded
    intake = replace(intake, snapshot=replace(intake.snapshot, head=head), has_encoder=other.encoder is not None)
    # A corrected turn is judged without the correction, or every config would seem to have fixed it.
    again = past.read_again(other, other.effective, replace(record, intake=intake), text, remembering=not labelled)
    route, said = Route.of(again.decision), again.intent.directives
    if intake.thread is None or (head is recorded and route == Route.of(record.decision)):
        return route, None
    after, as_recorded = advance(head, again.decision, said), advance(recorded, record.decision, said)
    return route, None if after == as_recorded else replace(after, owner_at=as_recorded.owner_at)


def was_chosen(record: Record) -> bool:
    """Whether the turn got a route of its own, which another router could have chosen otherwise."""
    return not record.intake.resumption and record.decision.disposition != "router_failure"


def thread_of(record: Record) -> str:
    return thread_key(record.intake.principal, record.intake.thread) if record.intake.thread else ""
