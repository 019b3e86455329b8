"""Loopback servers and small builders for the tests of agents and tools."""

import asyncio
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from rootway.contracts.work import Failure, Task
from tests.waiting import PATIENCE

PRIVATE = "my card is 4111-1111"


def task(text: str = PRIVATE, **fields: Any) -> Task:
    return Task(
        **{"text": text, "thread": "t1", "mission": "billing", "decision": "d1", "idempotency_key": "k1"} | fields
    )


def verdict(result: object) -> tuple[str, str]:
    assert isinstance(result, Failure), result
    assert "4111" not in result.detail
    return result.kind, result.done


def skip_time(loop: asyncio.AbstractEventLoop, seconds: float) -> None:
    """From any thread, move a loop's clock on. A deadline can then be long enough for any machine, and still pass."""
    clock = loop.time
    loop.call_soon_threadsafe(setattr, loop, "time", lambda: clock() + seconds)


@contextmanager
def refusing_url() -> Iterator[str]:
    """A port that this test holds and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def serving(make_app: Callable[[str], Any]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(make_app(url), log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
