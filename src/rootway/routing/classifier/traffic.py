"""How common it is that no mission owns a turn. The more common, the more a weak match has to show."""

from collections.abc import Sequence
from typing import Final

USUAL_SHARE: Final = 0.2
"""What the calibration assumes."""
_PSEUDO_TURNS: Final = 20


def unowned_factor(share: float | None) -> float:
    """Multiplies the odds that a turn is unowned. It never falls under a half: gibberish must still be refused."""
    if share is None:
        return 1.0
    return max(share / (1 - share) * (1 - USUAL_SHARE) / USUAL_SHARE, 0.5)


def estimate_share(unowned: Sequence[float], assumed: float | None = None) -> float:
    """The share of no-match in real traffic, without labels, by expectation and maximisation.

    `unowned` holds the last scorer's chance for turns that had no thread to lean on, scored under `assumed`.
    """
    share = USUAL_SHARE
    for _ in range(30):
        factor = unowned_factor(share) / unowned_factor(assumed)
        expected = sum(factor * chance / (factor * chance + 1 - chance) for chance in unowned)
        share = (expected + USUAL_SHARE * _PSEUDO_TURNS) / (len(unowned) + _PSEUDO_TURNS)
    return min(max(round(share, 2), 0.01), 0.99)
