"""Markers: the fading signs that agents, operators and the router leave in the environment."""

from typing import Any, Final, Literal

from msgspec import Struct

MarkerType = Literal[
    "path.hot",
    "resource.available",
    "resource.depleted",
    "resource.contested",
    "quality.high",
    "quality.low",
    "danger.error_prone",
    "danger.quarantined",
    "danger.untrusted",
    "opportunity.found",
]
Author = Literal["agent", "operator", "system"]

WORKSPACE: Final = "workspace"
CUTOFF: Final = 0.05
"""A marker fainter than this is gone, whether or not a sweep has come by."""
FOREVER: Final = 1e300
"""The half-life of a permanent marker. JSON has no infinity."""


class Placement(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A request to place a marker, or to reinforce the one of this type that the region already has."""

    type: str
    region: str | None = None
    """An agent's own region if left out. In an agent's reply, `run` is the region of the turn that it answers."""
    intensity: float | None = None
    reinforcement: float = 0.2
    half_life: float | None = None
    permanent: bool = False
    payload: dict[str, Any] = {}
    tags: tuple[str, ...] = ()


class MarkerAddress(Struct, frozen=True, forbid_unknown_fields=True):
    type: str
    region: str | None = None


class MarkerView(Struct, frozen=True, kw_only=True):
    """A marker as it stands at the moment of reading. `half_life` is None for a permanent one."""

    id: str
    type: str
    region: str
    intensity: float
    current_intensity: float
    steering: float
    """The part of the current intensity that routing believes."""
    half_life: float | None
    placed_by: str
    placed_at: float
    sources: tuple[str, ...]
    reinforcement_count: int = 0
    last_reinforced_at: float | None = None
    payload: dict[str, Any] = {}
    tags: tuple[str, ...] = ()


class Trace(Struct, frozen=True, array_like=True, gc=False):
    """An intensity at one moment, from which the intensity at any later one follows."""

    type: str
    intensity: float
    at: float
    half_life: float
