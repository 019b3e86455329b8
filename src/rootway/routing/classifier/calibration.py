"""Turns scores into chances that mean the same on every roster.

Two questions are kept apart: whether any mission owns the turn, and which one if so. `benchmarks/calibrate.py`
fits the numbers below, over rosters of many sizes.
"""

from collections.abc import Sequence
from math import exp, sqrt
from operator import mul
from typing import Final, NamedTuple


class Clues(NamedTuple):
    """What tells an owned turn from one that is not."""

    constant: float
    lead: float
    """The `height` of the best mission's score."""
    background: float
    """The score of small talk and of other subjects."""
    meaning: float
    """The cosine with the best mission's nearest example, by static vectors."""
    overlap: float
    """The same, by grams."""
    typical: float
    """What the roster's own examples score when left out. Narrow missions score high, and ask more of a turn."""
    fewness: float
    """One over the number of missions."""
    depth: float
    """The logarithm of the number of examples to a mission."""


class Scale(NamedTuple):
    sharpness: float
    weights: Clues


WORDS_ALONE: Final = Scale(12.5, Clues(-0.44, 10.0, -1.12, 1.86, 0.67, -5.02, 1.31, -0.47))
FAST: Final = Scale(10.75, Clues(-0.35, 8.09, -0.62, 2.28, 2.26, -5.33, 1.28, -0.46))
DEEP: Final = Scale(12.5, Clues(-1.47, 10.92, -0.1, 1.53, 1.18, -4.98, 1.1, -0.38))


def height(score: float) -> float:
    """A gap between two low scores says more than the same gap between high ones."""
    return sqrt(score + 0.02) if score > -0.02 else 0.0


def owned_chance(scale: Scale, clues: Sequence[float]) -> float:
    return 1 / (1 + exp(min(-sum(map(mul, scale.weights, clues)), 50.0)))


def odds(scale: Scale, scores: Sequence[float]) -> list[float]:
    """In proportion to each mission's chance."""
    sharpness = scale.sharpness
    return [exp(sharpness * height(score)) for score in scores]
