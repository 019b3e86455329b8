"""How trouble with an agent or a tool becomes a failure that is safe to record.

An exception's message or a reply's body may quote the user or a key, so neither is ever copied.
"""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import ModuleType
from typing import Final, Literal

from rootway.contracts.work import MAX_REPLY_BYTES, Failure, FailureKind

Done = Literal["no", "unknown"]

# Statuses that turn a request away before any work. A 5xx is not among them: a proxy may send one after the work.
_REFUSALS: Final[dict[int, FailureKind]] = {
    **dict.fromkeys((301, 307, 308, 404, 405, 410), "misconfigured"),
    **dict.fromkeys((400, 406, 411, 413, 414, 415, 422, 431), "bad_request"),
    **dict.fromkeys((401, 403, 407), "unauthorized"),
    429: "busy",
}


class FailedError(Exception):
    """Carries a failure up to the adapter's public method, which returns it."""

    def __init__(self, kind: FailureKind, done: Done, detail: str) -> None:
        super().__init__(detail)
        self.failure = Failure(kind, done, detail)


def from_status(status: int, done: Done = "unknown") -> FailedError:
    detail = f"answered HTTP {status}" + ("; redirects are not followed" if 300 <= status < 400 else "")
    if status in _REFUSALS:
        return FailedError(_REFUSALS[status], "no", detail)
    return FailedError("busy" if status in (409, 503) else "crashed" if status >= 500 else "bad_reply", done, detail)


def too_large() -> FailedError:
    return FailedError("bad_reply", "unknown", f"the reply is over {MAX_REPLY_BYTES >> 20} MiB")


def timed_out(seconds: float, done: Done) -> FailedError:
    return FailedError("timeout", done, f"no answer within {seconds:g} s; `timeout` sets this")


@asynccontextmanager
async def deadline(seconds: float, done: Done) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise timed_out(seconds, done) from None


async def import_extra(module: str, extra: str) -> ModuleType:
    """Imports off the event loop, because a protocol's SDK takes about a second to load."""
    try:
        return await asyncio.to_thread(importlib.import_module, module)
    except ImportError as error:
        detail = f"{error.name} is not installed; run: pip install 'rootway[{extra}]'"
        raise FailedError("misconfigured", "no", detail) from None
