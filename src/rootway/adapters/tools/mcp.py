"""The tools of one MCP server. What the server claims about them in annotations is never read."""

import asyncio
import time
from pathlib import Path
from typing import Any, Final

import msgspec
from mcp import Client, ClientSession, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from rootway.adapters.failures import Done, FailedError, deadline
from rootway.adapters.sdk_http import causes, explain
from rootway.adapters.tools.mcp_connection import Connection
from rootway.adapters.tools.schemas import describe
from rootway.adapters.workers.replies import measured
from rootway.contracts.work import MAX_REPLY_BYTES, ToolInfo, ToolOutput
from rootway.contracts.workers import Tool

MAX_TOOLS: Final = 2_000
_LISTING_SECONDS: Final = 60.0
_START_SECONDS: Final = 30.0


class McpTools:
    def __init__(self, name: str, tool: Tool, folder: Path) -> None:
        self._name = name
        self._tool = tool
        self._folder = folder
        self._connection: Connection | None = None
        self._listing: tuple[ToolInfo, ...] = ()
        self._listing_expires = 0.0
        self._calls = 0
        self._closing: set[asyncio.Task[None]] = set()

    async def list(self) -> tuple[ToolInfo, ...]:
        if time.monotonic() >= self._listing_expires:
            client = await self._awake()
            try:
                async with deadline(self._tool.timeout, "no"):
                    listed = await _whole_listing(client)
            except Exception as error:
                raise _failure(error, "no") from None
            # A misspelt rule would leave the real tool under the server's looser terms.
            if missing := self._tool.tools.keys() - listed.keys():
                detail = f"`tools` has a rule for {', '.join(sorted(missing))}, which the server does not list"
                raise FailedError("misconfigured", "no", detail)
            self._listing = tuple(
                describe(self._name, self._tool, tool.description or self._tool.description, tool.input_schema, name)
                for name, tool in listed.items()
            )
            self._listing_expires = time.monotonic() + _LISTING_SECONDS
        return self._listing

    async def call(self, tool: ToolInfo, arguments: dict[str, Any], key: str | None) -> ToolOutput:
        client = await self._awake()
        connection = self._connection
        meta: Any = {"rootway/idempotencyKey": key} if key else None
        self._calls += 1
        try:
            async with deadline(self._tool.timeout, "unknown"):
                result = await client.call_tool(tool.listed_as or tool.name, arguments, meta=meta)
        except Exception as error:
            raise _failure(connection.error if connection and connection.ended else error, "unknown") from None
        finally:
            self._calls -= 1
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = msgspec.json.encode(result.structured_content).decode()
        measured(text)
        return ToolOutput(text, result.is_error)

    async def probe(self) -> str:
        self._listing_expires = 0.0
        return f"tools listed: {len(await self.list())}"

    async def aclose(self) -> None:
        self._drop(self._connection)
        await asyncio.gather(*self._closing)

    async def _awake(self) -> Client:
        """A client that has just been answered. Else a server that died while idle would make a call `unknown`."""
        if self._connection is not None:
            try:
                return await self._ask(self._connection)
            except FailedError as error:
                if error.failure.kind == "timeout":
                    raise
        self._connection = self._connection or Connection(self._tool, self._folder)
        return await self._ask(self._connection)

    async def _ask(self, connection: Connection) -> Client:
        client = None
        try:
            async with deadline(max(self._tool.timeout, _START_SECONDS), "no"):
                client = await connection.client()
            async with deadline(self._tool.timeout, "no"):
                await _greet(client.session)
            return client
        except Exception as error:
            # Over HTTP a broken connection costs one request, and other calls may still be running.
            exited = isinstance(error, ConnectionClosedError) and not isinstance(self._tool.mcp, str)
            hung = isinstance(error, FailedError) and not self._calls
            if client is None or exited or hung or isinstance(error, SessionNotFoundError):
                self._drop(connection)
            raise _failure(connection.error or error, "no") from None

    def _drop(self, connection: Connection | None) -> None:
        if connection is not None and connection is self._connection:
            self._connection = None
            closing = asyncio.create_task(connection.aclose())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)


async def _greet(session: ClientSession) -> None:
    """The smallest request of the server's revision of the protocol. That it knows no such method is an answer too."""
    try:
        if session.discover_result and session.protocol_version:
            await session.send_discover(session.protocol_version)
        else:
            await session.send_ping()
    except MCPError as error:
        if error.code != types.METHOD_NOT_FOUND:
            raise


async def _whole_listing(client: Client) -> dict[str, types.Tool]:
    listed: dict[str, types.Tool] = {}
    page = await client.list_tools()
    for _ in range(MAX_TOOLS):
        listed |= {tool.name: tool for tool in page.tools}
        if len(listed) > MAX_TOOLS:
            break
        if page.next_cursor is None:
            return listed
        page = await client.list_tools(cursor=page.next_cursor)
    raise FailedError("bad_reply", "no", f"the server lists more than {MAX_TOOLS} tools or pages")


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return str(block.uri)
        case _:
            return f"[{block.type} left out]"


def _failure(error: Exception | None, done: Done) -> FailedError:
    error = error or ConnectionClosedError(types.CONNECTION_CLOSED, "")
    if found := explain(error, done):
        return found
    for cause in causes(error):
        if isinstance(cause, ConnectionClosedError):
            return FailedError(
                "disconnected", done, f"the server exited, hung up or sent over {MAX_REPLY_BYTES >> 20} MiB"
            )
        if isinstance(cause, MCPError):
            return FailedError("crashed", done, f"the server answered with error {cause.code}")
        if isinstance(cause, OSError) and done == "no":
            return FailedError("misconfigured", done, f"the server's command cannot start: {cause.strerror}")
    return FailedError("bad_reply", done, f"the exchange ended with {type(error).__name__}")
