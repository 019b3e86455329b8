"""Reading the ledger, as far as the reader may see."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.ids import time_of
from rootway.contracts.record import Outcome, Record
from rootway.contracts.turn import Principal
from rootway.runtime.checks import check_id
from rootway.runtime.texts import may_be_unwritten
from rootway.runtime.upkeep import TICK
from rootway.store import ledger
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

MAX_LISTED: Final = 10_000


class Records:
    """Every method waits for the store."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    def find(self, id: str) -> Record | None:
        """Waits a moment for a decision so new that another process may not have written it yet."""
        if time_of(id) is None:
            return None
        runtime = self._runtime
        queued = runtime.recorder.unwritten_records()
        record = next((r for r in reversed(queued) if r.decision.id == id), None) or ledger.get(runtime.store.facts, id)
        while record is None and may_be_unwritten(id) and not runtime.store.in_memory:
            time.sleep(TICK / 2)
            record = ledger.get(runtime.store.facts, id)
        return record

    def get(self, id: str, viewer: Principal) -> Record:
        check_id(id, "a decision's id")
        record = self.find(id)
        if record is None or not (viewer.role == "metrics" or viewer.may_see(record.decision.principal)):
            raise NotFoundError(f"no decision has the id {id}; `rootway decisions` lists them")
        return record

    def last(self, viewer: Principal, thread: str | None = None) -> Record:
        for record in self.newest(Query(thread=thread), viewer, 1):
            return record
        raise NotFoundError("no decision has been recorded yet" + (" in that thread" if thread else ""))

    def outcomes(self, id: str) -> list[Outcome]:
        self._runtime.recorder.flush()
        return ledger.outcomes_of(self._runtime.store.facts, id)

    def newest(self, query: Query, viewer: Principal, limit: int = 50) -> list[Record]:
        if not 0 < limit <= MAX_LISTED:
            raise InputError(f"the limit must be from 1 to {MAX_LISTED:,}; page with `before`, or export")
        self._runtime.recorder.flush()
        return ledger.newest(self._runtime.store.facts, _within_sight(query, viewer), limit)

    def pages(self, query: Query, viewer: Principal) -> Iterator[list[Record]]:
        """Every match, oldest first."""
        self._runtime.recorder.flush()
        return ledger.pages(self._runtime.store.facts, _within_sight(query, viewer))


def check_query(query: Query) -> None:
    for name in ("mission", "disposition", "thread", "principal", "before", "after"):
        if (value := getattr(query, name)) is not None:
            check_id(value, f"`{name}`")


def spans_of(records: Sequence[Record], query: Query) -> list[tuple[str, str]]:
    """Ranges of ids that hold these matches, oldest first. Between a filter's matches may lie most of the ledger."""
    ids = [record.decision.id for record in records]
    if replace(query, since=None, until=None, before=None, after=None) == Query():
        return [(ids[0], ids[-1])] if ids else []
    return [(id, id) for id in ids]


def _within_sight(query: Query, viewer: Principal) -> Query:
    check_query(query)
    if viewer.oversees or viewer.role == "metrics":
        return query
    return replace(query, principal=viewer.id, user=viewer.user or "")
