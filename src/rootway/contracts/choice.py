"""Which agent does a turn's work, with everything that the choice saw."""

from typing import Literal

from msgspec import Struct

from rootway.contracts.markers import Trace

Band = Literal["clear", "strained", "dangerous"]
Ending = Literal["success", "failure", "busy", "excused"]
"""`busy`: the agent declined for lack of room. `excused`: the work ended through no fault or merit of the agent."""


class Blend(Struct, frozen=True, array_like=True, gc=False):
    alpha: float = 0.3
    beta: float = 0.0
    trust_floor: float = 0.0


class Trust(Struct, frozen=True, array_like=True, gc=False):
    """A score as it was at `at`, before any decay."""

    score: float
    at: float
    violations: int = 0


class Standing(Struct, frozen=True, array_like=True, gc=False):
    """One candidate's record and markers. It holds for any clock reading, until the next fact about the agent."""

    agent: str
    composite: float
    weight: float | None
    """None when it could not be read."""
    trust: Trust
    markers: tuple[Trace, ...] = ()
    dangerous_until: float = 0.0
    strained_until: float = 0.0
    held_until: float = 0.0
    """Until then it is not probed: it is full, or has a warning that a success would not disprove."""
    probe_due: int = 0
    """The turn of this capability from which it may be probed."""


class AgentChoice(Struct, frozen=True, array_like=True, gc=False):
    order: tuple[str, ...]
    """The agents to try, first to last. Empty when none is eligible."""
    mission: str
    capability: str
    """The mission's name when no capability was asked for."""
    fallback_from: str | None
    at: float
    blend: Blend
    standings: tuple[Standing, ...]
    probe_turn: int | None = None
    """The capability's turn count, when this turn was allowed to be a probe."""
    probe: bool = False
    """The first agent is being tried out, ahead of the one that ranked best."""
