"""Asks the router that did not decide, off the path. It is the first work to be shed, and counts what it sheds."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Final

from msgspec import Struct

from rootway.contracts.errors import StoreError
from rootway.contracts.record import Record
from rootway.migration.comparison import Comparison, compare
from rootway.migration.legacy import LegacyRouter, Reply
from rootway.migration.shadow import Scene, predict

MAX_QUEUED: Final = 10_000
MAX_QUEUED_CHARACTERS: Final = 16 << 20
_BATCH_SECONDS: Final = 0.1
_GRACE: Final = 10.0

log = logging.getLogger("rootway")


class Sighting(Struct, frozen=True, gc=False):
    """`reply` is set when the legacy router decided."""

    scene: Scene
    record: Record
    legacy: LegacyRouter
    reply: Reply | None


def compare_sighting(sighting: Sighting) -> Comparison:
    scene, record, reply = sighting.scene, sighting.record, sighting.reply
    decision, state = record.decision, scene.live.effective
    if reply is None:
        reply = sighting.legacy.ask(scene.turn.text, scene.live.config)
        theirs, seconds = predict(scene, reply.evidence()), (reply.seconds, record.micros / 1e6)
        return compare(decision.id, record.fingerprint, "rootway", theirs, decision, seconds, state)
    began = time.perf_counter()
    ours = predict(scene)
    seconds = reply.seconds, time.perf_counter() - began
    return compare(decision.id, record.fingerprint, "legacy", decision, ours, seconds, state)


class Observer:
    _pid: int
    _added: int
    _finished: int
    _working: bool
    _changed: threading.Condition

    def __init__(self, keep: Callable[[list[Comparison]], None]) -> None:
        self.paused = False
        self.shed = 0
        """The turns that this process has left uncompared."""
        self._keep = keep
        self._start_afresh()

    def add(self, sighting: Sighting, pressed: bool) -> None:
        if self._pid != os.getpid():
            self._start_afresh()
        size = len(sighting.scene.turn.text)
        with self._changed:
            full = len(self._queue) >= MAX_QUEUED or self._characters + size > MAX_QUEUED_CHARACTERS
            if pressed or self.paused or full:
                self.shed += 1
                return
            self._queue.append(sighting)
            self._characters += size
            self._added += 1
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="rootway-shadow", daemon=True).start()

    def drain(self) -> None:
        """Wait, for some seconds at most, until the turns so far have been compared. Later ones do not prolong it."""
        if self._pid == os.getpid():
            with self._changed:
                awaited = self._added
                self._changed.wait_for(lambda: self._finished >= awaited, _GRACE)

    def close(self) -> None:
        self.drain()
        self.paused = True
        self.drain()

    def _start_afresh(self) -> None:
        self._queue: deque[Sighting] = deque()
        self._characters, self._working, self._pid = 0, False, os.getpid()
        self._added = self._finished = 0
        self._changed = threading.Condition()

    def _work(self) -> None:
        while self._has_work():
            time.sleep(_BATCH_SECONDS / 2)  # The turn's own reply goes out first, and later turns share one write.
            due, taken, found = time.monotonic() + _BATCH_SECONDS, 0, []
            try:
                while time.monotonic() < due and (sighting := self._take()):
                    taken += 1
                    found.append(compare_sighting(sighting))
                if found:
                    self._keep(found)
            except Exception as error:
                self.shed += taken
                log.warning("shadow lost %d turns: %s", taken, error if isinstance(error, StoreError) else type(error))

    def _has_work(self) -> bool:
        with self._changed:
            self._working, self._finished = bool(self._queue), self._added - len(self._queue)
            self._changed.notify_all()
            return self._working

    def _take(self) -> Sighting | None:
        with self._changed:
            if self.paused:
                self.shed += len(self._queue)
                self._queue.clear()
                self._characters = 0
            if not self._queue:
                return None
            self._characters -= len(self._queue[0].scene.turn.text)
            return self._queue.popleft()
