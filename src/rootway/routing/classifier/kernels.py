"""How alike two texts are.

Each kernel takes one text's cosines with every row, or a matrix of them, and
writes over all but the overlaps: a matrix is tens of megabytes.
"""

from typing import Final

import numpy as np

from rootway.contracts.reasoning import Floats

# numpy takes an array as it is, but converts a Python number at each call.
_ZERO: Final = np.zeros((), np.float32)
_SPELLING: Final = np.array(0.25, np.float32)
_ENCODER: Final = np.array(3.0, np.float32)


def floor_for(kinship: float) -> Floats:
    """The cosine at which two texts count as unrelated, given how near a mission's examples are to each other.

    A broad mission with a few examples has to reach far. A narrow one is better told from its neighbours close up.
    """
    return np.array(np.interp(kinship, (0.3, 0.7), (-0.1, 0.08)), np.float32)


def by_words(floor: Floats, overlaps: Floats, meanings: Floats) -> Floats:
    kernel = _closeness(floor, meanings)
    kernel += _SPELLING * overlaps
    return kernel


def with_encoder(floor: Floats, overlaps: Floats, meanings: Floats, cosines: Floats) -> Floats:
    kernel = _closeness(floor, cosines)
    kernel *= _ENCODER
    kernel += by_words(floor, overlaps, meanings)
    return kernel


def _closeness(floor: Floats, cosines: Floats) -> Floats:
    """Squared, so that near examples count for much and unrelated ones for nothing."""
    cosines -= floor
    np.maximum(cosines, _ZERO, out=cosines)
    cosines *= cosines
    return cosines
