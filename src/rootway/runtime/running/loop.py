"""The private event loop that owns the network sessions of synchronous callers and of background work."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from typing import Any, Final, NamedTuple, TypeVar

from rootway.adapters.per_loop import release_all
from rootway.contracts.errors import InputError

T = TypeVar("T")

_GRACE: Final = 5.0


class _Started(NamedTuple):
    pid: int
    thread: threading.Thread
    loop: asyncio.AbstractEventLoop
    stop: asyncio.Event


class PrivateLoop:
    """Starts on first use, and again in a forked child."""

    def __init__(self) -> None:
        self._started: _Started | None = None
        self._running: set[Future[Any]] = set()
        self._lock = threading.Lock()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._started is None or self._started.pid != os.getpid():
                self._start()
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._started and threading.current_thread() is self._started.thread:
            work.close()
            raise InputError("an async agent or tool must call the router's async methods, such as arun")
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()  # After an interrupt, this cancels the upstream call.

    def close(self) -> None:
        """Gives running work a few seconds to finish."""
        with self._lock:
            started, self._started = self._started, None
        if started and started.pid == os.getpid():
            _, thread, loop, stop = started
            own_thread = thread is threading.current_thread()
            wait(self._running.copy(), 0 if own_thread else _GRACE)
            loop.call_soon_threadsafe(stop.set)
            if not own_thread:
                thread.join(_GRACE)

    def _start(self) -> None:
        self._loop = loop = asyncio.new_event_loop()
        stop = asyncio.Event()

        def serve() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(stop.wait())
                for future in self._running.copy():
                    future.cancel()
                runner.run(release_all())

        thread = threading.Thread(target=serve, name="rootway-network", daemon=True)
        thread.start()
        self._started = _Started(os.getpid(), thread, loop, stop)
