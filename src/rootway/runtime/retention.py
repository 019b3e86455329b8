"""Erases text, threads and records once they are past their retention."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from rootway.contracts.config import Retention
from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.contracts.ids import first_id_at
from rootway.contracts.units import DAY
from rootway.store import approvals, content, derived, fleet, leases, ledger, receipts, threads
from rootway.store.store import Store

DECISIONS_IN_MEMORY: Final = 20_000
"""How many decisions, with their text and threads, a `:memory:` state keeps."""
_EVERY: Final = 600.0
_SCRUB_SECONDS: Final = 5.0


class Pruner:
    """Each `step` does one small batch, so the recorder is never held up for long."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._round: Iterator[None] = iter(())
        self._next_round = 0.0

    def step(self, retention: Retention) -> None:
        now, store = time.time(), self._store
        if next(self._round, True) is None or now < self._next_round:
            return
        self._next_round = now + (1.0 if store.in_memory else _EVERY / 10)
        if not (store.in_memory or leases.claim(store.facts, "prune", now, _EVERY)):
            return
        if store.facts.backend.embedded:
            self._round = prune(store, retention, now)
            next(self._round, None)
        else:
            # A server's tables can be far larger, and there a slow statement holds up no other writer.
            threading.Thread(target=self._whole_round, args=(retention, now), name="rootway-prune", daemon=True).start()

    def _whole_round(self, retention: Retention, now: float) -> None:
        with suppress(StoreError):
            list(prune(self._store, retention, now))


def prune(store: Store, retention: Retention, now: float) -> Iterator[None]:
    floor = (ledger.id_with_newer(store.facts, DECISIONS_IN_MEMORY) if store.in_memory else None) or ""

    def older_than(days: float | None) -> str:
        return max(floor, first_id_at(now - days * DAY) if days is not None else "")

    erased = False
    while content.expire(store.texts, older_than(retention.text_days), now) + derived.sweep(store.texts):
        erased = True
        yield
    yield from threads.drop_idle(store.facts, older_than(retention.thread_days))
    before = older_than(retention.record_days)
    receipts.drop_spent(store.facts, before, now)
    if before:
        approvals.drop_old(store.facts, before, now)
    if retention.record_days:
        fleet.drop_spend(store.facts, time.strftime("%Y-%m", time.gmtime(max(0, now - retention.record_days * DAY))))
    while before and ledger.drop_oldest(store.facts, before):
        yield
    # On SQLite it costs next to nothing, so every round makes up for one in which a reader stood in the way.
    if store.folder or (erased and not store.in_memory):
        with suppress(StoreUnavailableError):
            content.scrub(store.texts, rewrite=False, patience=_SCRUB_SECONDS if erased else 0)
