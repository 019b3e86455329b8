"""Scores one short text against the compiled tables."""

from collections.abc import Iterable, Sequence
from typing import Final

import numpy as np
from msgspec import Struct

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier import calibration, kernels
from rootway.routing.classifier.calibration import Scale
from rootway.routing.classifier.fitting import Fit, Tables
from rootway.routing.classifier.lexicon import Lexicon
from rootway.routing.classifier.words import WordVectors, words_of

SHORTLIST: Final = 8
_MANY_MISSIONS: Final = 200
_NEAR_ROWS: Final = 48


class Likeness(Struct, frozen=True, gc=False):
    """How a text compares with each row of the tables, by its words."""

    overlaps: Floats
    meanings: Floats
    kernel: Floats


class Scores(Struct, frozen=True, gc=False):
    likeness: Likeness
    scale: Scale
    values: Floats
    leaders: list[int]
    clues: tuple[float, ...]
    owned: float
    refusal: float
    """The odds of the roster's own `out_of_scope`, which competes like a mission."""

    def chances(self, others: Iterable[int] = ()) -> tuple[list[int], list[float], float]:
        """The leaders and these others, best first; the chance that each owns the text; the chance that none does."""
        missions = self.leaders
        if others and (rest := [mission for mission in dict.fromkeys(others) if mission not in missions]):
            missions = missions + sorted(rest, key=self.values.item, reverse=True)
        odds = calibration.odds(self.scale, self.values.take(missions).tolist())
        total = sum(odds)
        share = self.owned / (total + self.refusal)
        return missions, [each * share for each in odds], max(1 - total * share, 0.0)


class Scoring:
    def __init__(self, tables: Tables, missions: int, vectors: WordVectors) -> None:
        self._tables, self._missions = tables, missions
        self._lexicon = Lexicon(tables.index, vectors)
        starts: Sequence[int] = np.searchsorted(tables.labels, np.arange(missions + 2)).tolist()
        self._rows = list(map(slice, starts, starts[1:]))
        self._refuses = starts[-1] > starts[-2]

    def by_words(self, text: str) -> Scores:
        overlaps, meanings = self._lexicon.compare(words_of(text))
        likeness = Likeness(overlaps, meanings, kernels.by_words(overlaps, meanings))
        encoded = self._tables.encoded
        if encoded is None:
            return self._score(likeness, likeness.kernel, self._tables.fit, calibration.WORDS_ALONE)
        guess = encoded.guesser.dot(likeness.kernel + meanings)
        guess *= (float(guess.dot(guess)) or 1.0) ** -0.5
        kernel = kernels.closeness(encoded.guesses.dot(guess))
        kernel += likeness.kernel
        return self._score(likeness, kernel, self._tables.fit, calibration.FAST)

    def with_vector(self, scores: Scores, vector: Floats) -> Scores:
        encoded = self._tables.encoded
        if encoded is None or not scores.likeness.meanings.any():  # A text without words has no meaning to add.
            return scores
        centred = vector - encoded.centre
        centred *= (float(centred.dot(centred)) or 1.0) ** -0.5
        kernel = kernels.with_encoder(scores.likeness.kernel, encoded.vectors.dot(centred))
        return self._score(scores.likeness, kernel, encoded.fit, calibration.DEEP)

    def _score(self, likeness: Likeness, kernel: Floats, fit: Fit, scale: Scale) -> Scores:
        count = self._missions
        values = fit.weights.dot(kernel) if count <= _MANY_MISSIONS else self._score_near(kernel, fit)
        leaders = values[:count].argsort()[: -SHORTLIST - 1 : -1].tolist()
        stray, typical, depth = fit.traits.tolist()
        rows = self._rows[leaders[0]]
        clues = (
            1.0,
            calibration.height(values.item(leaders[0]) - stray),
            _greatest(likeness.meanings[rows]),
            _greatest(likeness.overlaps[rows]),
            typical,
            depth,
        )
        refusal = calibration.odds(scale, [values.item(count)])[0] if self._refuses else 0.0
        return Scores(likeness, scale, values, leaders, clues, calibration.owned_chance(scale, clues), refusal)

    def _score_near(self, kernel: Floats, fit: Fit) -> Floats:
        """A mission with no example near the text scores next to nothing, so a large roster skips most."""
        labels = np.append(self._tables.labels[kernel.argpartition(-_NEAR_ROWS)[-_NEAR_ROWS:]], self._missions)
        values = np.zeros(len(fit.weights), np.float32)
        values[labels] = fit.weights.take(labels, 0).dot(kernel)
        return values


def _greatest(values: Floats) -> float:
    return values.item(values.argmax())  # Several times quicker than `max` on a few values.
