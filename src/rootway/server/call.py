"""One request, as a route sees it."""

import logging
import string
import time
from contextvars import ContextVar
from typing import TYPE_CHECKING, Final
from urllib.parse import quote

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message, Receive, Scope, Send

from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError, RootwayError
from rootway.contracts.execution import Result
from rootway.contracts.providers import Attempt
from rootway.contracts.turn import Principal
from rootway.runtime.checks import check_id
from rootway.server.access import NEEDS, Permission, permits
from rootway.server.errors import ApiError, as_api_error
from rootway.server.pressure import Work
from rootway.server.replies import Headers
from rootway.store.keys import Key

if TYPE_CHECKING:
    from rootway.server.app import Server

_USER_HEADERS: Final = (b"x-rootway-user", b"x-openwebui-user-id")
_THREAD_HEADERS: Final = (b"x-rootway-thread", b"x-openwebui-chat-id")
_AS_THEY_ARE: Final = string.punctuation.replace("%", "") + " "

CURRENT: Final[ContextVar["Call | None"]] = ContextVar("call", default=None)

log = logging.getLogger("rootway")


class Call:
    key: Key
    principal: Principal
    """The key's holder, with the end user that a header names. Neither is set on a public route."""

    def __init__(self, server: "Server", scope: Scope, receive: Receive, send: Send) -> None:
        self.server, self.router, self.runtime = server, server.router, server.router.runtime
        self.settings = server.settings
        self.scope, self.receive, self._send = scope, receive, send
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        self.reply_headers: Headers = []
        """Added to the response, whatever it turns out to be."""
        self.started = time.time()
        self.route = "unknown"
        self.status = 0
        self.size = 0
        self.error: str | None = None
        self.decision: Decision | None = None
        self.degraded = False
        self.attempts: list[Attempt] = []
        """The calls to models, noted only while traces are on."""

    @property
    def request(self) -> Request:
        return Request(self.scope, self.receive)

    @property
    def thread(self) -> str | None:
        return self._first(self.settings.thread_header, _THREAD_HEADERS)

    def header(self, name: bytes) -> str | None:
        """`name` is in lower case. An empty header counts as absent."""
        value = self.headers.get(name, b"").strip()
        # Taken at its word, it would put every user in one thread, or make every turn a background request.
        if value.startswith(b"{{") and value.endswith(b"}}"):
            raise InputError(f"the header {name.decode()} holds a placeholder that the front end did not fill in")
        try:
            return value.decode() or None
        except UnicodeDecodeError:
            raise InputError(f"the header {name.decode()} is not UTF-8") from None

    def identify(self, key: Key) -> None:
        self.key, self.principal = key, key.principal
        self.speak_for(self._first(self.settings.user_header, _USER_HEADERS))

    def speak_for(self, user: str | None) -> Principal:
        """Name the end user, unless a header has: a proxy sets headers, and its users may write the body."""
        if user and self.principal.user is None:
            check_id(user, "a user's id")
            self.principal = replace(self.principal, user=user)
        return self.principal

    def may(self, permission: Permission) -> bool:
        return permits(self.key, self.principal, permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise ApiError(403, "not_permitted", f"this needs {NEEDS[permission]}")

    def refuse_if_shed(self, work: Work) -> None:
        if work in self.server.pressure.shed:
            raise ApiError(
                503, "server_is_overloaded", f"{work} waits while the server is under pressure", retry_after=5
            )

    def decided(self, decision: Decision) -> None:
        """The last decision before the response starts is the one that its headers name."""
        self.decision = decision

    def conclude(self, result: Result) -> None:
        self.decided(result.decision)
        self.degraded = result.degraded
        if result.repeated:
            self.reply_headers.append((b"x-rootway-repeated", b"true"))

    def problem(self, error: Exception) -> ApiError:
        """Take note of an error, and say what the client is told of it."""
        if not isinstance(error, RootwayError | HTTPException | ClientDisconnect):
            log.error("%s failed", self.route, exc_info=error)
        problem = as_api_error(error)
        self.error = problem.code
        return problem

    async def send(self, message: Message) -> None:
        if not self.status:
            self.status = message["status"]
            named = _naming(self.decision) if self.decision else ()
            message["headers"] = [*message.get("headers", ()), *self.reply_headers, *named]
        await self._send(message)

    def _first(self, configured: str | None, built_in: tuple[bytes, ...]) -> str | None:
        for name in (configured.lower().encode(), *built_in) if configured else built_in:
            if name in self.headers and (value := self.header(name)):
                return value
        return None


def _naming(decision: Decision) -> Headers:
    """Names are percent-encoded UTF-8, because clients read a header's bytes in differing ways."""
    named = [(b"x-rootway-decision", decision.id.encode()), (b"x-rootway-disposition", decision.disposition.encode())]
    for header, name in ((b"x-rootway-mission", decision.mission), (b"x-rootway-thread", decision.thread)):
        if name is not None:
            named.append((header, quote(name.strip(), _AS_THEY_ARE).encode()))
    return named
