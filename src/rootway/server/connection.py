"""uvicorn's HTTP/1.1 connection, with the limits on slow clients that it lacks."""

import asyncio
from typing import Final

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES: Final = 128 << 10


class Connection(HttpToolsProtocol):
    """A client that stalls in its headers, in a refused body or in reading its reply is dropped."""

    _stall: asyncio.TimerHandle | None = None
    _unread: asyncio.TimerHandle | None = None
    _head_bytes = 0
    _in_head = True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._stall = self._drop_later()

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data) if self._in_head else 0
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response(f"The request's headers may have {MAX_HEAD_BYTES >> 10} KB at most.")
        if self._stall is None and (self.cycle is None or self.cycle.response_complete):
            self._stall = self._drop_later()

    def on_headers_complete(self) -> None:
        self._in_head, self._head_bytes = False, 0
        if self._stall:
            self._stall.cancel()
            self._stall = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._in_head = True
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unread = self._drop_later()

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._unread:
            self._unread.cancel()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        for timer in (self._stall, self._unread):
            if timer:
                timer.cancel()

    def _drop_later(self) -> asyncio.TimerHandle:
        return self.loop.call_later(self.app_state["server"].settings.client_timeout, self.transport.abort)
