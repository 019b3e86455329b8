"""How alike two texts are."""

from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats

# numpy takes an array as it is, but converts a Python number at each call.
_ZERO: Final = np.zeros((), np.float32)
_SPELLING: Final = np.array(0.25, np.float32)
_ENCODER: Final = np.array(3.0, np.float32)


class Kernel(Struct, frozen=True):
    """Takes one text's cosines with every row, or a matrix of them.

    It writes over all but the overlaps: a matrix is tens of megabytes.
    """

    floor: Floats
    """The cosine at which two texts count as unrelated."""
    is_crowded: NDArray[np.bool_]
    """Whether missions nearly repeat each other, so that only a close likeness tells them apart."""

    def by_words(self, overlaps: Floats, meanings: Floats) -> Floats:
        kernel = self._closeness(meanings)
        kernel += _SPELLING * overlaps
        return kernel

    def with_encoder(self, overlaps: Floats, meanings: Floats, cosines: Floats) -> Floats:
        kernel = self._closeness(cosines)
        kernel *= _ENCODER
        kernel += self.by_words(overlaps, meanings)
        return kernel

    def _closeness(self, cosines: Floats) -> Floats:
        """Squared or cubed, so that near examples count for much and unrelated ones for nothing."""
        cosines -= self.floor
        np.maximum(cosines, _ZERO, out=cosines)
        cosines *= cosines * cosines if self.is_crowded else cosines
        return cosines


def kernel_for(kinship: float, is_crowded: bool) -> Kernel:
    """`kinship` says how near a mission's examples are to each other.

    A broad mission with a few examples has to reach far. A narrow one is better told from its neighbours close up.
    """
    return Kernel(np.array(np.interp(kinship, (0.3, 0.7), (-0.1, 0.08)), np.float32), np.array(is_crowded))
