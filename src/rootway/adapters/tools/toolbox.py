"""Lists and calls the roster's tools. Whether a call is permitted is decided before it gets here."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from rootway.adapters.failures import FailedError, import_extra
from rootway.adapters.pool import Adapter, Pool
from rootway.adapters.tools.python import PythonTool
from rootway.adapters.tools.schemas import check_arguments, full_name
from rootway.contracts.work import Failure, ToolInfo, ToolOutcome, ToolOutput
from rootway.contracts.workers import Agent, Tool


class Source(Adapter, Protocol):
    async def list(self) -> tuple[ToolInfo, ...]: ...

    async def call(self, tool: ToolInfo, arguments: dict[str, Any], key: str | None) -> ToolOutput: ...


class Toolbox(Pool[Source]):
    def __init__(self, tools: Mapping[str, Tool], folder: Path) -> None:
        super().__init__(tools, self._new)
        self._tools = tools
        self._folder = folder

    async def list(self, sources: Iterable[str]) -> tuple[ToolInfo, ...] | Failure:
        found: dict[str, ToolInfo] = {}
        for name in dict.fromkeys(sources):
            try:
                tools = await (await self._get(name)).list()
            except FailedError as error:
                return Failure(error.failure.kind, "no", f"tool {name}: {error}")
            for tool in tools:
                if found.setdefault(tool.name, tool) is not tool:
                    return Failure("misconfigured", "no", f"two tools are both called {tool.name}")
        return tuple(found.values())

    def check(self, tool: ToolInfo, arguments: object) -> Failure | None:
        return check_arguments(tool, arguments)

    async def call(self, tool: ToolInfo, arguments: dict[str, Any], key: str | None = None) -> ToolOutcome:
        """`arguments` have passed `check`. `key` is the call's idempotency key, for a tool that wants it."""
        try:
            return await (await self._get(tool.source)).call(tool, arguments, key)
        except FailedError as error:
            return error.failure

    async def direct(self, agent: Agent, text: str) -> tuple[ToolInfo, dict[str, Any]] | Failure:
        """The call that a `tool:` agent would make for a turn. It is not made."""
        wanted = agent.tool or ""
        tools = await self.list(agent.tool_sources(self._tools))
        if isinstance(tools, Failure):
            return tools
        tool = next((tool for tool in tools if wanted in (tool.name, full_name(tool.source, tool.listed_as))), None)
        if tool is None:
            known = ", ".join(tool.name for tool in tools) or "none like it"
            return Failure("misconfigured", "no", f"no tool is called {wanted}; there are: {known}")
        unfilled = [name for name in tool.parameters.get("required", ()) if name not in agent.arguments]
        if len(unfilled) > 1:
            detail = f"{wanted} needs {', '.join(unfilled)}; the turn fills one, so give the rest under `arguments`"
            return Failure("misconfigured", "no", detail)
        arguments = agent.arguments | dict.fromkeys(unfilled, text)
        return self.check(tool, arguments) or (tool, arguments)

    async def _new(self, name: str) -> Source:
        tool = self._tools[name]
        if tool.python is not None:
            return PythonTool(name, tool, tool.python, self._folder)
        source: Source = (await import_extra("rootway.adapters.tools.mcp", "mcp")).McpTools(name, tool, self._folder)
        return source
