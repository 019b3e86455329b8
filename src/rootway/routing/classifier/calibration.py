"""Turns scores into chances that mean the same on every roster.

Two questions are kept apart: whether any mission owns the turn, and which one if so. `benchmarks/calibrate.py`
fits the numbers below, over rosters of many sizes.
"""

from collections.abc import Sequence
from math import exp, log, sqrt
from operator import mul
from typing import Final, NamedTuple


class Clues(NamedTuple):
    """What tells an owned turn from one that is not."""

    constant: float
    lead: float
    """The `height` of the best mission's score."""
    claims: float
    """The sum of the leaders' scores above nothing: a turn that lies between missions is seldom nobody's."""
    typical: float
    """The logarithm of what the roster's examples score when left out. Narrow missions ask more of a turn."""
    depth: float
    """The logarithm of the number of examples to a mission, up to five."""


class Scale(NamedTuple):
    sharpness: float
    weights: Clues


WORDS_ALONE: Final = Scale(12.0, Clues(-3.63, 11.27, 1.36, -1.83, -1.38))
FAST: Final = Scale(11.5, Clues(-4.24, 10.28, 1.65, -2.54, -1.26))
DEEP: Final = Scale(12.25, Clues(-4.08, 11.79, 1.3, -1.83, -1.35))
SCALES: Final = (WORDS_ALONE, FAST, DEEP)
_NOISE: Final = 0.24


def for_roster(scale: Scale, missions: int, typical: float) -> Scale:
    """Among many missions a score is shared out thinly, so the same gap says more. `typical` is as in `Clues`."""
    crowding = 0.1 * max(log(missions / 32), 0) / exp(typical)
    return scale._replace(sharpness=scale.sharpness * (1 + crowding))


def height(score: float) -> float:
    """A gap between two low scores says more than the same gap between high ones."""
    return sqrt(score + 0.02) if score > -0.02 else 0.0


def owned_chance(scale: Scale, clues: Sequence[float]) -> float:
    chance = 1 / (1 + exp(min(-sum(map(mul, scale.weights, clues)), 50.0)))
    # A roster of a few examples forgives low scores, but a score that gibberish would earn is no evidence at all.
    return chance if clues[1] >= _NOISE else chance * (clues[1] / _NOISE) ** 5


def above_noise(score: float) -> float:
    """From 0 for a score that unrelated text earns by accident, to 1 for one that it seldom does."""
    return min(max((score - 0.02) / 0.06, 0.0), 1.0)


def odds(scale: Scale, scores: Sequence[float]) -> list[float]:
    """In proportion to each mission's chance."""
    sharpness = scale.sharpness
    return [exp(sharpness * height(score)) for score in scores]
