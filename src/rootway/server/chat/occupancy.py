"""Which threads this process's requests are using. Safe to share between threads."""

import threading
import time
from collections import deque
from itertools import takewhile
from typing import Final
from weakref import WeakValueDictionary

_REMEMBERED: Final = 4096


class Stay:
    """A request's hold on a thread. It also ends when it is dropped, as after a cancellation."""


class Occupancy:
    def __init__(self) -> None:
        self._stays: WeakValueDictionary[str, Stay] = WeakValueDictionary()
        self._left: deque[tuple[str, float]] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    def enter(self, key: str, read_at: float) -> Stay | None:
        """None if another request has used the thread since `read_at`, so that what was read may no longer hold."""
        with self._lock:
            lately = takewhile(lambda left: left[1] > read_at, reversed(self._left))
            if key in self._stays or any(left == key for left, _ in lately):
                return None
            self._stays[key] = stay = Stay()
            return stay

    def leave(self, key: str) -> None:
        with self._lock:
            self._stays.pop(key, None)
            self._left.append((key, time.perf_counter()))
