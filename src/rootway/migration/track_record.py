"""How each router has fared on the real turns that it decided."""

from collections.abc import Sequence

from rootway.contracts.legacy import Owner
from rootway.contracts.record import Record
from rootway.contracts.turn import OPERATOR
from rootway.evaluation.intervals import Share, share
from rootway.runtime.core import Runtime
from rootway.runtime.records import MAX_LISTED
from rootway.store.ledger import Query


def decided_by(runtime: Runtime, owner: Owner, query: Query) -> list[Record]:
    """Among the newest matches."""
    records = runtime.records.newest(query, OPERATOR, MAX_LISTED)
    return [r for r in records if (mandate := r.decision.mandate) and mandate.owner == owner and not r.decision.control]


def corrected(runtime: Runtime, records: Sequence[Record]) -> Share | None:
    moved = {origin for origin, each in runtime.notices.history.corrections.items() if each.overrules}
    return share((record.decision.id in moved, record.decision.thread) for record in records)
