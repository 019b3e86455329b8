"""What is asked of delivery, the shape that it gives the work, and what comes of it."""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from rootway.contracts.chat import ChatRequest, Finish, ToolCall, Usage
from rootway.contracts.choice import AgentChoice
from rootway.contracts.decision import Decision, Verdict
from rootway.contracts.providers import Money, Service
from rootway.contracts.rendering import plain
from rootway.contracts.terms import Consequence, DataClass, Effects, Shortfall, Tier

Status = Literal["completed", "not_run", "failed", "unknown", "deferred"]
UNANSWERED: Final[tuple[Status, ...]] = ("failed", "unknown")
"""The statuses whose text is an error, and nothing to show as an answer."""
Handling = Literal["direct", "general", "specialist", "tool", "combination"]
CapabilityBasis = Literal["caller", "only_one", "words", "adjudication"]
ReceiptState = Literal["planned", "attempted", "confirmed", "failed", "unknown"]


class DeliveryLimits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tool_rounds: Annotated[int, Meta(ge=1, le=100)] = 8
    handoffs: Annotated[int, Meta(ge=0, le=20)] = 4
    history_turns: Annotated[int, Meta(ge=0, le=1000)] = 20
    repeat_minutes: Annotated[float, Meta(gt=0, le=10_000)] = 10.0
    """For how long the same request, sent without a key, gets the first result instead of a second effect."""
    defer_hours: Annotated[float, Meta(gt=0, le=10_000)] = 24.0


class ModelReasoning(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Lets a language model settle the routes that stay in doubt, from this consequence up."""

    needs: Tier = "light"
    consequence: Consequence = "normal"
    ceiling: Money | None = None
    """The most that one question may cost, in place of its budget's."""


class Ask(Struct, frozen=True, omit_defaults=True):
    chat: ChatRequest | None = None
    """The caller's own conversation and options. Its last user message is the turn."""
    capability: str | None = None
    idempotency_key: str | None = None
    depth: int = 0
    """How many agents have handed the work on."""
    thread_guessed: bool = False
    """The thread was guessed from the history, so a repeat of this request may be given another."""

    def scope(self, thread: str | None) -> str | None:
        """The thread within which this request counts as a repeat."""
        return None if self.thread_guessed else thread


class Shape(Struct, frozen=True, omit_defaults=True):
    """The whole contract of one execution. Delivery derives nothing further."""

    handling: Handling
    effects: Effects
    needs: Tier
    data: DataClass
    shortfall: Shortfall
    receipt: bool
    capability: str | None = None
    capability_by: CapabilityBasis | None = None
    choice: AgentChoice | None = None
    """None when the mission answers by itself."""


class ModelStep(Struct, frozen=True, tag="model", tag_field="step"):
    service: Service


class AgentStep(Struct, frozen=True, tag="agent", tag_field="step"):
    agent: str
    outcome: str
    """`answered`, `rejected`, or a kind of failure."""
    seconds: float
    detail: str = ""


class ToolStep(Struct, frozen=True, tag="tool", tag_field="step"):
    tool: str
    verdict: Verdict
    outcome: str
    seconds: float = 0.0


class DeliveryTrace(Struct, frozen=True, omit_defaults=True):
    """The record of one delivery. It holds no text."""

    status: Status
    shape: Shape | None
    steps: tuple[ModelStep | AgentStep | ToolStep, ...]
    seconds: float
    cost: float = 0.0
    reason: str = ""


class Result(Struct, frozen=True, omit_defaults=True):
    """`text` is the answer, or else says why there is none."""

    status: Status
    text: str
    decision: Decision
    tool_calls: tuple[ToolCall, ...] = ()
    """Calls of the caller's own tools, for the caller to make."""
    finish: Finish = "stop"
    usage: Usage = Usage()
    cost: float = 0.0
    agent: str | None = None
    model: str | None = None
    degraded: bool = False
    """A model one tier down answered, as the mission allows."""
    repeated: bool = False
    """This is the first result of an earlier, identical request. Nothing was done again."""
    approval: str | None = None
    """The code of the approval that the work waits for."""
    retry_after: float | None = None
    had_effect: bool = False

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = plain(self)
        return fields | {"decision": self.decision.to_dict()}


class Sequel(Struct, frozen=True):
    """How deferred work ended, attached to the decision that deferred it."""

    status: Status
    decision: str | None


class Receipt(Struct, frozen=True):
    id: str
    decision: str | None
    """None while the turn that came with a key is still being routed."""
    state: ReceiptState
    mission: str | None
    targets: str
    """The agents and tools that were called to act, in order."""
    at: float
    digest: str
    holder: str
    held_until: float
    """The process that is doing the work renews this. Once it has passed, that process is taken to be gone."""
    settled_by: str | None = None
