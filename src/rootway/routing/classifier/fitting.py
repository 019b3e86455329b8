"""Fits the tables that the classifier reads: kernel ridge regression across all missions at once."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier import kernels
from rootway.routing.classifier.examples import ELSEWHERE, OUT_OF_SCOPE, TALK, Example, merge
from rootway.routing.classifier.lexicon import Index, build_index, meanings_of, mutual_overlaps, unit_rows
from rootway.routing.classifier.words import WordVectors, words_of

VERSION: Final = 1
"""Raise it with any change in this package that moves a score: it is part of the tables' address."""

_RIDGE: Final = 0.2
_GUESS_RIDGE: Final = 0.5
_GUESS_WIDTH: Final = 128
_CLAIMED: Final = 0.28
"""A background sentence this near to an example may be the roster's own business."""
_CLAIMED_BY_WORDS: Final = 0.38


class Fit(Struct, frozen=True):
    weights: Floats
    """Times a text's kernel, gives a score for each mission and then one for each label that is none."""
    typical: Floats
    """The mean score of an example for its own mission, were it left out of the fit."""


class Encoded(Struct, frozen=True):
    """The tables that need an encoder."""

    centre: Floats
    vectors: Floats
    fit: Fit
    guesser: Floats
    """Guesses a text's sentence vector from its words, which lends the fast rung some of what the encoder knows."""
    guesses: Floats


class Tables(Struct, frozen=True):
    labels: NDArray[np.int64]
    index: Index
    fit: Fit
    encoded: Encoded | None = None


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
    return Tables(arrays["labels"], Index(**under("index")), Fit(**under("fit")), encoded)


def fit_tables(examples: Sequence[Example], missions: int, vectors: WordVectors, encodings: Floats | None) -> Tables:
    words = [words_of(example.text) for example in examples]
    labels = np.array([example.label for example in examples])
    meanings = meanings_of(words, vectors)
    if encodings is None:
        likeness, claimed = meanings, _CLAIMED_BY_WORDS
    else:
        # Some encoders find all texts alike. Measured from the middle of unrelated ones, they share one scale.
        centre = encodings[labels == missions + ELSEWHERE].mean(0)
        likeness, claimed = unit_rows(encodings - centre), _CLAIMED
    background = labels > missions + OUT_OF_SCOPE
    nearest = (likeness[background] @ likeness[labels < missions].T).max(1)
    kept = np.append(np.flatnonzero(~background), np.flatnonzero(background)[nearest < claimed])
    rows = [kept[members] for members in merge(labels[kept], likeness[kept])]

    labels = labels[[members[0] for members in rows]]
    weights = np.array([sum(examples[member].weight for member in members) for members in rows])
    texts = [[word for member in members for word in words[member]] for members in rows]
    index = build_index(texts, _pooled(meanings, rows))
    cosines = index.meanings @ index.meanings.T
    by_words = kernels.by_words(mutual_overlaps(index), cosines)
    if encodings is None:
        return Tables(labels, index, _fit(by_words, labels, weights, missions))

    encoded = _pooled(likeness, rows)
    guesser, guesses = _fit_guesser(by_words + cosines, encoded)
    fast = _fit(by_words + kernels.closeness(guesses @ guesses.T), labels, weights, missions)
    deep = _fit(kernels.with_encoder(by_words, encoded @ encoded.T), labels, weights, missions)
    return Tables(labels, index, fast, Encoded(centre, encoded, deep, guesser, guesses))


def _pooled(vectors: Floats, rows: Sequence[NDArray[np.int64]]) -> Floats:
    return unit_rows(np.array([vectors[members].sum(0) for members in rows]))


def _fit(kernel: Floats, labels: NDArray[np.int64], weights: NDArray[np.float64], missions: int) -> Fit:
    targets = np.zeros((len(labels), missions + ELSEWHERE + 1), np.float32)
    targets[np.arange(len(labels)), labels] = 1
    kernel[np.diag_indices_from(kernel)] += _RIDGE / weights
    inverse = np.linalg.inv(kernel)
    solved = inverse @ targets
    owned = np.flatnonzero(labels < missions)
    left_out = 1 - solved[owned, labels[owned]] / inverse.diagonal()[owned]
    return Fit(np.ascontiguousarray(solved.T), left_out.mean(keepdims=True))


def _fit_guesser(kernel: Floats, encoded: Floats) -> tuple[Floats, Floats]:
    main_axes = np.linalg.eigh(encoded.T @ encoded).eigenvectors[:, -_GUESS_WIDTH:]
    targets = encoded @ main_axes
    kernel[np.diag_indices_from(kernel)] += _GUESS_RIDGE
    solved = np.linalg.solve(kernel, targets).astype(np.float32)
    return np.ascontiguousarray(solved.T), unit_rows(targets - _GUESS_RIDGE * solved)
