"""The one pool of outgoing HTTP connections."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from rootway.adapters.per_loop import PerLoop
from rootway.contracts.errors import RootwayError

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

CONNECT_SECONDS: Final = 10.0


class ReplyTooLargeError(RootwayError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The reply is larger than {limit} bytes.")


class Http:
    def __init__(self) -> None:
        self._sessions = PerLoop(_new_session, lambda session: session.close())
        self.aclose, self.close = self._sessions.aclose, self._sessions.close

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> "ClientResponse":
        """Send once. Use the response in `async with`, and set the deadline with `asyncio.timeout`.

        A redirect is returned and never followed: it would take the key and the text to an address that nobody
        configured.
        """
        return await self._sessions.get().post(url, data=body, headers=headers, allow_redirects=False)

    async def get(self, url: str, headers: Mapping[str, str] | None = None) -> "ClientResponse":
        return await self._sessions.get().get(url, headers=headers, allow_redirects=False)


def _new_session() -> "ClientSession":
    import aiohttp

    return aiohttp.ClientSession(
        # No cap on connections, or one slow provider would queue the calls to all the others.
        connector=aiohttp.TCPConnector(limit=0),
        # A cookie set for one user's call must not travel with another's.
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        headers={"User-Agent": "rootway"},
    )


async def read_bounded(response: "ClientResponse", limit: int) -> bytes:
    """The whole body, unless it passes `limit` once decompressed."""
    pieces: list[bytes] = []
    size = 0
    while piece := await response.content.readany():
        size += len(piece)
        if size > limit:
            raise ReplyTooLargeError(limit)
        pieces.append(piece)
    return b"".join(pieces)
