"""One delivery's inputs and working record, and the ways in which a worker's try can end."""

from msgspec import Struct

from rootway.contracts.chat import ChatRequest, Finish, Message, ToolCall
from rootway.contracts.choice import Ending
from rootway.contracts.decision import Decision
from rootway.contracts.execution import AgentStep, ModelStep, Shape, Status, ToolStep
from rootway.contracts.work import Answer
from rootway.engine.state import EffectiveState
from rootway.governance.permit import Permit


class Pause(Struct, frozen=True):
    """Where a run stopped for an approval. The first of `calls` is the one that was put up for it."""

    agent: str | None
    calls: tuple[ToolCall, ...]
    messages: tuple[Message, ...]
    rounds: int


class Job(Struct, gc=False):
    state: EffectiveState
    decision: Decision
    permit: Permit
    request: str
    chat: ChatRequest
    """The history that the mission may see and then the turn, with the caller's options."""
    capability: str | None
    key: str
    """What an agent is given to recognise a repeat by."""
    stream: bool
    resumed: Pause | None
    steps: list[ModelStep | AgentStep | ToolStep]
    shape: Shape | None = None
    acted: bool = False
    """Something has had an effect."""


class Done(Struct, gc=False):
    status: Status
    text: str
    """The answer, or else a reason that holds no user's text."""
    ending: Ending = "excused"
    passable: bool = False
    """Nothing was done or shown, so another agent may take the work."""
    retry_after: float | None = None
    agent: str | None = None
    answer: Answer | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    finish: Finish = "stop"
    pause: Pause | None = None
