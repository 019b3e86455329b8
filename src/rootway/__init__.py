"""The router that a multi-agent system can be trusted with."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rootway.contracts.chat import ChatRequest, Message
    from rootway.contracts.decision import Decision
    from rootway.contracts.errors import ConfigError, InputError, KeyReusedError, RootwayError
    from rootway.contracts.execution import Result
    from rootway.contracts.markers import Placement
    from rootway.contracts.turn import Principal
    from rootway.contracts.work import Answer, Handoff, Rejection, Task, ToolOutput
    from rootway.router import Router
    from rootway.runtime.running.stream import DeliveryError

__all__ = [
    "Answer",
    "ChatRequest",
    "ConfigError",
    "Decision",
    "DeliveryError",
    "Handoff",
    "InputError",
    "KeyReusedError",
    "Message",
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
    "contracts.chat",
    "contracts.work",
    "contracts.markers",
    "runtime.running.stream",
    "router",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(importlib.import_module(f"rootway.{home}"), name, None):
                return found
    raise AttributeError(f"module 'rootway' has no attribute {name!r}")
