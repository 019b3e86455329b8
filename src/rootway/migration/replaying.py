"""Compares the routers on past turns, so that a changed roster need not wait for new traffic."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Final

from msgspec import Struct

from rootway.contracts.authority import Authority
from rootway.contracts.decision import Decision
from rootway.contracts.evidence import Evidence
from rootway.contracts.ids import time_of
from rootway.contracts.legacy import Owner, Workload
from rootway.contracts.record import Record
from rootway.contracts.turn import Turn
from rootway.memory.history import History
from rootway.migration.comparison import Comparison, compare
from rootway.migration.errors import MigrationError
from rootway.migration.legacy import LegacyRouter
from rootway.migration.plan import Plan
from rootway.migration.review import Review
from rootway.migration.shadow import Scene, predict, workload_of
from rootway.migration.switch import is_plain_request
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState
from rootway.runtime.past import Past, on_every_core, pieces_of
from rootway.store.ledger import Query

_PIECE: Final = 250
_NO_HISTORY: Final = History()
"""A turn is judged without its own correction, or rootway would seem to have got it right."""


class Replayed(Struct):
    compared: int = 0
    different: int = 0
    skipped: int = 0
    """Turns whose text is gone."""


class _Half(Struct, frozen=True, gc=False):
    """rootway's side of a comparison."""

    record: Record
    text: str
    owner: Owner
    decision: Decision
    seconds: float


def replay(
    runtime: Runtime, legacy: LegacyRouter, review: Review, plan: Plan, since: float | None, workers: int | None
) -> Replayed:
    """The work is shared among the cores. Only this process asks the legacy router."""
    if not (workloads := plan.at_least("replay_only")):
        raise MigrationError("no class of turns has reached replay_only; `rootway migrate set replay_only` does that")
    result, live, notices = Replayed(), runtime.live, runtime.notices
    pieces, authority = pieces_of(runtime, Query(since=since), _PIECE), notices.authority
    work = partial(_replay, authority, workloads)

    def counts(decision: str) -> bool:
        return not notices.is_quarantined(time_of(decision) or 0)

    for whole, halves, skipped in on_every_core(work, Past(runtime.store), live, pieces, workers):
        found = [each for each in whole if counts(each.decision)]
        for half in (each for each in halves if counts(each.record.decision.id)):
            reply = legacy.ask(half.text, live.config)
            found.append(
                _compare(_scene(half.record, half.text, live, authority), half, reply.evidence(), reply.seconds)
            )
        review.keep(found)
        result.compared += len(found)
        result.different += sum(comparison.differs for comparison in found)
        result.skipped += skipped
    return result


def _replay(
    authority: Authority, workloads: Sequence[Workload], past: Past, live: LiveState, piece: Query
) -> tuple[list[Comparison], list[_Half], int]:
    """The comparisons whose legacy choice is on record, the others, and how many turns have lost their text."""
    owned = [
        (record, mandate.owner)
        for record in past.records(piece)
        if (mandate := record.intake.mandate) and not mandate.replaces and is_plain_request(record)
    ]
    texts, found, halves = past.texts([record for record, _ in owned]), [], []
    for record, owner in owned:
        if (text := texts.get(record.decision.id)) is None:
            continue
        scene, said, began = _scene(record, text, live, authority), record.intake.legacy, time.perf_counter()
        half = _Half(record, text, owner, predict(scene), time.perf_counter() - began)
        if workload_of(half.decision) not in workloads:
            continue
        if said and not said.opposes and live.config.missions.keys() >= set(said.missions):
            found.append(_compare(scene, half, said, None))
        else:
            halves.append(half)
    return found, halves, len(owned) - len(texts)


def _scene(record: Record, text: str, live: LiveState, authority: Authority) -> Scene:
    intake = record.intake
    turn = Turn(text, intake.thread, intake.principal, None, intake.data, bool(intake.mandate and intake.mandate.typed))
    return Scene.of(turn, record, live, _NO_HISTORY, authority)


def _compare(scene: Scene, ours: _Half, said: Evidence, their_seconds: float | None) -> Comparison:
    id, theirs, seconds = ours.record.decision.id, predict(scene, said), (their_seconds, ours.seconds)
    return compare(id, scene.fingerprint, ours.owner, theirs, ours.decision, seconds, scene.live.effective)
