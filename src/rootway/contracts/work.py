"""What an agent or a tool is given, and what comes back."""

from typing import Any, Final, Literal

from msgspec import Struct

from rootway.contracts.markers import MarkerView
from rootway.contracts.terms import Access, DataClass, Effects

MAX_REPLY_BYTES: Final = 16 * 1024 * 1024

FailureKind = Literal[
    "misconfigured",
    "unreachable",
    "unauthorized",
    "busy",
    "bad_request",
    "timeout",
    "disconnected",
    "crashed",
    "bad_reply",
]


class Said(Struct, frozen=True, gc=False):
    role: Literal["user", "assistant"]
    text: str


class Task(Struct, frozen=True, kw_only=True):
    """One turn's work. This is also the JSON that an `http` agent is sent."""

    text: str
    thread: str | None
    mission: str
    decision: str
    idempotency_key: str
    capability: str | None = None
    principal: str = "operator"
    user: str | None = None
    """A thread belongs to its principal and user: two of them may give their threads the same name."""
    data: DataClass = "any"
    history: tuple[Said, ...] = ()
    """The earlier turns that this mission may see, oldest first."""
    markers: tuple[MarkerView, ...] = ()


class Handoff(Struct, frozen=True):
    """Further work for another mission. It is a new request, governed like any other."""

    mission: str
    text: str


class Answer(Struct, frozen=True, tag=True):
    text: str
    markers: tuple[Any, ...] = ()
    """Placements, or mappings like them, as yet unchecked: a bad marker must not cost the user the answer."""
    handoff: Handoff | None = None


class Rejection(Struct, frozen=True, tag=True):
    """The worker declines the turn and has done nothing."""

    reason: str = ""
    """The worker's own words. They may quote the user, so they stay out of the ledger."""


class Failure(Struct, frozen=True, tag=True):
    kind: FailureKind
    done: Literal["no", "unknown"]
    """`no` only when the work certainly never began. After `unknown`, work with effects is never tried again."""
    detail: str
    """The router's own words, with no key and no user's text, so it is safe to record."""


WorkResult = Answer | Rejection | Failure


class ToolInfo(Struct, frozen=True, kw_only=True):
    """One callable tool. Its effects, access and locality come from the config alone."""

    name: str
    """What a model calls it: the config's name, or `server__tool` for a tool of an MCP server."""
    source: str
    """The entry under `tools:` that it comes from."""
    description: str
    parameters: dict[str, Any]
    effects: Effects
    access: Access
    local: bool
    listed_as: str | None = None
    """Its name on its MCP server."""


class ToolOutput(Struct, frozen=True, tag=True):
    text: str
    failed: bool = False
    """The tool ran and reported an error, which `text` tells. It may have done part of its work."""


ToolOutcome = ToolOutput | Failure


class Probe(Struct, frozen=True):
    """Whether an agent or tool looks ready. A probe gives it no work."""

    name: str
    ok: bool
    detail: str
