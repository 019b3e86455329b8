"""The one pool of outgoing HTTP connections."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from rootway.contracts.errors import RootwayError

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

MAX_REPLY_BYTES: Final = 32 << 20
CONNECT_SECONDS: Final = 10.0


class ReplyTooLargeError(RootwayError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The reply is larger than {limit} bytes.")


class Http:
    """Keeps a session for each event loop that uses it, since a session cannot cross loops."""

    def __init__(self) -> None:
        self._sessions: dict[asyncio.AbstractEventLoop, tuple[ClientSession, asyncio.Task[None]]] = {}

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> "ClientResponse":
        """Send once. Use the response in `async with`, and set the deadline with `asyncio.timeout`.

        A redirect is returned and never followed: it would take the key and the text to an address that nobody
        configured.
        """
        return await self._session().post(url, data=body, headers=headers, allow_redirects=False)

    async def get(self, url: str, headers: Mapping[str, str] | None = None) -> "ClientResponse":
        return await self._session().get(url, headers=headers, allow_redirects=False)

    async def aclose(self) -> None:
        """Close the running loop's connections."""
        if held := self._sessions.get(asyncio.get_running_loop()):
            await asyncio.sleep(0)  # A keeper that is cancelled before it has started would close nothing.
            held[1].cancel()
            await asyncio.wait([held[1]])

    def close(self) -> None:
        """From any thread, ask every loop to close its connections."""
        for loop, (_, keeper) in list(self._sessions.items()):
            if not loop.is_closed():
                loop.call_soon_threadsafe(keeper.cancel)

    def _session(self) -> "ClientSession":
        loop = asyncio.get_running_loop()
        if held := self._sessions.get(loop):
            return held[0]
        import aiohttp

        session = aiohttp.ClientSession(
            # No cap on connections, or one slow provider would queue the calls to all the others.
            connector=aiohttp.TCPConnector(limit=0),
            # A cookie set for one user's call must not travel with another's.
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            headers={"User-Agent": "rootway"},
        )
        self._sessions[loop] = session, loop.create_task(self._keep(loop, session))
        return session

    async def _keep(self, loop: asyncio.AbstractEventLoop, session: "ClientSession") -> None:
        """Wait to be cancelled, as `asyncio.run` does on its way out, so that no session outlives its loop."""
        try:
            await loop.create_future()
        finally:
            del self._sessions[loop]
            await session.close()


async def read_bounded(response: "ClientResponse", limit: int = MAX_REPLY_BYTES) -> bytes:
    """The whole body, unless it passes `limit` once decompressed."""
    pieces: list[bytes] = []
    size = 0
    while piece := await response.content.readany():
        size += len(piece)
        if size > limit:
            raise ReplyTooLargeError(limit)
        pieces.append(piece)
    return b"".join(pieces)
