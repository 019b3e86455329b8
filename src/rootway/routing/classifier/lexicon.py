"""Measures how much of a text's spelling and word meanings each example shares."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from math import log
from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.words import SpelledVectors, WordVectors, grams_of, is_latin

_CACHE_BYTES: Final = 32 << 20
_DAMPING: Final = 0.4  # Keeps one rare word from drowning the rest of a text.


class Index(Struct, frozen=True):
    """Gram g is in the rows `rows[starts[g]:starts[g + 1]]`, and adds the matching `weights` to their overlap."""

    grams: NDArray[np.uint8]
    """UTF-8, one to a line."""
    rarity: Floats
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    weights: Floats
    meanings: Floats
    """Each row's static vector, of unit length."""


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
    return Index(grams, rarity, np.append(0, holders.cumsum()), rows[order], weights[order], meanings)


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
    def __init__(self, index: Index, vectors: WordVectors, speller: Speller) -> None:
        self._index, self._vectors, self._speller = index, vectors, speller
        self._size, self._width = index.meanings.shape
        starts = index.starts.tolist()
        spans = zip(map(slice, starts, starts[1:]), (index.rarity**2).tolist(), strict=True)
        self._spans = dict(zip(index.grams.tobytes().decode().split("\n"), spans, strict=True))
        self._unseen_mass = (log(1 + self._size) + 1) ** 2
        self._nothing = np.zeros(1 + self._width + self._size, np.float32)
        self._share = lru_cache(_CACHE_BYTES // self._nothing.nbytes)(self._share_of)

    def compare(self, words: Collection[str]) -> tuple[Floats, Floats]:
        """The cosine with each row: by grams, and by static vectors."""
        total = np.add.reduce([*map(self._share, words)]) if words else self._nothing
        meaning = total[1 : 1 + self._width]
        overlaps = total[1 + self._width :] * (total.item(0) or 1.0) ** -0.5
        return overlaps, self._index.meanings.dot(meaning * (float(meaning.dot(meaning)) or 1.0) ** -0.5)

    def coverage(self, words: Collection[str], vocabulary: Floats) -> float:
        """The mean cosine of each word with its nearest in `vocabulary`, weighted by how much the word matters."""
        meanings = np.array([self._share(word)[1 : 1 + self._width] for word in words])
        squares = np.einsum("ij,ij->i", meanings, meanings)
        return float((meanings @ vocabulary.T).max(1, initial=0).dot(np.sqrt(squares)) / (squares.sum() or 1.0))

    def _share_of(self, word: str) -> Floats:
        """All that one word adds to a text: its grams' squared length, its vector, its overlap with each row."""
        word = self._speller.word(word)
        grams = grams_of(word)
        found = [span for span in map(self._spans.get, grams) if span]
        share = self._nothing.copy()
        share[0] = sum([mass for _, mass in found]) + (len(grams) - len(found)) * self._unseen_mass
        share[1 : 1 + self._width] = meaning_of(word, self._vectors)
        if found:
            rows = np.concatenate([self._index.rows[span] for span, _ in found])
            weights = np.concatenate([self._index.weights[span] for span, _ in found])
            share[1 + self._width :] = np.bincount(rows, weights, self._size)
        return share
