"""The ASGI application. Every request takes the same path: find the route, check the key, admit, answer, report."""

import asyncio
import difflib
import importlib
import pkgutil
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any, Final, TypeVar

from starlette.types import ASGIApp, Receive, Scope, Send

from rootway.contracts.serving import ServerSettings
from rootway.router import Router
from rootway.server import routes
from rootway.server.access import Keyring, operator_secret
from rootway.server.api import Api, Endpoint
from rootway.server.call import CURRENT, Call
from rootway.server.chat.conversations import Conversations
from rootway.server.errors import ApiError
from rootway.server.metrics import Metrics
from rootway.server.pressure import Pressure
from rootway.server.reloading import Reloader
from rootway.server.replies import Reply
from rootway.store.keys import Key

T = TypeVar("T")

_USED_BY_TURNS: Final = ("rootway.adapters.models.exchange", "rootway.adapters.models.structured")


class Server:
    """Serves a router, which stays the caller's to close."""

    def __init__(self, router: Router, operator_key: str | None = None) -> None:
        """`operator_key` is by default the value of ROOTWAY_API_KEY."""
        self.router = router
        self.keys = Keyring(router.runtime, operator_key.encode() if operator_key else operator_secret())
        self.started = time.time()
        self.pressure, self.reloader, self.metrics = Pressure(), Reloader(router), Metrics(self)
        self.conversations = Conversations(router.runtime)
        self.endpoints: list[Endpoint] = []
        self.session_key: Callable[[Call], Awaitable[str | None]] | None = None
        """Gives the id of the key that a request without a bearer key acts as, such as a cookie's."""
        self.jobs: list[Callable[[], Coroutine[Any, Any, None]]] = [
            lambda: self.pressure.watch(self.occupancy),
            self.reloader.watch,
            self.metrics.watch,
            _preload,
        ]
        """Each runs on the event loop from start-up until shutdown."""
        self.reporters: list[Callable[[Call], None]] = [self.metrics.count]
        """Each is shown every finished request."""
        self.closing = AsyncExitStack()
        self.batching = asyncio.Lock()
        self.in_progress = self.bytes_held = 0
        self._fixed: dict[tuple[str, str], Endpoint] = {}
        # Routes get threads of their own, so that a slow report never holds up a turn's encoder or store.
        self._threads = ThreadPoolExecutor(8, "rootway-route")
        self.closing.callback(self._threads.shutdown, cancel_futures=True)
        self.pressure.on("reasoning", lambda shed: setattr(router.runtime, "shedding", shed))
        router.delivery.on_attempt.append(self.metrics.count_attempt)
        router.runtime.upkeep.every(60, self.conversations.prune, first_after=60)
        for module in pkgutil.iter_modules(routes.__path__):
            self.add(importlib.import_module(f"{routes.__name__}.{module.name}").api)

    @property
    def settings(self) -> ServerSettings:
        return self.router.runtime.live.config.server

    def add(self, api: Api) -> None:
        self.endpoints += api.endpoints
        self._fixed |= {(e.method, e.path): e for e in api.endpoints if not e.parameters}
        for start in api.starters:
            start(self)

    def occupancy(self) -> float:
        return self.in_progress / self.settings.max_requests

    def in_thread(self, work: Callable[[], T]) -> Awaitable[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            scope.get("state", {})["server"] = self
            await self._live(receive, send)
        elif scope["type"] == "http":
            call = Call(self, scope, receive, send)
            CURRENT.set(call)
            self.in_progress += 1
            try:
                await (await self._answer(call))(scope, receive, call.send)
            except Exception as error:
                refusal = call.problem(error).reply()
                if not call.status:
                    await refusal(scope, receive, call.send)
            finally:
                self.in_progress -= 1
                self.bytes_held -= call.size
                for report in self.reporters:
                    report(call)

    async def _answer(self, call: Call) -> ASGIApp:
        endpoint, arguments = self._find(call.scope["method"], call.scope["path"])
        call.route = endpoint.path if endpoint else call.route
        if endpoint is None or endpoint.may != "public":
            if endpoint and endpoint.may not in ("monitor", "operate"):
                self._admit(call)
            call.identify(await self._authenticate(call))
            self.keys.charge(call.key)
            if endpoint is None:
                raise self._no_route(call)
            call.require(endpoint.may)
        answer = await endpoint.answer(call, arguments)
        response: ASGIApp = answer if callable(answer) else Reply.json(answer)
        return response

    def _find(self, method: str, path: str) -> tuple[Endpoint | None, dict[str, Any]]:
        method = "GET" if method == "HEAD" else method
        if endpoint := self._fixed.get((method, path)):
            return endpoint, {}
        for endpoint in self.endpoints:
            if endpoint.method == method and (found := endpoint.pattern.fullmatch(path)):
                return endpoint, found.groupdict()
        return None, {}

    def _no_route(self, call: Call) -> ApiError:
        if methods := ", ".join(e.method for e in self.endpoints if e.pattern.fullmatch(call.scope["path"])):
            call.reply_headers.append((b"allow", methods.encode()))
            return ApiError(405, "method_not_allowed", f"this route takes {methods}")
        near = difflib.get_close_matches(call.scope["path"][:100], {e.path for e in self.endpoints}, 1, 0.8)
        hint = f"did you mean {near[0]}?" if near else "GET /openapi.json lists them"
        return ApiError(404, "unknown_url", f"there is no such route; {hint}")

    def _admit(self, call: Call) -> None:
        full = self.in_progress > call.settings.max_requests
        if full:
            self.pressure.update(self.occupancy())
        if full or self.pressure.overloaded:
            raise ApiError(503, "server_is_overloaded", "the server is overloaded; nothing was done", retry_after=1)

    async def _authenticate(self, call: Call) -> Key:
        scheme, _, secret = call.headers.get(b"authorization", b"").partition(b" ")
        key = None
        if scheme.lower() == b"bearer":
            await self.keys.refresh()
            key = self.keys.by_secret(secret.strip())
        elif self.session_key and (id := await self.session_key(call)):
            await self.keys.refresh()
            key = self.keys.by_id(id)
        if key is None:
            advice = "send a key as `Authorization: Bearer KEY`; in a browser, open /console/"
            raise ApiError(401, "invalid_api_key", "this key is unknown or revoked" if secret else advice)
        return key

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        # The default is only four more than the cores, which a few turns that wait for the store would use up.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32, "rootway-turn"))
        async with self.closing:
            tasks = [asyncio.create_task(job()) for job in self.jobs]
            await send({"type": "lifespan.startup.complete"})
            await receive()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await send({"type": "lifespan.shutdown.complete"})


async def _preload() -> None:
    """Imported by the first turn that needs them, these would stall every other."""
    for module in _USED_BY_TURNS:
        await asyncio.to_thread(importlib.import_module, module)
