"""Adapters by name, made on first use."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic, Protocol, TypeVar

from rootway.adapters.failures import FailedError
from rootway.adapters.per_loop import PerLoop
from rootway.contracts.work import Probe


class Adapter(Protocol):
    async def probe(self) -> str: ...

    async def aclose(self) -> None: ...


A = TypeVar("A", bound=Adapter)


class Pool(Generic[A]):
    def __init__(self, names: Iterable[str], make: Callable[[str], Awaitable[A]]) -> None:
        self._names = dict.fromkeys(names)
        self._make = make
        self._adapters: PerLoop[dict[str, A]] = PerLoop(dict, _close_all)
        self.aclose, self.close = self._adapters.aclose, self._adapters.close

    async def probe(self) -> tuple[Probe, ...]:
        """Tries each one, without giving it work."""
        return tuple(await asyncio.gather(*map(self._probe, self._names)))

    async def _get(self, name: str) -> A:
        adapters = self._adapters.get()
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


async def _close_all(adapters: dict[str, A]) -> None:
    await asyncio.gather(*(adapter.aclose() for adapter in adapters.values()))
