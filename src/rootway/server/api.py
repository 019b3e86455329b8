"""How a route is declared. Its types check the request and generate the OpenAPI document.

    api = Api("Gates")

    @api.route("PUT", "/v1/missions/{mission}/gate", may="operate")
    def set_gate(call: Call, mission: str, body: Gate) -> Gate:
        '''The first line is the route's summary.'''

`body` is the JSON body and `query` the query string, each a Struct; other parameters come from the path. A plain
function runs on a thread, and may wait for the store. It returns a value to send as JSON, or any ASGI response.
"""

import asyncio
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_type_hints

import msgspec
from starlette.datastructures import QueryParams
from starlette.routing import compile_path

from rootway.server.access import Permission
from rootway.server.bodies import LARGE, decode_body, invalid, read_body
from rootway.server.call import Call

if TYPE_CHECKING:
    from rootway.server.app import Server

Method = Literal["GET", "POST", "PUT", "DELETE"]
Handler = TypeVar("Handler", bound=Callable[..., Any])
Starter = Callable[["Server"], None]


class Endpoint:
    def __init__(
        self, method: Method, path: str, may: Permission, handler: Callable[..., Any], tag: str, returns: Any
    ) -> None:
        self.method, self.may, self.handler, self.tag = method, may, handler, tag
        self.pattern, self.path, convertors = compile_path(path)
        self.parameters = tuple(convertors)
        types = get_type_hints(handler, include_extras=True)
        self.body, self.query, self.returns = types.get("body"), types.get("query"), returns or types["return"]
        self._decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(self.body)
        self._on_loop = inspect.iscoroutinefunction(handler)

    async def answer(self, call: Call, arguments: dict[str, Any]) -> Any:
        if self.query:
            try:
                given = dict(QueryParams(call.scope["query_string"]))
                arguments["query"] = msgspec.convert(given, self.query, strict=False)
            except msgspec.ValidationError as error:
                raise invalid(error) from None
        if self.body:
            arguments["body"] = await self._read(call)
        if self._on_loop:
            return await self.handler(call, **arguments)
        return await call.server.in_thread(lambda: self.handler(call, **arguments))

    async def _read(self, call: Call) -> Any:
        raw = await read_body(call)
        if call.size < LARGE:
            return decode_body(raw, self._decoder)
        return await asyncio.to_thread(decode_body, raw, self._decoder)


class Api:
    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.endpoints: list[Endpoint] = []
        self.starters: list[Starter] = []

    def route(self, method: Method, path: str, *, may: Permission, returns: Any = None) -> Callable[[Handler], Handler]:
        """`returns` documents a response that the handler's own type does not: a type, a media type, or both."""

        def declare(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, path, may, handler, self.tag, returns))
            return handler

        return declare

    def on_start(self, starter: Starter) -> Starter:
        """Runs once for each server that is built. Put what must be undone on `server.closing`."""
        self.starters.append(starter)
        return starter
