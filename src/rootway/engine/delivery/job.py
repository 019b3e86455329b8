"""One delivery's inputs and working record, and the ways in which a worker's try can end."""

from math import ceil

from msgspec import Struct

from rootway.contracts.chat import ChatRequest, Finish, Message, ToolCall, Usage
from rootway.contracts.choice import Ending
from rootway.contracts.decision import Decision
from rootway.contracts.execution import AgentStep, ModelStep, Result, Shape, Status, ToolStep
from rootway.contracts.providers import Service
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

    @property
    def cost(self) -> float:
        return sum(service.cost for service in self._services())

    def result(self, done: "Done") -> Result:
        services = self._services()
        answered = [service.attempts[-1] for service in services if service.delivered]
        may_retry = done.retry_after if done.status == "failed" else None
        return Result(
            done.status,
            f"{done.text} Try again in {ceil(may_retry)} s." if may_retry else done.text,
            self.decision,
            done.tool_calls,
            done.finish,
            _total([attempt.usage for attempt in answered]),
            self.cost,
            done.agent,
            f"{answered[-1].provider}/{answered[-1].model}" if answered else None,
            any(service.status == "degraded" for service in services),
            retry_after=done.retry_after,
            had_effect=self.acted or done.status == "unknown",
        )

    def _services(self) -> list[Service]:
        return [step.service for step in self.steps if isinstance(step, ModelStep)]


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


def _total(usages: list[Usage]) -> Usage:
    if len(usages) == 1:
        return usages[0]
    return Usage(
        sum(usage.input for usage in usages),
        sum(usage.output for usage in usages),
        sum(usage.reasoning for usage in usages),
        sum(usage.cached for usage in usages),
        any(usage.estimated for usage in usages),
    )
