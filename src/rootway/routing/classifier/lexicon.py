"""Measures how much of a text's spelling and word meanings each example shares."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import log
from struct import pack
from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.algebra import inverse_length, sum_of
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.words import SpelledVectors, WordVectors, grams_of, is_latin

_CACHE_BYTES: Final = 24 << 20
_READY_WORDS: Final = 1500
_DAMPING: Final = 0.4  # Keeps one rare word from drowning the rest of a text.


class Index(Struct, frozen=True):
    """Gram g is in the rows `rows[starts[g]:starts[g + 1]]`, and adds the matching `weights` to their overlap."""

    grams: NDArray[np.uint8]
    """UTF-8, one to a line."""
    rarity: Floats
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    weights: Floats
    axes: Floats
    """The directions in which the rows' static vectors vary most. The others say little, and each turn would pay."""
    meanings: Floats
    """Each row's static vector, scaled to unit length and then measured along the axes."""


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def meaning_of(word: str, vectors: WordVectors) -> Floats:
    # The table spells other scripts byte by byte, which makes all their words look alike.
    vector = (vectors if is_latin(word) else SpelledVectors(vectors.width)).vector(word)
    damped: Floats = vector * inverse_length(vector) ** _DAMPING
    return damped


def meanings_of(texts: Sequence[Collection[str]], vectors: WordVectors) -> Floats:
    """The static vector of each text, given as its words."""
    meaning = cache(lambda word: meaning_of(word, vectors))
    totals = np.zeros((len(texts), vectors.width), np.float32)
    for total, words in zip(totals, texts, strict=True):
        total += sum(map(meaning, words))
    return unit_rows(totals)


def build_index(texts: Sequence[Iterable[str]], meanings: Floats, axes: Floats) -> Index:
    column: dict[str, int] = {}
    columns_of = cache(lambda word: [column.setdefault(gram, len(column)) for gram in grams_of(word)])
    counts = [Counter(gram for word in words for gram in columns_of(word)) for words in texts]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(count) for count in counts])
    columns = np.fromiter((gram for count in counts for gram in count), np.int64)
    holders = np.bincount(columns, minlength=len(column))
    rarity = (np.log((1 + len(texts)) / (1 + holders)) + 1).astype(np.float32)
    weights = np.fromiter((times for count in counts for times in count.values()), np.float32) * rarity[columns]
    weights *= rarity[columns] / np.sqrt(np.bincount(rows, weights**2))[rows]
    order = columns.argsort(kind="stable")
    grams = np.frombuffer("\n".join(column).encode(), np.uint8)
    return Index(grams, rarity, np.append(0, holders.cumsum()), rows[order], weights[order], axes, meanings @ axes.T)


def mutual_overlaps(index: Index) -> Floats:
    """The cosine of every two rows' grams."""
    size = len(index.meanings)
    overlaps = np.zeros((size, size), np.float32)
    step = 1024
    for first in range(0, len(index.rarity), step):
        starts = index.starts[first : first + step + 1]
        span = slice(starts[0], starts[-1])
        columns = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        block = np.zeros((size, step), np.float32)
        block[index.rows[span], columns] = index.weights[span] / index.rarity[first + columns]
        overlaps += block @ block.T
    return overlaps


class Lexicon:
    """A text is the sum of its words' shares. Shares and postings are bytes, which join far faster than arrays."""

    def __init__(self, index: Index, guesser: Floats | None, vectors: WordVectors, speller: Speller) -> None:
        self._axes, self._vectors, self._speller = index.axes, vectors, speller
        self._size, axis_count = index.meanings.shape
        self._guesser = np.empty((0, axis_count + self._size), np.float32) if guesser is None else guesser
        rows, weights = index.rows.astype(np.int64).tobytes(), index.weights.astype(np.float64).tobytes()
        spans = pairwise((index.starts * 8).tolist())
        grams = zip(index.grams.tobytes().decode().split("\n"), (index.rarity**2).tolist(), spans, strict=True)
        self._postings = {gram: (mass, rows[start:end], weights[start:end]) for gram, mass, (start, end) in grams}
        self._unseen_mass = (log(1 + self._size) + 1) ** 2
        # A share holds its grams' squared length, its static vector, its guessed one, the static one along the axes,
        # and its grams' product with each row.
        static, guess, axes, self._length = accumulate((1 + vectors.width, len(self._guesser), axis_count, self._size))
        self._static, self._along_axes = slice(1, static), slice(guess, axes)
        self._whole, self._sense, self._by_grams = slice(1, guess), slice(static, axes), slice(axes, None)
        room = max(_CACHE_BYTES // (4 * self._length), 2 * _READY_WORDS)
        self._share = lru_cache(room)(self._share_of)
        for word in speller.commonest(_READY_WORDS):
            self._share(word)

    def measure(self, words: Collection[str]) -> tuple[Floats, Floats, Floats]:
        """The cosine with each row by grams, the text's sense, and the sum of its shares.

        A sense is the guessed and the static vector together: scaled to unit length, then cut down to the axes.
        """
        total = sum_of(np.ndarray((len(words), self._length), np.float32, b"".join(map(self._share, words))))
        overlaps = total[self._by_grams]
        overlaps *= (total.item(0) or 1.0) ** -0.5
        return overlaps, total[self._sense] * inverse_length(total[self._whole]), total

    def meaning(self, total: Floats) -> Floats:
        """The sense without the guess, from a sum of shares."""
        return total[self._along_axes] * inverse_length(total[self._static])

    def _share_of(self, word: str) -> bytes:
        word = self._speller.word(word)
        grams, vector = grams_of(word), meaning_of(word, self._vectors)
        found = [*filter(None, map(self._postings.get, grams))] or [(self._unseen_mass, b"", b"")]
        masses, rows, weights = zip(*found, strict=True)
        mass = sum(masses) + (len(grams) - len(found)) * self._unseen_mass
        overlaps = np.bincount(np.frombuffer(b"".join(rows), np.int64), np.frombuffer(b"".join(weights)), self._size)
        likeness = np.concatenate((self._axes.dot(vector), overlaps), dtype=np.float32)
        return b"".join((pack("f", mass), vector.data, self._guesser.dot(likeness).data, likeness.data))
