"""One connection to an MCP server, over stdio or HTTP."""

import asyncio
import logging
import os
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from rootway.adapters.failures import FailedError, from_status
from rootway.adapters.sdk_http import open_client
from rootway.contracts.work import MAX_REPLY_BYTES
from rootway.contracts.workers import Tool


def _without_traceback(record: logging.LogRecord) -> bool:
    record.exc_info = None
    return True


# The SDK logs a reply that it cannot parse with a traceback that quotes it.
for _transport in ("stdio", "streamable_http"):
    logging.getLogger(f"mcp.client.{_transport}").addFilter(_without_traceback)


class Connection:
    """The SDK's client must be entered and left by one task, so a task of its own holds it for all callers."""

    def __init__(self, tool: Tool, folder: Path) -> None:
        self._tool = tool
        self._folder = folder
        self._client: Client | None = None
        self._ready = asyncio.Event()
        self._scope = anyio.CancelScope()
        self.error: Exception | None = None
        """Why it ended, or the last HTTP refusal: the SDK reports neither to the caller that it affects."""
        self._holder = asyncio.create_task(self._hold())

    @property
    def ended(self) -> bool:
        return self._holder.done()

    async def client(self) -> Client:
        await self._ready.wait()
        if self._client is None:
            raise self.error or FailedError("disconnected", "no", "the connection was closed")
        return self._client

    async def aclose(self) -> None:
        self._scope.cancel()  # Unlike Task.cancel, this lets the SDK finish stopping the server's process.
        await asyncio.wait([self._holder])

    async def _hold(self) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    self._client = await stack.enter_async_context(await self._open(stack))
                    self.error = None
                    self._ready.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self.error = self.error or error
        finally:
            self._client = None
            self._ready.set()

    async def _open(self, stack: AsyncExitStack) -> Client:
        server = self._tool.mcp or ()
        if isinstance(server, str):
            http = await stack.enter_async_context(await open_client(self._tool.key_env, self._tool.timeout))
            http.event_hooks["response"].append(self._note_refusal)
            transport = streamable_http_client(
                server, http_client=http, max_sse_event_size=MAX_REPLY_BYTES, keep_open_on_network_error=True
            )
        else:
            if unset := [name for name in self._tool.env if name not in os.environ]:
                raise FailedError("misconfigured", "no", f"the environment variable {unset[0]} is not set")
            # The SDK adds only the likes of HOME and PATH. What the server prints may quote the user, so it is dropped.
            env = {name: os.environ[name] for name in self._tool.env}
            command = StdioServerParameters(command=server[0], args=list(server[1:]), env=env, cwd=self._folder)
            nowhere = stack.enter_context(Path(os.devnull).open("w"))  # noqa: SIM115
            transport = stdio_client(command, nowhere)
        return Client(transport, cache=None, validate_tool_results=False)

    async def _note_refusal(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.error = from_status(response.status_code) if response.status_code in (401, 403, 404) else None
