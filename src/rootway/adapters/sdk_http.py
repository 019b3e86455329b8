"""The HTTP client that the A2A and MCP SDKs are given, and what its errors mean."""

import asyncio
from collections.abc import AsyncIterator, Iterator

import httpx2

from rootway.adapters.failures import Done, FailedError, from_status, too_large
from rootway.adapters.keys import authorization
from rootway.contracts.work import MAX_REPLY_BYTES


async def open_client(key_env: str | None, timeout: float) -> httpx2.AsyncClient:
    """Follows no redirect and no proxy, so the user's text goes only where the config says."""
    return await asyncio.to_thread(  # Loading the certificates takes tens of milliseconds.
        httpx2.AsyncClient,
        headers={"Accept-Encoding": "identity", **authorization(key_env)},
        timeout=httpx2.Timeout(None, connect=timeout / 2),
        limits=httpx2.Limits(max_connections=None, keepalive_expiry=1),
        event_hooks={"response": [_bound]},
        trust_env=False,
    )


async def _bound(response: httpx2.Response) -> None:
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise _refused(FailedError("bad_reply", "unknown", "the reply is compressed, though it was asked not to be"))
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Bounded(response.stream)


def _refused(cause: FailedError) -> httpx2.DecodingError:
    """An SDK fails one request on an error of httpx's, but its whole connection on any other."""
    error = httpx2.DecodingError(str(cause))
    error.__cause__ = cause
    return error


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise _refused(too_large())
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def explain(error: BaseException, done: Done) -> FailedError | None:
    """Finds the network's part in an error, however deeply an SDK has wrapped it."""
    for cause in causes(error):
        if isinstance(cause, FailedError):
            return FailedError(cause.failure.kind, "no" if done == "no" else cause.failure.done, cause.failure.detail)
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            return FailedError("unreachable", "no", "could not connect")
        if isinstance(cause, httpx2.HTTPStatusError):
            return from_status(cause.response.status_code, done)
        if isinstance(cause, httpx2.TransportError):
            return FailedError("disconnected", done, "the connection closed before the answer")
    return None


def causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else (error.__cause__,):
        if inner is not None:
            yield from causes(inner)
