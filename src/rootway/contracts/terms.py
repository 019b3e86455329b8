"""Closed vocabularies that the config, the record and the policy share."""

from typing import Final, Literal

Access = Literal["open", "approval", "blocked"]
DataClass = Literal["any", "local_only"]
Effects = Literal["none", "reversible", "irreversible"]
Shortfall = Literal["fail", "one_tier_down", "defer"]
Tier = Literal["light", "standard", "frontier"]
Consequence = Literal["low", "normal", "high"]
Role = Literal["operator", "user", "agent", "metrics"]

TIERS: Final[tuple[Tier, ...]] = ("light", "standard", "frontier")
AUTO: Final = "auto"
GENERAL: Final = "general"


def default_access(effects: Effects) -> Access:
    """For a mission or a tool whose `access` is not written."""
    return "approval" if effects == "irreversible" else "open"
