"""The `colony` section of rootway.yaml: how agents earn work, and the environment that they share."""

from typing import Annotated

from msgspec import Meta, Struct

from rootway.contracts.markers import CUTOFF, WORKSPACE
from rootway.contracts.units import Seconds, Share


class Team(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A region of the user's own. Its markers steer work towards or away from its members, who alone may place them."""

    members: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    parent: str = WORKSPACE


class Receptor(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Sends `text` to `mission` when a marker of this type, or family such as `danger.*`, rises in `region`."""

    marker: str
    mission: str
    region: str = WORKSPACE
    min_intensity: Annotated[float, Meta(ge=CUTOFF, le=1)] = 0.3
    text: str = "Look into this marker."
    cooldown: Annotated[float, Meta(ge=0, le=86_400)] = 10.0


class Thresholds(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    error_rate: Annotated[float, Meta(gt=0, le=1)] = 0.5
    slow_seconds: Seconds | None = None
    danger_density: Annotated[float, Meta(gt=0, le=1)] = 0.5


class ColonySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    workspace: Annotated[str, Meta(min_length=1, max_length=64)] = "default"
    alpha: Share = 0.3
    beta: Share = 0.0
    trust_floor: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    probing: bool = True
    regions: dict[str, Team] = {}
    receptors: dict[str, Receptor] = {}
    max_depth: Annotated[int, Meta(ge=1, le=20)] = 3
    markers_per_minute: Annotated[int, Meta(ge=1, le=100_000)] = 120
    sweep_seconds: Seconds = 10.0
    health: Thresholds = Thresholds()

    def __post_init__(self) -> None:
        if self.alpha + self.beta > 1:
            raise ValueError(f"alpha and beta add up to {self.alpha + self.beta:g}, but may not exceed 1")
