"""Shares a long job with other processes. This one works too, so a short job starts none and waits for none."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from typing import TYPE_CHECKING, Final, Generic, TypeVar

from rootway.contracts.errors import InputError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Piece = TypeVar("Piece")
Done = TypeVar("Done")
Opener = Callable[[], AbstractContextManager[Callable[[Piece], Done]]]

MAX_WORKERS: Final = 64
_USUAL_WORKERS: Final = 4
"""Each process loads the models for itself, so more are started only on request."""
_WORTH_A_PROCESS: Final = 1.0
"""Seconds of work that repay the start of one."""
_UNHINDERED: Final = 0.7
"""With a smaller share of a core than this, the machine is busy, and another process would only add to that."""
_IN_HAND: Final = 3
_AHEAD: Final = 8

log = logging.getLogger("rootway")


def spread(
    work: Callable[[Piece], Done], elsewhere: Opener[Piece, Done] | None, pieces: Sequence[Piece], workers: int | None
) -> Iterator[Done]:
    """`work` on each piece, in order. `elsewhere` opens the same work in another process, and must be importable.

    Without a number of `workers`, the pace so far and the cores decide it. Whatever another process fails to do is done
    here, so an error is raised as it would be with one.
    """
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}")
    unclaimed, pace = deque(range(len(pieces))), _Pace()
    done: dict[int, Done] = {}
    others: list[_Other[Piece, Done]] = []
    with ExitStack() as stack:
        for place in range(len(pieces)):
            if elsewhere and (count := workers or pace.deserves(place, len(unclaimed))):
                with suppress(Exception):  # A limit, a daemon that may have no child, or a job that cannot be sent.
                    while len(others) < min(count, len(unclaimed)) - 1:
                        others.append(stack.enter_context(closing(_Other(elsewhere, pieces, eager=bool(workers)))))
                elsewhere = None
            horizon = place + _AHEAD * (len(others) + 1)
            while place not in done:
                for other in others:
                    other.exchange(done, unclaimed, horizon)
                if place in done:
                    break
                holder = next((other for other in others if place in other.in_hand), None)
                if holder and not (unclaimed and unclaimed[0] < horizon):
                    holder.receive(done, unclaimed)
                else:
                    own = unclaimed.popleft()
                    done[own] = work(pieces[own])
            yield done.pop(place)


class _Pace:
    def __init__(self) -> None:
        self._wall, self._cpu = time.monotonic(), time.thread_time()

    def deserves(self, finished: int, left: int) -> int:
        """How many processes the rest should have; 0 for no change yet. The first piece may have been slow."""
        wall, cpu = time.monotonic() - self._wall, time.thread_time() - self._cpu
        if finished < 2 or cpu < _UNHINDERED * wall or (extra := int(cpu / finished * left / _WORTH_A_PROCESS)) < 1:
            return 0
        from loky import cpu_count

        cores: int = cpu_count()
        return min(1 + extra, cores, _USUAL_WORKERS)


class _Other(Generic[Piece, Done]):
    """One more process. It is given no piece until it is ready, unless it is `eager`."""

    def __init__(self, opener: Opener[Piece, Done], pieces: Sequence[Piece], *, eager: bool) -> None:
        # Unlike the standard library's, these processes neither inherit our threads nor run the caller's script again.
        from loky.backend import get_context

        context = get_context("loky")
        self.in_hand: deque[int] = deque()
        self._takes_work = eager
        self._pipe, theirs = context.Pipe()
        with theirs:
            self._process = context.Process(target=_serve, args=(theirs, opener, pieces), daemon=True)
            self._process.start()

    def exchange(self, done: dict[int, Done], unclaimed: deque[int], horizon: int) -> None:
        while not self._pipe.closed and self._pipe.poll():
            self.receive(done, unclaimed)
        # The last piece is left for this process, which would otherwise only wait.
        while self._takes_work and len(self.in_hand) < min(_IN_HAND, len(unclaimed) - 1) and unclaimed[0] < horizon:
            self.in_hand.append(unclaimed.popleft())
            with suppress(OSError):  # It has ended, as the next `receive` finds.
                self._pipe.send(self.in_hand[-1])

    def receive(self, done: dict[int, Done], unclaimed: deque[int]) -> None:
        try:
            results = self._pipe.recv()
        except (EOFError, OSError):
            log.debug("a worker process has ended early, and its share is done here")
            left = sorted([*self.in_hand, *unclaimed])
            unclaimed.clear()
            unclaimed.extend(left)
            self.in_hand.clear()
            self._takes_work = False
            self._pipe.close()
        else:
            self._takes_work = True
            done.update((self.in_hand.popleft(), result) for result in results)

    def close(self) -> None:
        self._pipe.close()
        self._process.terminate()
        self._process.join()


def _serve(pipe: "Connection", opener: Opener[Piece, Done], pieces: Sequence[Piece]) -> None:
    """Ends without a word: the first process meets the same error for itself, and has given the same warnings."""
    logging.disable()
    with suppress(Exception, KeyboardInterrupt), opener() as work:
        pipe.send([])
        while True:
            pipe.send([work(pieces[pipe.recv()])])
