"""An agent behind an HTTP endpoint."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final

import msgspec

from rootway.adapters.failures import FailedError, from_status, timed_out, too_large
from rootway.adapters.http import Http, ReplyTooLargeError, read_bounded
from rootway.adapters.keys import authorization
from rootway.adapters.workers.replies import OnText, malformed, read_reply
from rootway.contracts.work import MAX_REPLY_BYTES, Answer, Task, WorkResult

# An endpoint that serves only POST may answer a GET with 404, 405 or 501, so a probe fails on these alone.
_NOT_READY: Final = (301, 307, 308, 401, 403, 407, 502, 503, 504)


class EndpointWorker:
    def __init__(self, url: str, key_env: str | None, timeout: float, http: Http) -> None:
        self._url = url
        self._key_env = key_env
        self._timeout = timeout
        self._http = http

    async def run(self, task: Task, on_text: OnText | None) -> WorkResult:
        headers = {"Content-Type": "application/json", "Idempotency-Key": task.idempotency_key}
        headers |= authorization(self._key_env)
        try:
            body = msgspec.json.encode(task)
        except UnicodeEncodeError:
            raise FailedError("bad_request", "no", "the turn is not valid Unicode") from None
        # aiohttp sends again after a dead keep-alive connection only for idempotent methods, never for a POST.
        async with self._guarded(), await self._http.post(self._url, body, headers) as response:
            if not 200 <= response.status < 300:
                raise from_status(response.status)
            reply = await read_bounded(response, MAX_REPLY_BYTES)
        try:
            given = json.loads(reply)  # Unlike msgspec it reads NaN, which in a marker must not fail the reply.
        except (ValueError, RecursionError):
            raise malformed("it is not JSON") from None
        result = read_reply(given)
        if on_text and isinstance(result, Answer) and result.text:
            on_text(result.text)
        return result

    async def probe(self) -> str:
        async with self._guarded(), await self._http.get(self._url, authorization(self._key_env)) as response:
            if response.status in _NOT_READY:
                raise from_status(response.status)
            return f"a GET was answered with HTTP {response.status}"

    async def aclose(self) -> None:
        """The connections belong to the shared pool."""

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[None]:
        import aiohttp

        try:
            async with asyncio.timeout(self._timeout):
                yield
        except aiohttp.ClientSSLError:
            raise FailedError("unreachable", "no", "the TLS handshake failed") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise FailedError("unreachable", "no", "could not connect") from None
        except aiohttp.InvalidURL:
            raise FailedError("misconfigured", "no", "the URL cannot be used") from None
        except TimeoutError:
            raise timed_out(self._timeout, "unknown") from None
        except ReplyTooLargeError:
            raise too_large() from None
        except aiohttp.ClientResponseError:
            raise FailedError("bad_reply", "unknown", "the reply is not HTTP") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise FailedError("disconnected", "unknown", "the connection closed before the answer") from None
