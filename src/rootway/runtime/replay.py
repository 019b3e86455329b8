"""Deciding past turns again, under the state that they had."""

import time
from functools import partial
from typing import TYPE_CHECKING, Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Record
from rootway.engine.replay import redecide
from rootway.engine.requests import AskModel
from rootway.engine.state import Manifest
from rootway.runtime.ids import new_id
from rootway.runtime.live import LiveState
from rootway.runtime.outcomes import choice_holds
from rootway.runtime.past import Past, on_every_core, pieces_of
from rootway.runtime.records import spans_of
from rootway.runtime.senses import Senses
from rootway.runtime.waiting import INLINE, finish
from rootway.store import ledger
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_IDS_KEPT: Final = 100
_PIECE: Final = {"evidence": 2000, "text": 250}
"""Turns that take about a tenth of a second."""


class Replay(Struct):
    level: Literal["evidence", "text", "live"]
    """`live` asks a model again. That is an experiment and no reproduction: the model may have changed."""
    replayed: int = 0
    different: int = 0
    skipped: int = 0
    """Where text is needed: it is gone, or its scorers are no longer the active ones, or no model answered."""
    differing: list[str] = []
    """The ids of the first that differ."""


def replay(runtime: "Runtime", query: Query, from_text: bool = False, workers: int | None = None) -> Replay:
    total = Replay("text" if from_text else "evidence")
    pieces, reader = pieces_of(runtime, query, _PIECE[total.level]), runtime.live if from_text else None
    for replayed, skipped, differing in on_every_core(_replay, Past(runtime.store), reader, pieces, workers):
        total.replayed += replayed
        total.skipped += skipped
        total.different += len(differing)
        total.differing += differing[: _IDS_KEPT - len(total.differing)]
    return total


def requery(runtime: "Runtime", query: Query) -> Replay:
    """Put the questions that a model once answered to a model again, and count the turns that go elsewhere."""
    total, past, live = Replay("live"), Past(runtime.store), runtime.live
    runtime.notices.refresh()
    for piece in pieces_of(runtime, query, _PIECE["evidence"]):
        records = [record for record in past.records(piece) if any(rung == "model" for rung, _ in record.waits)]
        texts = past.texts(records)
        for record in records:
            id, state = record.decision.id, past.state(record.decision.state)
            if id not in texts or state is None or not _read_alike(state.manifest, live):
                total.skipped += 1
                continue
            again = past.read_again(live, state, record, texts[id], ask=partial(_ask, runtime, record)).decision
            if not any(evidence.source == "model" for evidence in again.evidence):
                total.skipped += 1
                continue
            total.replayed += 1
            if (again.mission, again.disposition) != (record.decision.mission, record.decision.disposition):
                total.different += 1
                total.differing += [id][: _IDS_KEPT - len(total.differing)]
    return total


def _ask(runtime: "Runtime", record: Record, asked: AskModel, senses: Senses) -> Evidence | None:
    """Under an id of its own, so that the call is no part of the old decision's account."""
    text, intake = senses.shown_to_model(asked), replace(record.intake, id=new_id(time.time()))
    belonged = runtime.notices.corrected_to.get(record.decision.id)
    if record.decision.data == "local_only" or belonged in runtime.live.governor.local_only:
        asked = replace(asked, data="local_only")

    async def asking() -> Evidence | None:
        return await runtime.services.ask_model(asked, text, intake, senses.live, INLINE)

    return finish(asking())


def _replay(past: Past, reader: LiveState | None, piece: Query) -> tuple[int, int, list[str]]:
    """How many turns were replayed and skipped, and which differ. Without a `reader`, from their evidence."""
    records, db = past.records(piece), past.store.facts
    texts = past.texts(records) if reader else {}
    outcomes = (outcome for span in spans_of(records, piece) for outcome in ledger.outcomes_of(db, *span))
    other_agent = {outcome.decision for outcome in outcomes if not choice_holds(outcome)}
    states = {id: past.state(id) for id in {record.decision.state for record in records}}
    readable = {id for id, then in states.items() if then and reader and _read_alike(then.manifest, reader)}
    skipped, differing = 0, []
    for record in records:
        decision, state = record.decision, states[record.decision.state]
        if state is None:
            again = None
        elif reader is None or record.intake.resumption:
            again = redecide(state, record, past.authority(record)).decision
        elif decision.id in texts and state.id in readable:
            again = past.read_again(reader, state, record, texts[decision.id]).decision
        else:
            skipped += 1
            continue
        if again != decision or decision.id in other_agent:
            differing.append(decision.id)
    return len(records) - skipped, skipped, differing


def _read_alike(then: Manifest, reader: LiveState) -> bool:
    def names(manifest: Manifest) -> list[object]:
        return [(name, m.aliases, m.data) for name, m in manifest.config.missions.items()]

    now = reader.effective.manifest
    return (then.components, then.artifacts) == (now.components, now.artifacts) and names(then) == names(now)
