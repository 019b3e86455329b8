"""What `deliver` asks of its driver, besides `ModelCall`."""

from collections.abc import Generator
from typing import Any, TypeVar

from msgspec import Struct

from rootway.contracts.chat import ChatRequest
from rootway.contracts.choice import AgentChoice, Ending
from rootway.contracts.providers import ModelCall, Need
from rootway.contracts.work import Task, ToolInfo
from rootway.engine.requests import ReadAuthority

T = TypeVar("T")


class Adjudicate(Struct, frozen=True):
    """Which of these capabilities does the request need? Answer: one of them, or None."""

    capabilities: tuple[str, ...]


class RankAgents(Struct, frozen=True):
    """Answer: `AgentChoice`."""

    agents: tuple[str, ...]
    capability: str | None
    fallback: str | None
    may_probe: bool


class Engage(Struct, frozen=True):
    """The agent takes on load. Answer: the markers that it should see."""

    choice: AgentChoice
    agent: str


class Release(Struct, frozen=True):
    ending: Ending
    markers: tuple[Any, ...] = ()


class PlanModels(Struct, frozen=True):
    """Select under the present snapshots of health and spend. Answer: `Plan`."""

    need: Need
    request: ChatRequest


class Dispatch(Struct, frozen=True):
    """Answer: `WorkResult`."""

    agent: str
    task: Task


class ListTools(Struct, frozen=True):
    """Answer: the `ToolInfo`s, or a `Failure`."""

    sources: tuple[str, ...]


class PrepareCall(Struct, frozen=True):
    """The call that a `tool:` agent would make. Answer: a `ToolInfo` with arguments, or a `Failure`."""

    agent: str


class CheckCall(Struct, frozen=True):
    """Answer: a `Failure` if the arguments do not fit."""

    tool: ToolInfo
    arguments: dict[str, Any]


class CallTool(Struct, frozen=True):
    """Answer: `ToolOutcome`."""

    tool: ToolInfo
    arguments: dict[str, Any]
    key: str


class WriteReceipt(Struct, frozen=True):
    """Durably record that `target` is about to act. Answer: whether that was done."""

    target: str


Request = (
    Adjudicate
    | RankAgents
    | Engage
    | Release
    | PlanModels
    | ModelCall
    | Dispatch
    | ListTools
    | PrepareCall
    | CheckCall
    | CallTool
    | WriteReceipt
    | ReadAuthority
)
Stage = Generator[Request, Any, T]


class Timed(Struct, frozen=True):
    """How the answers to `Dispatch` and `CallTool` come, since the engine reads no clock."""

    value: Any
    seconds: float
    streamed: bool = False
