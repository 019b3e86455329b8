"""What becomes of a turn whose client has left."""

import asyncio
from typing import Final

from starlette.requests import ClientDisconnect

from rootway.server.call import Call
from rootway.shaping.shape import may_act

_WATCH_AFTER: Final = 0.1
"""Seconds. Most of the cost of watching is starting to, and a quick turn ends before that."""


class WhileClientWaits:
    """Cancels the block when the client leaves, if its work has no effects.

    Other work is left to finish: cut short, its outcome would be unknown, and a retry could not get its result.
    """

    def __init__(self, call: Call, *, harmless: bool = False) -> None:
        self._call, self._harmless = call, harmless
        self._watcher: asyncio.Task[None] | None = None
        self._cancelled = False

    def __enter__(self) -> None:
        self._task = asyncio.current_task()
        self._timer = asyncio.get_running_loop().call_later(_WATCH_AFTER, self._start)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._timer.cancel()
        if self._watcher:
            self._watcher.cancel()
        if self._cancelled and kind is asyncio.CancelledError and self._task:
            self._task.uncancel()
            raise ClientDisconnect from None

    def _start(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while (await self._call.receive())["type"] != "http.disconnect":
            pass
        while not (self._harmless or self._has_no_effects()):
            await asyncio.sleep(_WATCH_AFTER)
        self._cancelled = self._task is not None and self._task.cancel()

    def _has_no_effects(self) -> bool:
        decision, config = self._call.decision, self._call.runtime.live.config
        if decision is None or decision.disposition not in ("routed", "no_match"):
            return False
        duty = config.missions.get(decision.mission) if decision.mission else config.general
        return duty is not None and not may_act(duty, config)
