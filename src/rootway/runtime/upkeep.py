"""The one background thread, and the periodic jobs that it runs."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Final

from msgspec import Struct

from rootway.contracts.errors import StoreError

TICK: Final = 0.05

log = logging.getLogger("rootway")


class _Job(Struct):
    work: Callable[[], object]
    seconds: float
    due: float


class Upkeep:
    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self.start()

    def start(self) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rootway-upkeep", daemon=True)
        self._thread.start()

    def every(self, seconds: float, work: Callable[[], object], *, first_after: float = 0.0) -> None:
        """`work` must be brief, because the recorder's batches wait behind it."""
        self._jobs.append(_Job(work, seconds, time.monotonic() + first_after))

    def stop(self) -> None:
        self._stopping.set()
        if self._thread is not threading.current_thread():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopping.wait(TICK):
            for job in self._jobs:
                if job.due <= time.monotonic() and not self._stopping.is_set():
                    self._attempt(job)

    def _attempt(self, job: _Job) -> None:
        job.due = time.monotonic() + job.seconds
        try:
            job.work()
        except StoreError as error:
            # The recorder reports a failing store; the job has its next round.
            log.debug("a background job waits for the store: %s", error)
        except Exception:
            log.exception("a background job failed")
