"""The only difference between a sync and an async caller: how each waits. The code that waits is written once."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Protocol, TypeVar

from rootway.store.database import Database

T = TypeVar("T")


class Waiter(Protocol):
    blocks: bool

    def store(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]: ...

    def compute(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]: ...

    def encode(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        """For a run of the encoder, which is brief and waits for nothing."""


class Inline:
    """Does everything on the caller's thread, so a coroutine that waits only through it never suspends."""

    blocks = True

    async def store(self, work: Callable[..., T], *arguments: Any) -> T:
        return work(*arguments)

    compute = encode = store


class OnLoop:
    """Keeps whatever could stall the event loop off it."""

    blocks = False

    def __init__(self, db: Database) -> None:
        self._db = db

    def store(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return self._db.soon(work, *arguments)

    def compute(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(None, work, *arguments)

    def encode(self, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(_encoding_threads(os.getpid()), work, *arguments)


@cache
def _encoding_threads(pid: int) -> ThreadPoolExecutor:
    """More runs at once than spare cores only evict each other's weights. A forked child needs threads of its own."""
    return ThreadPoolExecutor(min(max((os.cpu_count() or 1) - 1, 1), 4), "rootway-encoder")


INLINE = Inline()


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that waits only through `INLINE`."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    coroutine.close()
    raise RuntimeError("a synchronous call tried to wait on an event loop")
