"""One of something for each event loop that uses it, since a connection cannot cross loops."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Final, Generic, NamedTuple, TypeVar

T = TypeVar("T")

_KEEPERS: Final[dict[asyncio.Task[None], asyncio.Event]] = {}
"""Each task that keeps something, on any loop, with the event that tells it to let go."""


class _Held(NamedTuple, Generic[T]):
    value: T
    keeper: asyncio.Task[None]
    done: asyncio.Event


class PerLoop(Generic[T]):
    def __init__(self, make: Callable[[], T], release: Callable[[T], Awaitable[object]]) -> None:
        self._make, self._release = make, release
        self._held: dict[asyncio.AbstractEventLoop, _Held[T]] = {}

    def get(self) -> T:
        loop = asyncio.get_running_loop()
        if (held := self._held.get(loop)) is None:
            made, done = self._make(), asyncio.Event()
            keeper = loop.create_task(self._keep(loop, made, done))
            _KEEPERS[keeper] = done
            keeper.add_done_callback(_KEEPERS.pop)
            held = self._held[loop] = _Held(made, keeper, done)
        return held.value

    async def aclose(self) -> None:
        """Release the running loop's."""
        if held := self._held.pop(asyncio.get_running_loop(), None):
            held.done.set()
            await asyncio.wait([held.keeper])

    def close(self) -> None:
        """From any thread, ask every loop to release its own."""
        for loop in list(self._held):
            if (held := self._held.pop(loop, None)) and not loop.is_closed():
                loop.call_soon_threadsafe(held.done.set)

    async def _keep(self, loop: asyncio.AbstractEventLoop, made: T, done: asyncio.Event) -> None:
        """`asyncio.run` cancels this on its way out, so that nothing outlives a caller's loop either."""
        try:
            await done.wait()
        finally:
            if (held := self._held.get(loop)) and held.value is made:
                self._held.pop(loop, None)
            await self._release(made)


async def release_all() -> None:
    """Release all that the running loop keeps, and wait for what is being released already.

    A loop that ends without this cancels a release half way, which can leave a server's process running.
    """
    loop = asyncio.get_running_loop()
    while keepers := {keeper: done for keeper, done in _KEEPERS.copy().items() if keeper.get_loop() is loop}:
        for done in keepers.values():
            done.set()
        await asyncio.wait(keepers)
