"""Adapters by name, made on first use and kept for each event loop, since a connection cannot cross loops."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, Protocol, TypeVar

from rootway.adapters.workers.failures import FailedError
from rootway.contracts.work import Probe


class Adapter(Protocol):
    async def probe(self) -> str: ...

    async def aclose(self) -> None: ...


A = TypeVar("A", bound=Adapter)


class Pool(Generic[A]):
    def __init__(self, names: Iterable[str], make: Callable[[str], Awaitable[A]]) -> None:
        self._names = dict.fromkeys(names)
        self._make = make
        self._loops: dict[asyncio.AbstractEventLoop, tuple[dict[str, A], asyncio.Task[None]]] = {}

    async def probe(self) -> tuple[Probe, ...]:
        """Tries each one, without giving it work."""
        return tuple(await asyncio.gather(*map(self._probe, self._names)))

    async def aclose(self) -> None:
        """Closes what the running loop has opened."""
        if held := self._loops.pop(asyncio.get_running_loop(), None):
            held[1].cancel()
            await asyncio.wait([held[1]])

    def close(self) -> None:
        """From any thread, asks every loop to close what it has opened."""
        while self._loops:
            loop, (_, keeper) = self._loops.popitem()
            if not loop.is_closed():
                loop.call_soon_threadsafe(keeper.cancel)

    async def _get(self, name: str) -> A:
        loop = asyncio.get_running_loop()
        if (held := self._loops.get(loop)) is None:
            fresh: dict[str, A] = {}
            held = self._loops[loop] = fresh, loop.create_task(self._keep(loop, fresh))
        adapters = held[0]
        if name in adapters:
            return adapters[name]
        if name not in self._names:
            raise FailedError("misconfigured", "no", f"the config has nothing called {name} that can be called")
        return adapters.setdefault(name, await self._make(name))

    async def _probe(self, name: str) -> Probe:
        try:
            return Probe(name, True, await (await self._get(name)).probe())
        except FailedError as error:
            return Probe(name, False, error.failure.detail)

    async def _keep(self, loop: asyncio.AbstractEventLoop, adapters: dict[str, A]) -> None:
        """`asyncio.run` cancels this on its way out, so no server's process outlives the loop."""
        try:
            await loop.create_future()
        finally:
            if (held := self._loops.get(loop)) and held[0] is adapters:
                self._loops.pop(loop, None)
            await asyncio.gather(*(adapter.aclose() for adapter in adapters.values()))
