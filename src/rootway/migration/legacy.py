"""The wrapper round the legacy router. It translates names, and understands nothing of the turn."""

import asyncio
import contextvars
import inspect
import json
import math
import time
from collections import Counter
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Final

import msgspec
from msgspec import Struct

from rootway.adapters.failures import FailedError, deadline, from_status
from rootway.adapters.functions import Function
from rootway.adapters.http import Http, ReplyTooLargeError, read_bounded
from rootway.adapters.keys import authorization
from rootway.contracts.config import Config
from rootway.contracts.evidence import Evidence
from rootway.contracts.legacy import Legacy
from rootway.runtime.checks import MAX_TURN_CHARACTERS
from rootway.runtime.running.loop import PrivateLoop

MAX_REPLY_BYTES: Final = 4 << 20
MAX_IN_FLIGHT: Final = 256
_TRACE_EVERY: Final = 60.0
_GIST_CHARACTERS: Final = 200

_TAKES_TEXT: Final = inspect.Signature([inspect.Parameter("text", inspect.Parameter.POSITIONAL_ONLY)])
_ASKING: Final[contextvars.ContextVar["LegacyRouter | None"]] = contextvars.ContextVar("asking", default=None)


class Reply(Struct, frozen=True):
    """All that the legacy router tells is a name. `name` may be anything at all, so it is never recorded."""

    mission: str | None
    seconds: float
    name: str | None = None
    error: str | None = None

    def evidence(self) -> Evidence:
        if self.error:
            return Evidence("legacy", (), note=self.error, opposes=True)
        return Evidence("legacy", (self.mission,) if self.mission else ())


class LegacyRouter:
    """Safe to share between threads. All calls run on one event loop of its own."""

    def __init__(self, section: Legacy, folder: Path) -> None:
        self.section = section
        self._function = Function(section.python, folder, section.timeout) if section.python else None
        self._http, self._loop = Http(), PrivateLoop()
        self._in_flight = 0
        self._waiting: Counter[int] = Counter()
        self._traced = -math.inf

    @property
    def is_calling(self) -> bool:
        """Whether the code that asks is running inside the legacy function."""
        return _ASKING.get() is self

    def waiting_with(self, text: str) -> int:
        """How many turns with these words wait for the URL. A turn that it sent back would find one."""
        return self._waiting[_gist(text)] if self._waiting and self.section.http else 0

    def trace(self, text: str, mark: str, config: Config) -> None:
        """Two users may well say the same at once. Only a marked copy that comes back proves a loop."""
        if (now := time.monotonic()) - self._traced > _TRACE_EVERY:
            self._traced = now
            self._loop.submit(self._ask(f"{text[: MAX_TURN_CHARACTERS - len(mark) - 1]} {mark}", config))

    def ask(self, text: str, config: Config) -> Reply:
        return self.start(text, config).result()

    def start(self, text: str, config: Config) -> Future[Reply]:
        return self._loop.submit(self._ask(text, config))

    def close(self) -> None:
        self._loop.close()

    async def _ask(self, text: str, config: Config) -> Reply:
        began = time.perf_counter()
        _ASKING.set(self)
        self._in_flight += 1
        self._waiting[gist := _gist(text)] += 1
        try:
            if self._in_flight > MAX_IN_FLIGHT:
                raise FailedError("busy", "no", f"{MAX_IN_FLIGHT} turns are waiting for it already")
            name = await (_call(self._function, text) if self._function else self._post(text))
            if not isinstance(name, str | None):
                raise FailedError("bad_reply", "no", f"it gave a {type(name).__name__}, not a name or nothing")
        except FailedError as error:
            return Reply(None, time.perf_counter() - began, error=error.failure.detail)
        finally:
            self._in_flight -= 1
            self._waiting[gist] -= 1
            if not self._waiting[gist]:
                del self._waiting[gist]
        seconds, mission = time.perf_counter() - began, self.section.names.get(name, name) if name else None
        if mission is None or mission in config.missions:
            return Reply(mission and str.__str__(mission), seconds, name)
        return Reply(None, seconds, name, "it gave a name that is neither a mission nor in `legacy.names`")

    async def _post(self, text: str) -> object:
        import aiohttp

        section = self.section
        headers = {"Content-Type": "application/json", **authorization(section.key_env)}
        body = msgspec.json.encode({"text": text})
        try:
            async with deadline(section.timeout, "no"), await self._http.post(section.http or "", body, headers) as got:
                if not 200 <= got.status < 300:
                    raise from_status(got.status)
                raw = await read_bounded(got, MAX_REPLY_BYTES)
            return json.loads(raw)[section.field]  # Unlike msgspec it reads NaN, which a score beside it may be.
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise FailedError("unreachable", "no", f"the connection failed ({type(error).__name__})") from None
        except ReplyTooLargeError:
            raise FailedError("bad_reply", "no", f"its reply is over {MAX_REPLY_BYTES >> 20} MiB") from None
        except (ValueError, TypeError, RecursionError, KeyError):
            raise FailedError("bad_reply", "no", f"its reply is no JSON object with `{section.field}`") from None


def _gist(text: str) -> int:
    """What survives the tidying that a service may give a text before it passes it on."""
    return hash(text.strip()[:_GIST_CHARACTERS].casefold())


async def _call(function: Function, text: str) -> object:
    given: list[Any] = []
    await function.call(_TAKES_TEXT.bind(text), given.append)
    return given[0] if len(given) == 1 else given


async def wait(reply: Future[Reply], blocks: bool) -> Reply:
    return reply.result() if blocks else await asyncio.wrap_future(reply)
