"""A real server on a loopback port, in a thread of the test's own process."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
import uvicorn

from rootway import Router
from rootway.contracts.turn import Principal
from rootway.server import Server
from rootway.server.listening import address_of, listen
from rootway.server.serving import configure
from rootway.store import keys
from tests.waiting import PATIENCE, eventually

KEY = "the-operators-test-key"
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Trusts nobody. Loading the usual certificates takes longer than most tests."""


def bearer(secret: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret}"}


class Running:
    def __init__(self, server: Server, url: str, http: httpx.Client) -> None:
        self.server, self.router, self.url = server, server.router, url
        self.http = http
        """Sends the operator's key, unless a request's own headers replace it."""

    def key(self, name: str, role: str = "user", **terms) -> dict[str, str]:
        """Headers that carry a new key."""
        return bearer(keys.issue(self.router.runtime.store.facts, Principal(name, role), **terms)[1])

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", httpx.URL(self.url).port), timeout=PATIENCE)

    def wait_until_idle(self, but: int = 0) -> None:
        """A client can have its whole reply a moment before the server is done with the request."""
        eventually(lambda: self.server.in_progress == but)


class _Prompt(uvicorn.Server):
    """uvicorn looks for the order to stop only ten times a second."""

    async def main_loop(self) -> None:
        while not self.should_exit:
            await asyncio.sleep(0.01)


@contextmanager
def running(router: Router, *extensions: Callable[[Server], None]) -> Iterator[Running]:
    server = Server(router, KEY)
    server.pressure.clock = lambda: 0.0  # Or a busy machine would make it shed the work that is under test.
    for extend in extensions:
        extend(server)
    engine = _Prompt(configure(lambda: server, grace=1))
    with listen("127.0.0.1", 0) as listener:
        url = address_of(listener)
        thread = threading.Thread(target=engine.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: engine.started)
            with httpx.Client(
                base_url=url, headers=bearer(KEY), timeout=PATIENCE, trust_env=False, verify=NO_TLS
            ) as http:
                yield Running(server, url, http)
        finally:
            engine.should_exit = True
            thread.join()
