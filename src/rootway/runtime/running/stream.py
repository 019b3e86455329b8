"""A run's answer, piece by piece."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Final

from rootway.contracts.chat import Emit
from rootway.contracts.errors import RootwayError
from rootway.contracts.execution import UNANSWERED, Result

_READ_AHEAD: Final = 64


class DeliveryError(RootwayError):
    """A stream's work failed, or its outcome is unknown. What came before is not a whole answer."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.text)
        self.result = result


class Stream:
    """Iterate once with `async for`, for the text; then read `result`. Leaving early cancels the work."""

    result: Result

    def __init__(self, run: Callable[[Emit], Awaitable[Result]]) -> None:
        self._run = run

    async def __aiter__(self) -> AsyncIterator[str]:
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        room = asyncio.Semaphore(_READ_AHEAD)

        async def emit(piece: str) -> None:
            await room.acquire()
            pieces.put_nowait(piece)

        work = asyncio.ensure_future(self._run(emit))
        work.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                room.release()
                yield piece
        finally:
            work.cancel()
            await asyncio.wait([work])
        self.result = work.result()
        if self.result.status in UNANSWERED:
            raise DeliveryError(self.result)
