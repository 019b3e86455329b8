"""Compares the routers on past turns, so that a changed roster need not wait for new traffic."""

import time
from typing import Final

from msgspec import Struct

from rootway.contracts.record import Record
from rootway.contracts.turn import OPERATOR, Turn
from rootway.memory.history import History
from rootway.migration.comparison import Comparison, compare
from rootway.migration.errors import MigrationError
from rootway.migration.legacy import LegacyRouter
from rootway.migration.plan import Plan
from rootway.migration.review import Review
from rootway.migration.shadow import Scene, predict
from rootway.migration.switch import is_plain_request
from rootway.runtime.core import Runtime
from rootway.store import content
from rootway.store.ledger import Query

_NO_HISTORY: Final = History()
"""A turn is judged without its own correction, or rootway would seem to have got it right."""


class Replayed(Struct):
    compared: int = 0
    different: int = 0
    skipped: int = 0
    """Turns whose text is gone."""


def replay(runtime: Runtime, legacy: LegacyRouter, review: Review, plan: Plan, since: float | None) -> Replayed:
    if not (workloads := plan.at_least("replay_only")):
        raise MigrationError("no class of turns has reached replay_only; `rootway migrate set replay_only` does that")
    result = Replayed()
    for page in runtime.records.pages(Query(since=since), OPERATOR):
        texts = content.get_range(runtime.store.texts, "turn", page[0].decision.id, page[-1].decision.id)
        records = [record for record in page if record.decision.mandate and is_plain_request(record)]
        kept = [record for record in records if record.decision.id in texts]
        again = (_compare(runtime, legacy, record, texts[record.decision.id].decode()) for record in kept)
        found = [comparison for comparison in again if comparison and comparison.workload in workloads]
        review.keep(found)
        result.compared += len(found)
        result.different += sum(comparison.differs for comparison in found)
        result.skipped += len(records) - len(kept)
    return result


def _compare(runtime: Runtime, legacy: LegacyRouter, record: Record, text: str) -> Comparison | None:
    intake, live = record.intake, runtime.live
    if intake.mandate is None or intake.mandate.replaces or runtime.notices.is_quarantined(intake.at):
        return None
    turn = Turn(text, intake.thread, intake.principal, None, intake.data, intake.mandate.typed)
    scene = Scene(turn, intake.at, record.fingerprint, intake.snapshot, live, _NO_HISTORY, runtime.notices.authority)
    said, their_seconds = intake.legacy, None
    if said is None or said.opposes or not live.config.missions.keys() >= set(said.missions):
        reply = legacy.ask(text, live.config)
        said, their_seconds = reply.evidence(), reply.seconds
    began = time.perf_counter()
    ours = predict(scene)
    seconds = their_seconds, time.perf_counter() - began
    theirs = predict(scene, said)
    return compare(intake.id, record.fingerprint, intake.mandate.owner, theirs, ours, seconds, live.effective)
