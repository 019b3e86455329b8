"""Thread heads, written through to the store. While it is locked or full they wait here, and routing goes on."""

from typing import Final, NamedTuple

from msgspec.structs import replace

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.contracts.thread import Head, Snapshot
from rootway.runtime.modes import Modes
from rootway.store import threads, visits
from rootway.store.database import PATIENCE, Database

_PATIENCE: Final = 1.0
"""Seconds. Another writer may hold the lock through a slow sync."""
_MAX_WAITING: Final = 50_000

Provisional = tuple[bytes, Snapshot]
"""A chat's provisional mark, and the thread as its turn leaves it."""


class _Waiting(NamedTuple):
    head: Head
    place: Provisional | None


class Heads:
    def __init__(self, db: Database, modes: Modes) -> None:
        self._db = db
        self._modes = modes
        self._waiting: dict[str, _Waiting] = {}
        self.asked: dict[str, str] = {}
        """By thread, the decision whose reply asked something, until the store has that too."""

    @property
    def are_stored(self) -> bool:
        return not self._waiting

    def read(self, key: str) -> tuple[int, Snapshot]:
        waiting, asked = self._waiting.get(key), self.asked.get(key)
        epoch, snapshot = threads.read(self._db, key)
        if waiting and _supersedes(waiting.head, snapshot.head):
            snapshot = replace(snapshot, head=waiting.head, asked=False)
        return epoch, with_question(snapshot, asked)

    def write(self, key: str, head: Head, place: Provisional | None = None) -> None:
        try:
            self._write(key, head, place, PATIENCE if head.private and not self._waiting else self._patience())
        except StoreError as error:
            self._modes.fail("reduced-context", f"threads are remembered by this process alone: {error}")
            if key in self._waiting or len(self._waiting) < _MAX_WAITING:
                self._waiting[key] = _Waiting(head, place)
            # Another node could take the follow-up, and would send it out without knowing that it is private.
            if head.private and not self._db.backend.embedded:
                raise StoreUnavailableError(f"a private turn cannot go on until it is stored: {error}") from None
        else:
            self._modes.succeed("reduced-context")

    def make_private(self, key: str) -> None:
        if not (head := self.read(key)[1].head).private:
            self.write(key, replace(head, private=True))

    def mark_asked(self, key: str, decision: str) -> None:
        """Never waits for a server: it gets this with the next batch, long before anyone has read the question."""
        if self._db.backend.embedded and key not in self._waiting:
            try:
                return threads.mark_asked(self._db, key, decision, self._patience())
            except StoreError as error:
                self._modes.fail("reduced-context", str(error))
        if decision > self.asked.get(key, "") and len(self.asked) < _MAX_WAITING:
            self.asked[key] = decision
        return None

    def catch_up(self) -> None:
        asked = self.asked.copy()
        for key, waiting in self._waiting.copy().items():
            if _supersedes(waiting.head, threads.read(self._db, key)[1].head):
                self._write(key, *waiting, 0)
            if self._waiting.get(key) is waiting:
                self._waiting.pop(key, None)
            self._modes.succeed("reduced-context")
        if asked and not self._db.backend.embedded:
            visits.mark_asked(self._db, asked)
        for key, decision in asked.items():
            if self._db.backend.embedded:
                threads.mark_asked(self._db, key, decision, 0)
            if self.asked.get(key) == decision:
                self.asked.pop(key, None)

    def _write(self, key: str, head: Head, place: Provisional | None, patience: float) -> None:
        if place:
            visits.write_head(self._db, key, *place)
        else:
            threads.write_head(self._db, key, head, patience)

    def _patience(self) -> float:
        """Once the store has failed, no turn waits for it again until it has recovered."""
        return 0 if self._waiting else _PATIENCE


def with_question(snapshot: Snapshot, asked: str | None) -> Snapshot:
    return replace(snapshot, asked=True) if asked and asked == snapshot.head.latest else snapshot


def _supersedes(head: Head, other: Head) -> bool:
    """A head that was made private has no new decision."""
    return (head.latest or "", head.private) > (other.latest or "", other.private)
