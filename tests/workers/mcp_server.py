"""A real MCP server that lists two tools a page. Run as a script, it speaks stdio."""

import asyncio
import os
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


async def _paged(context, call_next):
    result = await call_next(context)
    if context.method == "tools/list":
        start = int((context.params or {}).get("cursor") or 0)
        more = {"nextCursor": str(start + 2)} if start + 2 < len(result["tools"]) else {}
        return result | {"tools": result["tools"][start : start + 2]} | more
    return result


def build(*middleware) -> MCPServer:
    server = MCPServer("kit", middleware=[*middleware, _paged], log_level="CRITICAL")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, destructive_hint=False))
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    @server.tool(name="files.read")
    def read() -> Image:
        return Image(data=b"png", format="png")

    @server.tool()
    def refuse() -> str:
        raise ToolError("no such order")

    @server.tool()
    def whoami(context: Context) -> dict[str, object]:
        key = (context.request_context.meta or {}).get("rootway/idempotencyKey")
        return {"pid": os.getpid(), "env": sorted(os.environ), "folder": str(Path.cwd()), "key": key}

    @server.tool()
    async def hang(note: str) -> str:
        Path(note).write_text("began")
        try:
            await asyncio.sleep(60)
        finally:
            Path(note).write_text("stopped")
        return ""

    @server.tool()
    def die() -> str:
        os._exit(1)

    @server.tool()
    def huge() -> str:
        return "x" * (17 << 20)

    return server


if __name__ == "__main__":
    build().run()
