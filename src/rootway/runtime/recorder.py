"""The flight recorder: bounded queues on the path, batches off it. It fails open, and counts what it drops."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Final, TypeVar

import msgspec

from rootway.contracts.errors import StoreError
from rootway.contracts.record import Outcome, Record
from rootway.engine.state import EffectiveState
from rootway.runtime.modes import Modes
from rootway.store import content, ledger
from rootway.store.content import Item
from rootway.store.database import Runner
from rootway.store.store import Store

T = TypeVar("T")

MAX_QUEUED: Final = 50_000
MAX_QUEUED_TEXT_BYTES: Final = 64 << 20
_BATCH: Final = 1024

_encode = msgspec.json.Encoder().encode


class Recorder:
    def __init__(self, store: Store, modes: Modes) -> None:
        self.dropped = 0
        self._store = store
        self._modes = modes
        self._states: deque[EffectiveState] = deque()
        self._records: deque[Record] = deque()
        self._outcomes: deque[Outcome] = deque()
        self._texts: deque[Item] = deque()
        self._text_bytes = 0
        self.recent: deque[str] = deque(maxlen=_BATCH)
        """The decisions that this process made last. No other has anything to add to them."""
        self.writing = threading.Lock()
        self.write_texts: Callable[[Runner, Sequence[Item]], None] = content.append

    def add_state(self, state: EffectiveState) -> None:
        self._states.append(state)

    def add(self, record: Record) -> None:
        self.recent.append(record.decision.id)
        if len(self._records) < MAX_QUEUED:
            self._records.append(record)
        else:
            self._drop()

    def add_text(self, item: Item) -> None:
        if len(self._texts) < MAX_QUEUED and self._text_bytes < MAX_QUEUED_TEXT_BYTES:
            self._text_bytes += len(item.body)
            self._texts.append(item)
        else:
            self._drop()

    def attach(self, decision: str, kind: str, outcome: object) -> None:
        """Attach a later fact, which holds no user's text, to a decision."""
        if len(self._outcomes) < MAX_QUEUED:
            self._outcomes.append(Outcome(decision, kind, time.time(), _encode(outcome)))
        else:
            self._drop()

    @property
    def queued(self) -> int:
        return len(self._records) + len(self._outcomes) + len(self._texts)

    def unwritten_records(self) -> deque[Record]:
        """Take this copy before reading the store, and nothing falls between the two."""
        return self._records.copy()

    def unwritten_texts(self) -> deque[Item]:
        return self._texts.copy()

    def flush(self) -> bool:
        """Write what is queued. On failure it stays queued, and the mode says so."""
        facts, texts = self._store.facts, self._store.texts
        with self.writing:
            try:
                self._drain(self._states, facts, _put_states)
                self._drain(self._records, facts, ledger.append)
                self._drain(self._outcomes, facts, ledger.attach)
                self._drain(self._texts, texts, self.write_texts)
            except StoreError as error:
                self._modes.fail("telemetry-reduced", str(error))
                return False
            self._text_bytes = sum(len(item.body) for item in self._texts.copy())
        return True

    def write_now(self, transaction: Runner, record: Record) -> None:
        """Put a record, and the state that it refers to, into a durable transaction."""
        _put_states(transaction, list(self._states.copy()))
        ledger.append(transaction, [record])

    def _drain(self, queue: deque[T], db: Runner, write: Callable[[Runner, Sequence[T]], None]) -> None:
        waiting = queue.copy()
        while batch := list(islice(waiting, _BATCH)):
            write(db, batch)
            for _ in batch:
                queue.popleft()
                waiting.popleft()
            self._modes.succeed("telemetry-reduced")

    def _drop(self) -> None:
        self.dropped += 1
        self._modes.fail("telemetry-reduced", f"the recorder's queue is full; {self.dropped} entries were dropped")


def _put_states(db: Runner, states: Sequence[EffectiveState]) -> None:
    for state in states:
        ledger.put_state(db, state.id, state.document)
