"""How alike two texts are. Each function takes one text's cosines with every row, or a matrix of them."""

import numpy as np

from rootway.contracts.reasoning import Floats

_ZERO = np.zeros((), np.float32)


def closeness(cosines: Floats) -> Floats:
    """Squared, so that near examples count for much and unrelated ones for nothing."""
    positive = np.maximum(cosines, _ZERO)
    positive *= positive
    return positive


def by_words(overlaps: Floats, meanings: Floats) -> Floats:
    kernel = closeness(meanings)
    kernel += 0.3 * overlaps
    return kernel


def with_encoder(words: Floats, cosines: Floats) -> Floats:
    return words + 3 * closeness(cosines)
