"""Tools: Python functions and MCP servers."""

from rootway.adapters.tools.toolbox import Toolbox

__all__ = ["Toolbox"]
