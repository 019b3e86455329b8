"""Bounds the callers of a database server, and turns them away at once while it is silent."""

import threading
import time
from typing import Final

from rootway.contracts.errors import StoreUnavailableError
from rootway.store.backends import SilentError

CONNECTIONS: Final = 10
"""For each process."""
_QUEUE_SECONDS: Final = 10.0
_REST_SECONDS: Final = 1.0


class Admission:
    """After a silence, one caller at a time finds out whether the server is back. So threads never pile up on it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._changed = threading.Condition()
        self._inside: dict[int, int] = {}
        self._silence: str | None = None
        self._next_trial = 0.0

    def enter(self) -> None:
        """A thread that is inside already never queues, or all could wait for each other."""
        thread = threading.get_ident()
        with self._changed:
            if thread not in self._inside and not self._changed.wait_for(self._need_not_wait, _QUEUE_SECONDS):
                raise StoreUnavailableError(f"the store {self._name} is unavailable: all connections to it stay busy")
            if self._silence and (self._inside or time.monotonic() < self._next_trial):
                raise SilentError(self._silence)
            self._inside[thread] = self._inside.get(thread, 0) + 1

    def leave(self, thread: int) -> None:
        with self._changed:
            self._inside[thread] -= 1
            if not self._inside[thread]:
                del self._inside[thread]
                self._changed.notify()

    def fell_silent(self, error: SilentError) -> None:
        with self._changed:
            self._silence, self._next_trial = str(error), time.monotonic() + _REST_SECONDS
            self._changed.notify_all()

    def answered(self) -> None:
        self._silence = None

    def _need_not_wait(self) -> bool:
        return self._silence is not None or len(self._inside) < CONNECTIONS
