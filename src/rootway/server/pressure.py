"""Under pressure, work is shed in a fixed order. Governance is never among it."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Final, Literal

Work = Literal["shadow", "replay", "learning", "telemetry", "enrichment", "reasoning", "routing"]

ORDER: Final[tuple[tuple[Work, float, float], ...]] = (
    ("shadow", 0.05, 0.4),
    ("replay", 0.1, 0.5),
    ("learning", 0.2, 0.6),
    ("telemetry", 0.4, 0.7),
    ("enrichment", 0.7, 0.8),
    ("reasoning", 1.0, 0.9),
    ("routing", 4.0, 1.0),
)
"""What goes, and from when: the event loop's delay in seconds, or the share of `max_requests` in progress."""

_TICK: Final = 0.1
_MEMORY: Final = 0.75
"""How much of the measured delay carries over a tick, so that one pause sheds little."""

log = logging.getLogger("rootway")


class Pressure:
    clock = staticmethod(time.monotonic)

    def __init__(self) -> None:
        self.shed: tuple[Work, ...] = ()
        self.delay = 0.0
        self._listeners: list[tuple[Work, Callable[[bool], None]]] = []

    @property
    def overloaded(self) -> bool:
        return self.delay >= ORDER[-1][1]

    def on(self, work: Work, listener: Callable[[bool], None]) -> None:
        """`listener` is told True when this work is to pause, and False when it may go on. It must not block."""
        self._listeners.append((work, listener))

    def update(self, occupancy: float) -> None:
        shed = tuple(work for work, delay, share in ORDER if self.delay >= delay or occupancy >= share)
        if shed != self.shed:
            before, self.shed = self.shed, shed
            log.info("shedding %s", ", ".join(shed) or "nothing")
            for work, listener in self._listeners:
                if (work in shed) != (work in before):
                    listener(work in shed)

    async def watch(self, occupancy: Callable[[], float]) -> None:
        while True:
            due = self.clock() + _TICK
            await asyncio.sleep(_TICK)
            self.delay = self.delay * _MEMORY + max(0.0, self.clock() - due) * (1 - _MEMORY)
            self.update(occupancy())
