"""What can be learned, and how much of it may be activated without a person."""

from typing import Final, Literal, get_args

from msgspec import Struct

from rootway.contracts.units import Positive

LowRisk = Literal["thresholds", "calibration", "confusions", "priors"]
ArtifactClass = Literal["classifier", "rules", LowRisk]
"""Precedence, privacy floors and governance are not among them, and so cannot be learned."""
CLASSES: Final[tuple[ArtifactClass, ...]] = get_args(ArtifactClass)


class LearningSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    automatic: tuple[LowRisk, ...] = ()
    """Classes that may activate by themselves, once they have earned it."""
    every_hours: Positive = 24.0
    cases: tuple[str, ...] = ()
    """Files of labelled cases that every candidate is judged on."""
    holdout: str | None = None
