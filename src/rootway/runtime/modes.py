"""Named degradation modes. One failure enters a mode; only sustained health leaves it."""

import logging
import threading
import time
from typing import Final

from msgspec import Struct

from rootway.contracts.decision import Mode

RECOVERY_SUCCESSES: Final = 3
RECOVERY_SECONDS: Final = 5.0

log = logging.getLogger("rootway")


class Degradation(Struct):
    mode: Mode
    cause: str
    since: float
    failed_at: float
    successes: int = 0


class Modes:
    """A mode is on while any `part` is failing for it."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self.active: tuple[Mode, ...] = ()
        self._failing: dict[tuple[Mode, str], Degradation] = {}
        self._lock = threading.Lock()

    def fail(self, mode: Mode, cause: str, part: str = "") -> None:
        """`cause` is logged and shown, so it holds no user's text."""
        now = time.time()
        with self._lock:
            before = self._failing.get((mode, part))
            self._failing[mode, part] = Degradation(mode, cause, before.since if before else now, now)
            self._publish()
        if before is None and not self._quiet:
            log.warning("rootway is in mode %s: %s", mode, cause)

    def succeed(self, mode: Mode, part: str = "") -> None:
        if self.active and (degradation := self._failing.get((mode, part))):
            degradation.successes += 1
            healthy_for = time.time() - degradation.failed_at
            if degradation.successes >= RECOVERY_SUCCESSES and healthy_for >= RECOVERY_SECONDS:
                self.clear(mode, part)

    def clear(self, mode: Mode, part: str = "") -> None:
        """For a part that has proved its health by other means."""
        with self._lock:
            ended = self._failing.pop((mode, part), None)
            self._publish()
        if ended and mode not in self.active and not self._quiet:
            log.info("rootway has left mode %s", mode)

    def details(self) -> list[Degradation]:
        with self._lock:
            return list(self._failing.values())

    def _publish(self) -> None:
        self.active = tuple(sorted({mode for mode, _ in self._failing}))
