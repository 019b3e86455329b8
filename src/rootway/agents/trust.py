"""Trust: earned slowly by good work, lost by failures and violations, and fading no lower than its tier."""

from typing import Final, Literal

from rootway.contracts.choice import Trust
from rootway.contracts.units import DAY

TrustTier = Literal["full", "high", "medium", "low", "untrusted"]

TIERS: Final[tuple[tuple[float, TrustTier], ...]] = (
    (0.9, "full"),
    (0.7, "high"),
    (0.5, "medium"),
    (0.3, "low"),
    (0.0, "untrusted"),
)
NEUTRAL: Final = 0.5
NEW: Final = Trust(NEUTRAL, 0.0)
DAILY_DECAY: Final = 0.99
VIOLATIONS_TO_QUARANTINE: Final = 3

_GAIN: Final = 0.01
_LOSS: Final = 0.02
_VIOLATION_COST: Final = 0.1


def tier_of(score: float) -> tuple[float, TrustTier]:
    return next(tier for tier in TIERS if score >= tier[0])


def score_at(trust: Trust, now: float) -> float:
    """The score after each whole day without news of the agent."""
    if now - trust.at < DAY:
        return trust.score
    return max(tier_of(trust.score)[0], trust.score * DAILY_DECAY ** int((now - trust.at) // DAY))


def after_outcome(trust: Trust, success: bool, now: float) -> Trust:
    score = score_at(trust, now)
    return Trust(score + _GAIN * (1 - score) if success else score * (1 - _LOSS), now, trust.violations)


def after_violation(trust: Trust, now: float) -> Trust:
    return Trust(max(0.0, score_at(trust, now) - _VIOLATION_COST), now, trust.violations + 1)


def after_release(trust: Trust, now: float) -> Trust:
    """A clean slate, and enough trust to pass any floor that a roster may set."""
    return Trust(max(NEUTRAL, score_at(trust, now)), now)
