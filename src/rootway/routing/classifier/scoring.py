"""Scores one short text against the compiled tables."""

from collections.abc import Collection, Container, Iterable, Sequence
from typing import Final

import numpy as np
from msgspec import Struct

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier import calibration, kernels
from rootway.routing.classifier.algebra import inverse_length, product
from rootway.routing.classifier.calibration import Scale
from rootway.routing.classifier.examples import OUT_OF_SCOPE, Example
from rootway.routing.classifier.lexicon import Lexicon
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.tables import Fit, Tables
from rootway.routing.classifier.words import WordVectors, words_of

SHORTLIST: Final = 8
_MANY_MISSIONS: Final = 200
_GIBBERISH: Final = 0.07
"""What an encoder can score a text without one real word, because it looks like an acronym."""
_NEAR_ROWS: Final = 48


class Likeness(Struct, frozen=True, gc=False):
    """A text's words, and what the lexicon makes of them."""

    words: Collection[str]
    overlaps: Floats
    total: Floats


class Scores(Struct, frozen=True, gc=False):
    likeness: Likeness
    scale: Scale
    values: Floats
    leaders: list[int]
    clues: tuple[float, ...]
    owned: float
    refusal: float
    """The odds of the roster's own `out_of_scope`, which competes like a mission."""

    def is_split(self) -> bool:
        """Whether a second mission scores enough to own a part of the text."""
        leaders = self.leaders
        return len(leaders) > 1 and 4 * self.values.item(leaders[1]) > self.values.item(leaders[0])

    def plausibility(self, missions: Container[int]) -> float:
        """The chance of these missions, less that of any which scores no more than unrelated text would."""
        labels, chances, _ = self.chances()
        kept = [
            p * calibration.above_noise(self.values.item(m))
            for m, p in zip(labels, chances, strict=True)
            if m in missions
        ]
        return sum(kept)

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
    def __init__(self, tables: Tables, examples: Sequence[Example], vectors: WordVectors) -> None:
        missions = len(tables.fit.weights) - 1
        self._tables, self._missions, encoded = tables, missions, tables.encoded
        self._fast = calibration.for_roster(calibration.FAST if encoded else calibration.WORDS_ALONE, missions)
        self._deep = calibration.for_roster(calibration.DEEP, missions)
        self._senses = encoded.senses if encoded else tables.index.meanings
        self.speller = Speller((example.text for example in examples), vectors)
        self._lexicon = Lexicon(tables.index, encoded.guesser if encoded else None, vectors, self.speller)
        self._ones = np.ones(missions, np.float32)  # A product is several times quicker than `sum`.
        self._refuses = missions + OUT_OF_SCOPE in tables.labels

    def by_words(self, text: str) -> Scores:
        words = words_of(text)
        overlaps, sense, total = self._lexicon.measure(words)
        kernel, fit = kernels.by_words(self._tables.floor, overlaps, product(self._senses, sense)), self._tables.fit
        return self._calibrate(Likeness(words, overlaps, total), self._fast, fit, self._values(kernel, fit))

    def with_vector(self, scores: Scores, vector: Floats) -> Scores:
        encoded, likeness = self._tables.encoded, scores.likeness
        if encoded is None or not likeness.words:
            return scores
        meanings = product(self._tables.index.meanings, self._lexicon.meaning(likeness.total))
        centred = vector - encoded.centre
        nearness = product(encoded.vectors, centred * inverse_length(centred))
        kernel = kernels.with_encoder(self._tables.floor, likeness.overlaps, meanings, nearness)
        values = self._values(kernel, encoded.fit)
        if not any(map(self.speller.knows, likeness.words)):
            values -= _GIBBERISH
        return self._calibrate(likeness, self._deep, encoded.fit, values)

    def _values(self, kernel: Floats, fit: Fit) -> Floats:
        if self._missions <= _MANY_MISSIONS:
            return product(fit.weights, kernel)
        # A mission with no example near the text scores next to nothing, so a large roster skips most.
        near = self._tables.labels[kernel.argpartition(-_NEAR_ROWS)[-_NEAR_ROWS:]]
        labels = np.unique(np.append(near[near < self._missions], self._missions))
        values = np.zeros(len(fit.weights), np.float32)
        values[labels] = fit.weights.take(labels, 0).dot(kernel)
        return values

    def _calibrate(self, likeness: Likeness, scale: Scale, fit: Fit, values: Floats) -> Scores:
        of_missions = values[:-1]
        leaders = of_missions.argsort()[: -SHORTLIST - 1 : -1].tolist()
        stray, typical, depth = fit.traits.tolist()
        claims = float(np.maximum(of_missions, stray).dot(self._ones)) - stray * self._missions
        clues = (1.0, calibration.height(values.item(leaders[0]) - stray), claims, typical, depth)
        owned = calibration.owned_chance(scale, clues) if likeness.words else 0.0
        refusal = calibration.odds(scale, [values.item(-1)])[0] if self._refuses else 0.0
        return Scores(likeness, scale, values, leaders, clues, owned, refusal)
