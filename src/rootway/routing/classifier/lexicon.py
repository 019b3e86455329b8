"""Measures how much of a text's spelling and word meanings each example shares."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import log
from struct import pack
from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.algebra import main_axes
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.words import SpelledVectors, WordVectors, grams_of, is_latin

_CACHE_BYTES: Final = 24 << 20
_READY_WORDS: Final = 2000
_KEPT_WIDTH: Final = 128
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
    """Turns a static vector so that the directions in which the rows vary most come first."""
    meanings: Floats
    """Each row's static vector: of unit length, turned, and cut short. The rest says little, and each turn pays."""


def unit_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def meaning_of(word: str, vectors: WordVectors) -> Floats:
    # The table spells other scripts byte by byte, which makes all their words look alike.
    vector = (vectors if is_latin(word) else SpelledVectors(vectors.width)).vector(word)
    damped: Floats = vector * (float(vector @ vector) or 1.0) ** (-_DAMPING / 2)
    return damped


def meanings_of(texts: Sequence[Collection[str]], vectors: WordVectors) -> Floats:
    """The static vector of each text, given as its words."""
    meaning = cache(lambda word: meaning_of(word, vectors))
    totals = np.zeros((len(texts), vectors.width), np.float32)
    for total, words in zip(totals, texts, strict=True):
        total += sum(map(meaning, words))
    return unit_rows(totals)


def build_index(texts: Sequence[Iterable[str]], meanings: Floats) -> Index:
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
    starts, axes = np.append(0, holders.cumsum()), main_axes(meanings)
    return Index(grams, rarity, starts, rows[order], weights[order], axes, meanings @ axes[:_KEPT_WIDTH].T)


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
        self._size, self._kept = index.meanings.shape
        self._guesser = np.empty((0, self._kept + self._size), np.float32) if guesser is None else guesser
        rows, weights = index.rows.astype(np.int64).tobytes(), index.weights.astype(np.float64).tobytes()
        spans = pairwise((index.starts * 8).tolist())
        grams = zip(index.grams.tobytes().decode().split("\n"), (index.rarity**2).tolist(), spans, strict=True)
        self._postings = {gram: (mass, rows[start:end], weights[start:end]) for gram, mass, (start, end) in grams}
        self._unseen_mass = (log(1 + self._size) + 1) ** 2
        # A share holds its grams' squared length, its sense, and its grams' product with each row.
        width = len(self._guesser) + len(self._axes)
        self._sense, self._by_grams = slice(1, 1 + width), slice(1 + width, None)
        self._length = 1 + width + self._size
        room = _CACHE_BYTES // (4 * self._length)
        self._share = lru_cache(room)(self._share_of)
        self.measure(speller.commonest(min(room // 2, _READY_WORDS)))

    def measure(self, words: Collection[str]) -> tuple[Floats, Floats]:
        """The cosine with each row by grams, and the text's sense: its guessed vector, then its static one."""
        shares = np.ndarray((len(words), self._length), np.float32, b"".join(map(self._share, words)))
        total = _ones(len(words)).dot(shares)
        overlaps = total[self._by_grams]
        overlaps *= (total.item(0) or 1.0) ** -0.5
        return overlaps, total[self._sense]

    def _share_of(self, word: str) -> bytes:
        word = self._speller.word(word)
        grams, vector = grams_of(word), self._axes.dot(meaning_of(word, self._vectors))
        found = [*filter(None, map(self._postings.get, grams))] or [(self._unseen_mass, b"", b"")]
        masses, rows, weights = zip(*found, strict=True)
        mass = sum(masses) + (len(grams) - len(found)) * self._unseen_mass
        overlaps = np.bincount(np.frombuffer(b"".join(rows), np.int64), np.frombuffer(b"".join(weights)), self._size)
        likeness = np.concatenate((vector[: self._kept], overlaps), dtype=np.float32)
        return b"".join((pack("f", mass), self._guesser.dot(likeness).data, vector.data, likeness[self._kept :].data))


@lru_cache(512)
def _ones(count: int) -> Floats:
    return np.ones(count, np.float32)
