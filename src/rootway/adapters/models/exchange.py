"""One request and its response on the wire, under our own deadlines."""

import asyncio
from typing import Final

import aiohttp

from rootway.adapters.http import Http, ReplyTooLargeError, read_bounded
from rootway.adapters.models.draft import Draft
from rootway.adapters.models.faults import read_error_body
from rootway.adapters.models.sse import EventParser
from rootway.adapters.models.wires import Wire
from rootway.contracts.chat import Emit
from rootway.contracts.failures import ModelFailure
from rootway.contracts.providers import Provider

MAX_ERROR_BYTES: Final = 64 << 10
MAX_BODY_BYTES: Final = 32 << 20
MAX_STREAM_BYTES: Final = 128 << 20
# After the finish reason comes the usage, and then the end of the body, which lets the connection be used again.
USAGE_SECONDS: Final = 2.0
CLOSING_SECONDS: Final = 0.05


class HttpExchange:
    """Fills a draft. Text goes to `emit` from the first piece that is not blank."""

    def __init__(self, wire: Wire, host: Provider, draft: Draft, emit: Emit | None) -> None:
        self.streamed = False
        self._wire, self._host, self._draft, self._emit = wire, host, draft, emit
        self._loop = asyncio.get_running_loop()
        self._timeout = asyncio.timeout(None)
        self._timer: asyncio.TimerHandle | None = None
        self._last_moment = self._loop.time() + host.total_timeout
        self._deadline = self._last_moment
        self._emitting = False
        self._seen = 0

    async def run(self, http: Http, url: str, body: bytes, headers: dict[str, str], stream: bool) -> None:
        host = self._host
        try:
            async with self._timeout:
                self._allow((stream and host.first_token_timeout) or host.timeout)
                async with await http.post(url, body, headers) as response:
                    await self._receive(response, stream)
        except (aiohttp.ClientError, OSError, ValueError, RecursionError, ReplyTooLargeError) as error:
            if self._emitting and not self._timeout.expired():
                raise  # The caller's own.
            if self._draft.ending is None:
                self._draft.failure = self._draft.failure or self._failure(error)
        finally:
            if self._timer:
                self._timer.cancel()

    async def _receive(self, response: aiohttp.ClientResponse, stream: bool) -> None:
        draft = self._draft
        if response.status >= 300:
            # The status and the headers are the verdict if the body never comes.
            draft.failure = read_error_body(response.status, response.headers, b"")
            self._allow(USAGE_SECONDS)
            body = await read_bounded(response, MAX_ERROR_BYTES)
            draft.failure = read_error_body(response.status, response.headers, body)
        elif stream and "json" not in response.headers.get("Content-Type", ""):
            await self._read_stream(response.content)
        elif (body := await read_bounded(response, MAX_BODY_BYTES)).lstrip().startswith(b"["):
            draft.failure = read_error_body(None, response.headers, body)
        elif body.strip():
            self._wire.read_reply(body, draft)
        else:
            draft.failure = ModelFailure("empty_output", "no body")

    async def _read_stream(self, content: aiohttp.StreamReader) -> None:
        draft, read_event, parser = self._draft, self._wire.read_event, EventParser()
        size = 0
        while piece := await content.readany():
            size += len(piece)
            if size > MAX_STREAM_BYTES:
                raise ReplyTooLargeError(MAX_STREAM_BYTES)
            tokens, ending, closed = draft.tokens, draft.ending, draft.closed
            for data in parser.feed(piece):
                if data and not draft.closed:
                    read_event(data, draft)
                    if draft.failure or draft.refused:
                        return
            if self._emit is not None and (text := self._fresh_text()):
                # A slow reader is not the provider's silence.
                self._deadline, self._emitting = self._last_moment, True
                await self._emit(text)
                self._emitting = False
            if draft.closed != closed:
                self._allow(CLOSING_SECONDS)
            elif draft.tokens != tokens or draft.ending != ending:
                self._allow(self._host.timeout if draft.ending is None else USAGE_SECONDS)

    def unsent(self) -> str:
        """The text that has not gone to `emit`."""
        return "".join(self._draft.text[self._seen if self.streamed else 0 :])

    def _fresh_text(self) -> str:
        """All that one read brought, as one piece. What comes with the ending waits until the reply is judged."""
        pieces = self._draft.text
        if self._draft.ending is not None or self._draft.closed:
            return ""
        text = "".join(pieces[self._seen :])
        self._seen = len(pieces)
        if self.streamed:
            return text
        self.streamed = bool(text.strip())
        return "".join(pieces) if self.streamed else ""

    def _allow(self, seconds: float) -> None:
        """Move the deadline. A later one leaves the timer alone, since setting it for every chunk is costly."""
        self._deadline = min(self._loop.time() + seconds, self._last_moment)
        if self._timer is None or self._deadline < self._timer.when():
            self._set_timer()

    def _set_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_at(self._deadline, self._on_timer)

    def _on_timer(self) -> None:
        if self._loop.time() < self._deadline:
            self._set_timer()
        elif not self._timeout.expired():
            self._timeout.reschedule(0)

    def _failure(self, error: Exception) -> ModelFailure:
        """An exception's own message is left behind: it can hold the address, the key or the reply."""
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | aiohttp.InvalidURL):
            return ModelFailure(
                "unreachable", "TLS failed" if isinstance(error, aiohttp.ClientSSLError) else "no connection"
            )
        if isinstance(error, TimeoutError):
            if self._deadline == self._last_moment:
                return ModelFailure("timeout", "total_timeout passed")
            return ModelFailure("timeout", "it fell silent" if self._draft.tokens else "no first token")
        if isinstance(error, ReplyTooLargeError):
            return ModelFailure("outage", "the reply is too large")
        if isinstance(error, ValueError | RecursionError):
            return ModelFailure("outage", "the reply is not in the format of this `api`")
        return ModelFailure("stream_cut" if self._draft.tokens else "outage", "the connection broke")
