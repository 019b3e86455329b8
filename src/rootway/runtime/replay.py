"""Deciding past turns again, exactly, under the state that they had."""

from typing import TYPE_CHECKING, Final, Literal

from msgspec import Struct

from rootway.engine.replay import redecide
from rootway.engine.state import Manifest
from rootway.runtime.live import LiveState
from rootway.runtime.outcomes import choice_holds
from rootway.runtime.past import Past, on_every_core, pieces_of
from rootway.runtime.records import spans_of
from rootway.store import ledger
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_IDS_KEPT: Final = 100
_PIECE: Final = {"evidence": 2000, "text": 250}
"""Turns that take about a tenth of a second."""


class Replay(Struct):
    level: Literal["evidence", "text"]
    replayed: int = 0
    different: int = 0
    skipped: int = 0
    """From text only: the text is gone, or the scorers that read it are no longer the active ones."""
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
