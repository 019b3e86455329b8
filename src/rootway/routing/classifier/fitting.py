"""Fits the tables that the classifier reads: kernel ridge regression across all missions at once."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.algebra import main_axes, solve_ridge
from rootway.routing.classifier.examples import ELSEWHERE, FOREIGN, OUT_OF_SCOPE, TALK, Example, merge
from rootway.routing.classifier.kernels import kernel_for
from rootway.routing.classifier.lexicon import build_index, meanings_of, mutual_overlaps, unit_rows
from rootway.routing.classifier.tables import MANY_MISSIONS, Encoded, Fit, Tables
from rootway.routing.classifier.words import WordVectors, words_of

_RIDGE: Final = 0.13
_AXES: Final = 64
_CROWDED: Final = 0.72
"""The `_rivalry` from which a large roster's missions nearly repeat each other."""
_CROWDED_GAIN: Final = 1.5
"""A crowded roster's kernel is sharper, and would score a new turn that much lower than the calibration expects."""
_BALANCE: Final = 0.5
"""A mission scores more for having more examples. Dividing by this power of their number evens that out."""
_BROAD: Final = 300
_GUESS_RIDGE: Final = 0.5
_GUESS_WIDTH: Final = 80
_GUESS_WEIGHT: Final = 1.5
_GRAMS_TO_MEANING: Final = 4
"""How much longer a text's vector of grams is than its static vector."""
_CLAIMED: Final = 0.25
"""A background sentence this near to an example may be the roster's own business."""
_CLAIMED_BY_WORDS: Final = 0.38
_STRAYS: Final = 5
_SAME: Final = 0.65
_TYPICAL: Final = (0.1, 0.65)
"""Examples that nearly repeat each other score higher than any real turn will."""
_MERGED_LOSS: Final = 0.25
_USUAL_SCORE: Final = 0.4
_USUAL_KINSHIP: Final = 0.4
_USUAL_COUNT: Final = 12
"""A handful of examples says little of what a roster's turns will score, so they are pooled with a usual score."""


class _Rows(NamedTuple):
    labels: NDArray[np.int64]
    weights: NDArray[np.float64]
    said: NDArray[np.bool_]
    missions: int
    is_crowded: bool = False


def fit_tables(examples: Sequence[Example], missions: int, vectors: WordVectors, encodings: Floats | None) -> Tables:
    words = [words_of(example.text) for example in examples]
    labels = np.array([example.label for example in examples])
    likeness = meanings = meanings_of(words, vectors)
    if encodings is not None:
        # Some encoders find all texts alike. Measured from the middle of unrelated ones, they share one scale.
        centre = encodings[labels == missions + ELSEWHERE].mean(0)
        likeness = unit_rows(encodings - centre)
    said = np.array([example.said for example in examples])
    kept = _useful(labels - missions, said, likeness, _CLAIMED_BY_WORDS if encodings is None else _CLAIMED)
    groups = [kept[members] for members in merge(labels[kept], likeness[kept], missions)]
    rows = _Rows(
        labels[[members[0] for members in groups]],
        np.array([sum(examples[member].weight for member in members) for members in groups]),
        np.array([said[members].any() for members in groups]),
        missions,
    )
    sources = np.array([members[0] if len(members) == 1 else -1 for members in groups])
    texts = [[word for member in members for word in words[member]] for members in groups]
    meanings = _pooled(meanings, groups)
    index = build_index(texts, meanings, _axes(meanings, rows))
    overlaps, cosines = mutual_overlaps(index), index.meanings @ index.meanings.T
    encoded = _pooled(likeness, groups)
    rows = rows._replace(is_crowded=missions > MANY_MISSIONS and _rivalry(encoded, rows) > _CROWDED)
    kernel = kernel_for(_kinship(encoded, rows), rows.is_crowded)
    if encodings is None:
        return Tables(rows.labels, sources, kernel, index, _fit(kernel.by_words(overlaps, cosines), rows))

    guesser, senses = _fit_guesser(cosines + overlaps, index.meanings, encoded)
    mutual = kernel.with_encoder(overlaps, cosines, encoded @ encoded.T)
    del cosines
    deep = _fit(mutual, rows)
    del mutual
    fast = _fit(kernel.by_words(overlaps, senses @ senses.T), rows)
    return Tables(rows.labels, sources, kernel, index, fast, Encoded(centre, encoded, deep, guesser, senses))


def _useful(offsets: NDArray[np.int64], said: NDArray[np.bool_], likeness: Floats, claimed: float) -> NDArray[np.int64]:
    """The roster's own examples, and the background sentences that it has no claim to."""
    background = np.flatnonzero(offsets > OUT_OF_SCOPE)
    cosines = likeness[background] @ likeness[offsets < 0].T
    nearest = cosines.max(1)
    # Any two short phrases are somewhat alike, so a bare name claims less small talk than an example does.
    unsaid = (cosines[:, said[offsets < 0]].max(1, initial=0) < claimed) & (nearest < _SAME)
    kinds = [offsets[background] == TALK, offsets[background] == FOREIGN]
    wanted = np.select(kinds, [unsaid, nearest < _SAME], nearest < claimed)
    return np.append(np.flatnonzero(offsets <= OUT_OF_SCOPE), background[wanted])


def _pooled(vectors: Floats, groups: Sequence[NDArray[np.int64]]) -> Floats:
    return unit_rows(np.array([vectors[members].sum(0) for members in groups]))


def _axes(meanings: Floats, rows: _Rows) -> Floats:
    """A small roster's rows count for more than the background's, or the axes would describe that and not them."""
    own = rows.labels < rows.missions
    weights = np.where(own, max(2 * (~own).sum() / own.sum(), 1) ** 0.5, 1).astype(np.float32)
    return main_axes(meanings * weights[:, None])[: 2 * _AXES if rows.missions > MANY_MISSIONS else _AXES]


def _kinship(vectors: Floats, rows: _Rows) -> float:
    """The usual cosine of an example with the nearest other one of its mission."""
    own = np.flatnonzero(rows.labels < rows.missions)
    missions = np.split(own, np.flatnonzero(np.diff(rows.labels[own])) + 1)
    nearest = [np.sort(vectors[one[rows.said[one]]] @ vectors[one].T)[:, -2] for one in missions if len(one) > 1]
    cosines = np.concatenate([*nearest, np.full(_USUAL_COUNT // 2, _USUAL_KINSHIP)])
    return float(np.median(cosines))


def _rivalry(vectors: Floats, rows: _Rows) -> float:
    """The usual cosine of a row with the nearest one of another mission, from a sample."""
    some = np.flatnonzero(rows.labels < rows.missions)[::15]
    return float(np.median((vectors[some] @ vectors.T * (rows.labels[some, None] != rows.labels)).max(1)))


def _fit(kernel: Floats, rows: _Rows) -> Fit:
    targets = np.zeros((len(kernel), rows.missions + ELSEWHERE + 1), np.float32)
    targets[np.arange(len(kernel)), rows.labels] = 1
    solved, diagonal = solve_ridge(kernel, _RIDGE / rows.weights.clip(0.01, 4), targets)
    said = np.flatnonzero((rows.labels < rows.missions) & rows.said)
    balance = _balance(rows)
    solved *= balance
    left_out = targets * balance - solved / diagonal[:, None]
    own = left_out[targets > 0]
    others = np.where(targets > 0, -1, left_out)[:, : rows.missions]
    strays = np.sort(others[rows.labels == rows.missions + FOREIGN].max(1))[-_STRAYS:]
    # A merged row takes several examples out with it, and so scores less than a real turn would.
    usual = own[said] * rows.weights[said].clip(1, 3) ** _MERGED_LOSS
    typical = (usual.sum() + _USUAL_SCORE * _USUAL_COUNT) / (len(said) + _USUAL_COUNT)
    traits = np.array(
        [
            max(strays.sum(), 0) / _STRAYS,
            np.log(np.clip(typical, *_TYPICAL)),
            np.log1p(min(rows.weights[said].sum() / rows.missions, 5)),
        ],
        np.float32,
    )
    return Fit(np.ascontiguousarray(solved.T[: rows.missions + 1]), traits, others.argmax(1), own - others.max(1))


def _balance(rows: _Rows) -> Floats:
    """A factor for each label's score."""
    sizes = np.bincount(rows.labels, rows.weights.clip(max=1), rows.missions)[: rows.missions]
    balance = np.ones(rows.missions + ELSEWHERE + 1, np.float32)
    # A mission of hundreds of examples is broad, and held back as far it would refuse its own turns.
    least = np.where(sizes < _BROAD, 0.65, 0.8)
    balance[: rows.missions] = np.clip((np.median(sizes) / sizes) ** _BALANCE, least, 1.5)
    return balance * _CROWDED_GAIN if rows.is_crowded else balance


def _fit_guesser(kernel: Floats, meanings: Floats, encoded: Floats) -> tuple[Floats, Floats]:
    """The guess is linear in a text's words, so each word's part of it is worked out once."""
    targets = encoded @ main_axes(encoded)[:_GUESS_WIDTH].T
    solved, _ = solve_ridge(kernel, np.full(len(kernel), _GUESS_RIDGE), targets)
    solved *= (_GUESS_WEIGHT * len(kernel) / (float(np.square(kernel @ solved).sum()) or 1.0)) ** 0.5
    guesses = kernel @ solved
    guesser = np.hstack((solved.T @ meanings, solved.T / _GRAMS_TO_MEANING))
    return guesser, np.hstack((guesses, meanings)) / np.sqrt(1 + np.square(guesses).sum(1, keepdims=True))
