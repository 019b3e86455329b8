"""Thread heads, written through to the store. While it is locked or full they wait here, and routing goes on."""

from typing import Final

from msgspec.structs import replace

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.contracts.thread import Head, Snapshot
from rootway.runtime.modes import Modes
from rootway.store import threads
from rootway.store.database import Database

_PATIENCE: Final = 0.25
_MAX_WAITING: Final = 50_000


class Heads:
    def __init__(self, db: Database, modes: Modes) -> None:
        self._db = db
        self._modes = modes
        self._waiting: dict[str, tuple[Head, bool]] = {}

    def read(self, key: str) -> tuple[int, Snapshot]:
        waiting = self._waiting.get(key)
        epoch, snapshot = threads.read(self._db, key)
        if waiting and _is_newer(waiting[0], snapshot.head):
            snapshot = replace(snapshot, head=waiting[0], asked=waiting[1])
        return epoch, snapshot

    def write(self, key: str, head: Head) -> None:
        try:
            # Once the store has failed, no turn waits for it again until it has recovered.
            threads.write_head(self._db, key, head, False, 0 if self._waiting else _PATIENCE)
        except StoreError as error:
            self._modes.fail("reduced-context", f"threads are remembered by this process alone: {error}")
            if key in self._waiting or len(self._waiting) < _MAX_WAITING:
                self._waiting[key] = (head, False)
            # Another node could take the follow-up, and would send it out without knowing that it is private.
            if head.private and not self._db.backend.embedded:
                raise StoreUnavailableError(f"a private turn cannot go on until it is stored: {error}") from None
        else:
            self._modes.succeed("reduced-context")

    def mark_asked(self, key: str, decision: str) -> None:
        if (waiting := self._waiting.get(key)) and waiting[0].latest == decision:
            self._waiting[key] = (waiting[0], True)
            return
        try:
            threads.mark_asked(self._db, key, decision, 0 if self._waiting else _PATIENCE)
        except StoreError as error:
            self._modes.fail("reduced-context", str(error))

    def catch_up(self) -> None:
        for key, waiting in list(self._waiting.items()):
            if _is_newer(waiting[0], threads.read(self._db, key)[1].head):
                threads.write_head(self._db, key, *waiting, 0)
            if self._waiting.get(key) is waiting:
                del self._waiting[key]
            self._modes.succeed("reduced-context")


def _is_newer(head: Head, other: Head) -> bool:
    return (head.latest or "") > (other.latest or "")
