"""Keeps one process's environment in step with the ledger that all processes share.

A fact takes effect here at once, and is written later in a batch. If other processes wrote first, the unwritten facts
are taken back and folded again after theirs. So every process arrives at the state that the ledger folds to.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Any, Final

import msgspec

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.environment import Environment, Roster
from rootway.environment.facts import Event, Fact
from rootway.environment.fold import fold
from rootway.environment.state import RULES_VERSION, Checkpoint, State
from rootway.store.colony import PAGE, CheckpointName, ColonyStore, StoredBatch

MAX_UNWRITTEN: Final = 100_000
_FACTS_TO_A_CHECKPOINT: Final = 10_000
_FACTS_TO_A_PRUNE: Final = 100_000
_ATTEMPTS: Final = 100
_PRUNED: Final = "the colony's ledger was pruned while it was being read; try again"
_FACTS: Final = msgspec.msgpack.Decoder(list[Fact])

log = logging.getLogger("rootway")


@dataclass
class Batch:
    facts: list[Fact] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    journals: list[Any] | None = None
    """How to take it back. None until it is closed to further facts."""
    seq: int = 0


class SharedLedger:
    """Hold `lock` to touch `environment`. Only one thread at a time may call the methods."""

    def __init__(self, store: ColonyStore, roster: Roster) -> None:
        self.lock = threading.RLock()
        self.environment = Environment(roster, node=secrets.token_hex(4), listener=self._hear)
        self.dropped = 0
        self.heard = 0
        """Batches that were read, and not written here."""
        self._store = store
        self._open = Batch()
        self._closed: Batch | None = None
        self._seq = 0
        self._head: str | None = None
        self._loaded = False
        self._since_checkpoint = 0

    @property
    def has_closed_batch(self) -> bool:
        return self._closed is not None

    @property
    def has_unwritten(self) -> bool:
        return self.has_closed_batch or bool(self._open.facts)

    def exchange(self, *, durable: bool = False) -> Batch | None:
        """Read what is new and write one batch, which is returned with the events that it truly gave rise to."""
        with self.lock:
            if self._closed is None and self._open.facts:
                self._closed, self._open = self._open, Batch()
                self._closed.journals = [table.mark() for table in self.environment.state.tables()]
        mine = self._closed
        body = msgspec.msgpack.encode(mine.facts) if mine else b""
        for _ in range(_ATTEMPTS):
            self._catch_up()
            if mine is None or mine.seq:
                return mine
            if self._store.append(self._seq + 1, mine.id, time.time(), body, durable=durable):
                # Nothing came between, so the state that these facts made here is the ledger's own.
                self._seq = mine.seq = self._seq + 1
                self._head, self._closed = mine.id, None
                self._since_checkpoint += len(mine.facts)
                return mine
        raise StoreUnavailableError("other processes kept writing to the colony's ledger first")

    def checkpoint(self, after_facts: int = _FACTS_TO_A_CHECKPOINT) -> None:
        if self._since_checkpoint < after_facts:
            return
        with self.lock:
            self._rewind()
            saved = self.environment.state.checkpoint()
            self._refold()
        self._store.save_checkpoint("latest", self._seq, RULES_VERSION, msgspec.msgpack.encode(saved))
        self._since_checkpoint = 0

    def rebuild(self) -> tuple[int, bool]:
        """Fold every fact afresh and use the result. Returns their number, and whether it matched the state in use."""
        seq, state, count = self._fold_base(lambda row: row.seq <= self._seq)
        if seq != self._seq:
            raise StoreUnavailableError(_PRUNED)
        with self.lock:
            self._rewind()
            same = self.environment.state.checkpoint() == state.checkpoint()
            self.environment.state = state
            self._refold()
        self.checkpoint(0)
        return count, same

    def prune(self, facts_before: float, reports_before: float) -> None:
        """Fold some of the older facts into the base checkpoint and delete them, with older events and history."""
        seq, state, count = self._fold_base(lambda row: row.at < facts_before, _FACTS_TO_A_PRUNE)
        if count:
            self._store.prune(seq, RULES_VERSION, msgspec.msgpack.encode(state.checkpoint()), reports_before)

    def _hear(self, fact: Fact, events: list[Event]) -> None:
        if len(self._open.facts) >= MAX_UNWRITTEN:
            # The store has been away for long. The fact counts here until it is back, and is then forgotten.
            self.dropped += 1
            self._loaded = False
            return
        self._open.facts.append(fact)
        self._keep(self._open, events)

    def _keep(self, batch: Batch, events: list[Event]) -> None:
        reacts = self.environment.roster.settings.receptors
        batch.events += events if reacts else [event for event in events if event.kind != "rose"]

    def _catch_up(self) -> None:
        while True:
            fresh = None
            if not self._loaded or not self._follows(rows := self._store.read(self._seq)):
                seq, fresh = self._start("latest")
                rows = self._read_from(seq)
                self._seq, self._head, self._loaded = seq, rows[0].id if rows else None, True
            batches = [(seq, batch, _decoded(seq, body)) for seq, batch, _, body in rows if body is not None]
            if batches or fresh:
                self._settle(batches, fresh)
            if len(rows) < PAGE:
                return

    def _follows(self, rows: list[StoredBatch]) -> bool:
        """False if our last batch is gone: it was pruned, or the store went back to an earlier moment."""
        if not self._seq:
            return not rows or rows[0].seq == 1
        return bool(rows) and (rows[0].seq, rows[0].id) == (self._seq, self._head)

    def _settle(self, batches: list[tuple[int, str, list[Fact]]], fresh: State | None) -> None:
        with self.lock:
            self.heard += len(batches)
            self._rewind()
            state = self.environment.state = fresh or self.environment.state
            for self._seq, self._head, facts in batches:
                events = [event for fact in facts for event in fold(state, fact)]
                self._since_checkpoint += len(facts)
                if (mine := self._closed) and mine.id == self._head:
                    # It was written although the store's answer was lost.
                    mine.seq, mine.events, self._closed = self._seq, [], None
                    self._keep(mine, events)
            self._refold()

    def _rewind(self) -> None:
        state = self.environment.state
        journals = self._closed.journals if self._closed else None
        for position, table in enumerate(state.tables()):
            table.rewind(journals[position] if journals else {})
        for batch in filter(None, (self._closed, self._open)):
            touched = {getattr(fact, "agent", None) for fact in batch.facts}
            if None in touched:
                state.standings.clear()
            for agent in filter(None, touched.union(event.agent for event in batch.events)):
                state.standings.pop(agent, None)

    def _refold(self) -> None:
        state = self.environment.state
        for table in state.tables():
            table.mark()
        for batch in filter(None, (self._closed, self._open)):
            batch.events = []
            for fact in batch.facts:
                self._keep(batch, fold(state, fact))
            if batch is self._closed:
                batch.journals = [table.mark() for table in state.tables()]

    def _start(self, name: CheckpointName) -> tuple[int, State]:
        """The state of a checkpoint. The base stands in for a latest one that is older, damaged or of other rules."""
        base = self._store.checkpoint("base")
        latest = self._store.checkpoint("latest") if name == "latest" else None
        if latest and latest.rules == RULES_VERSION and not (base and base.seq > latest.seq):
            try:
                return latest.seq, State(msgspec.msgpack.decode(latest.body, type=Checkpoint))
            except msgspec.DecodeError:
                log.warning("the colony's latest checkpoint is damaged, so its facts are folded again")
        try:
            return (base.seq, State(msgspec.msgpack.decode(base.body, type=Checkpoint))) if base else (0, State())
        except msgspec.DecodeError as error:
            raise StoreError(f"the colony's base checkpoint is damaged ({error}); restore it from a backup") from None

    def _fold_base(self, wanted: Callable[[StoredBatch], bool], most: float = inf) -> tuple[int, State, int]:
        """The base checkpoint with the batches after it, while they are wanted: their last number, state and facts."""
        (seq, state), count = self._start("base"), 0
        while rows := [(row, row.body) for row in self._read_from(seq) if row.body is not None]:
            for row, body in rows:
                if count >= most or not wanted(row):
                    return seq, state, count
                seq, facts = row.seq, _decoded(row.seq, body)
                count += len(facts)
                for fact in facts:
                    fold(state, fact)
        return seq, state, count

    def _read_from(self, seq: int) -> list[StoredBatch]:
        """The page after a checkpoint. Folding on across a gap would give a wrong state, and save it."""
        rows = self._store.read(seq)
        if rows and rows[0].seq > max(seq, 1):
            raise StoreUnavailableError(_PRUNED)
        return rows


def _decoded(seq: int, body: bytes) -> list[Fact]:
    try:
        return _FACTS.decode(body)
    except msgspec.DecodeError:
        log.warning("batch %d of the colony's facts is damaged, and is left out", seq)
        return []
