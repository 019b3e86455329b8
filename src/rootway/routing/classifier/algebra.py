"""The linear algebra of the classifier, where numpy's own routines ask too high a price."""

from contextlib import suppress
from functools import lru_cache
from math import sqrt
from typing import Final

import numpy as np
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats

_ONE_THREAD: Final = 400_000
"""OpenBLAS shares a product of more elements among threads, and on a busy machine waits milliseconds for them."""
_SMALL: Final = 192
_MOST_GAIN: Final = 2.0


def product(matrix: Floats, vector: Floats) -> Floats:
    """A matrix times a vector, on the calling thread."""
    if matrix.size > _ONE_THREAD and len(matrix) > 1:
        half = len(matrix) // 2
        return np.concatenate((product(matrix[:half], vector), product(matrix[half:], vector)))
    whole: Floats = matrix.dot(vector)
    return whole


def sum_of(rows: Floats) -> Floats:
    """As a product, which is several times quicker than `sum`."""
    total: Floats = _ones(len(rows)).dot(rows)
    return total


@lru_cache(512)
def _ones(count: int) -> Floats:
    return np.ones(count, np.float32)


def inverse_length(vector: Floats) -> float:
    """1 for a vector of zeros."""
    return 1 / sqrt(vector.dot(vector) or 1.0)


def main_axes(rows: Floats) -> Floats:
    """The principal directions of the rows, one to a row, the greatest first."""
    return np.ascontiguousarray(np.linalg.eigh(rows.T @ rows).eigenvectors.T[::-1])


def solve_ridge(kernel: Floats, ridge: NDArray[np.float64], targets: Floats) -> tuple[Floats, Floats]:
    """With `ridge` added to the kernel's diagonal: its inverse times the targets, and that inverse's diagonal.

    Clipped cosines can leave a kernel short of positive definite. The ridge is then raised until about half is to
    spare, since one that only just suffices gives huge weights that fit nothing.
    """
    factor = np.empty_like(kernel)
    for _ in range(16):
        factor[:] = kernel
        factor[np.diag_indices_from(factor)] += ridge
        with suppress(np.linalg.LinAlgError):
            if _greatest_gain(_invert_factor(factor), np.sqrt(ridge, dtype=np.float32)) < _MOST_GAIN:
                return factor.T @ (factor @ targets), np.einsum("ij,ij->j", factor, factor)
        ridge = ridge * 2
    raise ValueError("The examples' vectors are not all finite.")


def _greatest_gain(factor: Floats, scale: Floats) -> float:
    """About the greatest eigenvalue of the inverse times the ridge, by power iteration. A sound kernel's is under 1."""
    vector = np.random.default_rng(0).standard_normal(len(factor), np.float32)
    for _ in range(6):
        vector = scale * (factor.T @ (factor @ (scale * vector * inverse_length(vector))))
    return 1 / inverse_length(vector)


def _invert_factor(matrix: Floats) -> Floats:
    """Replaces a matrix by the inverse of its Cholesky factor. numpy would work on several copies in doubles."""
    if len(matrix) <= _SMALL:
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return matrix
    half = len(matrix) // 2
    first, below, last = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    below[:] = below @ _invert_factor(first).T
    last -= below @ below.T
    below[:] = -_invert_factor(last) @ (below @ first)
    matrix[:half, half:] = 0
    return matrix
