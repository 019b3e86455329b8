"""The router that a multi-agent system can be trusted with."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rootway.contracts.decision import Decision
    from rootway.contracts.errors import ConfigError, InputError, RootwayError
    from rootway.contracts.execution import Result
    from rootway.contracts.markers import Placement
    from rootway.contracts.turn import Principal
    from rootway.contracts.work import Answer, Handoff, Rejection, Task, ToolOutput
    from rootway.router import Router

__all__ = [
    "Answer",
    "ConfigError",
    "Decision",
    "Handoff",
    "InputError",
    "Placement",
    "Principal",
    "Rejection",
    "Result",
    "RootwayError",
    "Router",
    "Task",
    "ToolOutput",
]

# Searched in order, and only when a name is used: the last one loads the numerical libraries.
_HOMES = (
    "contracts.errors",
    "contracts.decision",
    "contracts.execution",
    "contracts.work",
    "contracts.markers",
    "router",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(importlib.import_module(f"rootway.{home}"), name, None):
                return found
    raise AttributeError(f"module 'rootway' has no attribute {name!r}")
