"""The compiled tables that the classifier reads, and their form in a cache."""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.kernels import Kernel
from rootway.routing.classifier.lexicon import Index

VERSION: Final = 14
"""Raise it with any change in this package that moves a score: it is part of the address of all that is cached."""

MANY_MISSIONS: Final = 200
_THOROUGH_MISSIONS: Final = 8
_THOROUGH_SCORE: Final = 0.35


class Fit(Struct, frozen=True):
    weights: Floats
    """Times a text's kernel, gives a score for each mission and then one for `out_of_scope`."""
    traits: Floats
    """The score that the roster's language alone earns, then the last two of `calibration.Clues`."""
    rivals: NDArray[np.int64]
    """For each row, were it left out of the fit: the best mission but its own,"""
    margins: Floats
    """and by how much its own leads."""


class Encoded(Struct, frozen=True):
    """The tables that need an encoder."""

    centre: Floats
    vectors: Floats
    fit: Fit
    guesser: Floats
    """Guesses a text's sentence vector from its words, which lends the fast rung some of what the encoder knows."""
    senses: Floats
    """Each row's guessed vector and static vector, joined."""


class Tables(Struct, frozen=True):
    labels: NDArray[np.int64]
    sources: NDArray[np.int64]
    """The example behind each row, or -1 where several were merged."""
    kernel: Kernel
    index: Index
    fit: Fit
    encoded: Encoded | None = None


def is_thorough(tables: Tables) -> bool:
    """Whether there are missions enough, each with examples that cover one another, to trust low chances."""
    if tables.encoded is None:
        return False
    fit = tables.encoded.fit
    return len(fit.weights) > _THOROUGH_MISSIONS and fit.traits.item(1) >= np.log(_THOROUGH_SCORE)


def to_arrays(part: Struct, prefix: str = "") -> dict[str, NDArray[Any]]:
    arrays: dict[str, NDArray[Any]] = {}
    for name, value in structs.asdict(part).items():
        if isinstance(value, Struct):
            arrays |= to_arrays(value, f"{prefix}{name}.")
        elif value is not None:
            arrays[prefix + name] = value
    return arrays


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Tables:
    def under(prefix: str) -> dict[str, Any]:
        return {key.rpartition(".")[2]: value for key, value in arrays.items() if key.rpartition(".")[0] == prefix}

    encoded = Encoded(**under("encoded"), fit=Fit(**under("encoded.fit"))) if under("encoded") else None
    kernel, index = Kernel(**under("kernel")), Index(**under("index"))
    return Tables(**under(""), kernel=kernel, index=index, fit=Fit(**under("fit")), encoded=encoded)
