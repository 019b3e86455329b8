"""One of something for each event loop that uses it, since a connection cannot cross loops."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class PerLoop(Generic[T]):
    def __init__(self, make: Callable[[], T], release: Callable[[T], Awaitable[object]]) -> None:
        self._make, self._release = make, release
        self._held: dict[asyncio.AbstractEventLoop, tuple[T, asyncio.Task[None]]] = {}

    def get(self) -> T:
        loop = asyncio.get_running_loop()
        if (held := self._held.get(loop)) is None:
            made = self._make()
            held = self._held[loop] = made, loop.create_task(self._keep(loop, made))
        return held[0]

    async def aclose(self) -> None:
        """Release the running loop's."""
        if held := self._held.pop(asyncio.get_running_loop(), None):
            await asyncio.sleep(0)  # A keeper that is cancelled before it has started would release nothing.
            held[1].cancel()
            await asyncio.wait([held[1]])

    def close(self) -> None:
        """From any thread, ask every loop to release its own."""
        for loop in list(self._held):
            if (held := self._held.pop(loop, None)) and not loop.is_closed():
                loop.call_soon_threadsafe(held[1].cancel)

    async def _keep(self, loop: asyncio.AbstractEventLoop, made: T) -> None:
        """Wait to be cancelled, as `asyncio.run` does on its way out, so that nothing outlives its loop."""
        try:
            await loop.create_future()
        finally:
            if (held := self._held.get(loop)) and held[0] is made:
                self._held.pop(loop, None)
            await self._release(made)
