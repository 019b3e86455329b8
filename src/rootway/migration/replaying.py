"""Compares the routers on past turns, so that a changed roster need not wait for new traffic."""

import time
from functools import partial
from typing import Final

from msgspec import Struct

from rootway.contracts.authority import Authority
from rootway.contracts.decision import Decision
from rootway.contracts.legacy import Owner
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


class _Prediction(Struct, frozen=True, gc=False):
    record: Record
    text: str
    owner: Owner
    decision: Decision
    seconds: float


def replay(
    runtime: Runtime, legacy: LegacyRouter, review: Review, plan: Plan, since: float | None, workers: int | None
) -> Replayed:
    """rootway's side is shared among the cores. Only this process asks the legacy router."""
    if not (workloads := plan.at_least("replay_only")):
        raise MigrationError("no class of turns has reached replay_only; `rootway migrate set replay_only` does that")
    result, past, live, notices = Replayed(), Past(runtime.store), runtime.live, runtime.notices
    pieces, authority = pieces_of(runtime, Query(since=since), _PIECE), notices.authority
    for predictions, skipped in on_every_core(partial(_predict, authority), past, live, pieces, workers):
        found = [
            _compare(legacy, _scene(each.record, each.text, live, authority), each)
            for each in predictions
            if workload_of(each.decision) in workloads and not notices.is_quarantined(each.record.intake.at)
        ]
        review.keep(found)
        result.compared += len(found)
        result.different += sum(comparison.differs for comparison in found)
        result.skipped += skipped
    return result


def _predict(authority: Authority, past: Past, live: LiveState, piece: Query) -> tuple[list[_Prediction], int]:
    """And how many turns have lost their text."""
    owned = [
        (record, mandate.owner)
        for record in past.records(piece)
        if (mandate := record.intake.mandate) and not mandate.replaces and is_plain_request(record)
    ]
    texts, predictions = past.texts([record for record, _ in owned]), []
    for record, owner in owned:
        if (text := texts.get(record.decision.id)) is not None:
            began = time.perf_counter()
            ours = predict(_scene(record, text, live, authority))
            predictions.append(_Prediction(record, text, owner, ours, time.perf_counter() - began))
    return predictions, len(owned) - len(predictions)


def _scene(record: Record, text: str, live: LiveState, authority: Authority) -> Scene:
    intake = record.intake
    turn = Turn(text, intake.thread, intake.principal, None, intake.data, bool(intake.mandate and intake.mandate.typed))
    return Scene.of(turn, record, live, _NO_HISTORY, authority)


def _compare(legacy: LegacyRouter, scene: Scene, ours: _Prediction) -> Comparison:
    live, intake = scene.live, ours.record.intake
    said, their_seconds = intake.legacy, None
    if said is None or said.opposes or not live.config.missions.keys() >= set(said.missions):
        reply = legacy.ask(ours.text, live.config)
        said, their_seconds = reply.evidence(), reply.seconds
    theirs, seconds = predict(scene, said), (their_seconds, ours.seconds)
    return compare(intake.id, scene.fingerprint, ours.owner, theirs, ours.decision, seconds, live.effective)
