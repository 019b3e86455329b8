"""Scores one short text against the compiled tables."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Final

import numpy as np
from msgspec import Struct

from rootway.contracts.config import Config
from rootway.contracts.reasoning import Floats
from rootway.routing.classifier import calibration, kernels
from rootway.routing.classifier.algebra import product
from rootway.routing.classifier.calibration import Scale
from rootway.routing.classifier.examples import Example
from rootway.routing.classifier.fitting import Fit, Tables
from rootway.routing.classifier.lexicon import Lexicon, meanings_of
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.traffic import unowned_factor
from rootway.routing.classifier.words import WordVectors, words_of

SHORTLIST: Final = 8
_MANY_MISSIONS: Final = 200
_GIBBERISH: Final = 0.07
"""What an encoder can score a text without one real word, because it looks like an acronym."""
_NEAR_ROWS: Final = 48
_MAX_VOCABULARY: Final = 512
_MAX_VOCABULARIES: Final = 256


class Likeness(Struct, frozen=True, gc=False):
    """A text's words, and how like each row of the tables they are."""

    words: Collection[str]
    kernel: Floats


class Scores(Struct, frozen=True, gc=False):
    likeness: Likeness
    scale: Scale
    values: Floats
    leaders: list[int]
    clues: tuple[float, ...]
    owned: float
    plausible: float
    """`owned`, with no allowance for how common no-match is in this router's traffic."""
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
        return sum(kept) * self.plausible / (self.owned or 1.0)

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
    def __init__(self, tables: Tables, examples: Sequence[Example], config: Config, vectors: WordVectors) -> None:
        missions, self._unowned_factor = len(config.missions), unowned_factor(config.no_match_share)
        self._tables, self._missions, self._vectors = tables, missions, vectors
        self.speller = Speller((example.text for example in examples), vectors)
        self._lexicon = Lexicon(tables.index, vectors, self.speller)
        starts: Sequence[int] = np.searchsorted(tables.labels, np.arange(missions + 2)).tolist()
        self._rows = list(map(slice, starts, starts[1:]))
        self._refuses = starts[-1] > starts[-2]
        self._texts = {label: [one.text for one in group] for label, group in groupby(examples, lambda one: one.label)}
        self._vocabulary = lru_cache(_MAX_VOCABULARIES)(self._vocabulary_of)

    def by_words(self, text: str) -> Scores:
        words, encoded, fit = words_of(text), self._tables.encoded, self._tables.fit
        overlaps, meanings = self._lexicon.compare(words)
        kernel = wording = kernels.by_words(overlaps, meanings)
        if encoded:
            guess = encoded.guesser.dot(wording + meanings)
            guess *= (float(guess.dot(guess)) or 1.0) ** -0.5
            kernel = kernels.closeness(encoded.guesses.dot(guess))
            kernel += wording
        values, leaders = self._rank(kernel, fit)
        rows = self._rows[leaders[0]]
        nearness = (_greatest(meanings[rows]) + _greatest(overlaps[rows])) / 2
        scale = calibration.FAST if encoded else calibration.WORDS_ALONE
        return self._calibrate(Likeness(words, wording), scale, fit, values, leaders, nearness)

    def with_vector(self, scores: Scores, vector: Floats) -> Scores:
        encoded, likeness = self._tables.encoded, scores.likeness
        if encoded is None or not likeness.words:
            return scores
        centred = vector - encoded.centre
        centred *= (float(centred.dot(centred)) or 1.0) ** -0.5
        values, leaders = self._rank(
            kernels.with_encoder(likeness.kernel, product(encoded.vectors, centred)), encoded.fit
        )
        coverage = self._lexicon.coverage(likeness.words, self._vocabulary(leaders[0]))
        if not any(map(self.speller.knows, likeness.words)):
            values -= _GIBBERISH
        return self._calibrate(likeness, calibration.DEEP, encoded.fit, values, leaders, coverage)

    def _rank(self, kernel: Floats, fit: Fit) -> tuple[Floats, list[int]]:
        if self._missions <= _MANY_MISSIONS:
            values = product(fit.weights, kernel)
        else:
            # A mission with no example near the text scores next to nothing, so a large roster skips most.
            near = self._tables.labels[kernel.argpartition(-_NEAR_ROWS)[-_NEAR_ROWS:]]
            labels = np.unique(np.append(near[near < self._missions], self._missions))
            values = np.zeros(len(fit.weights), np.float32)
            values[labels] = fit.weights.take(labels, 0).dot(kernel)
        return values, values[:-1].argsort()[: -SHORTLIST - 1 : -1].tolist()

    def _calibrate(
        self, likeness: Likeness, scale: Scale, fit: Fit, values: Floats, leaders: list[int], wording: float
    ) -> Scores:
        stray, typical, depth = fit.traits.tolist()
        clues = (1.0, calibration.height(values.item(leaders[0]) - stray), wording, typical, depth)
        plausible = calibration.owned_chance(scale, clues) if likeness.words else 0.0
        owned = plausible / (plausible + self._unowned_factor * (1 - plausible))
        refusal = calibration.odds(scale, [values.item(-1)])[0] if self._refuses else 0.0
        return Scores(likeness, scale, values, leaders, clues, owned, plausible, refusal)

    def _vocabulary_of(self, mission: int) -> Floats:
        texts = self._texts[mission]
        counts = Counter(word for text in texts[:: 1 + len(texts) // _MAX_VOCABULARY] for word in words_of(text))
        return meanings_of([[word] for word, _ in counts.most_common(_MAX_VOCABULARY)], self._vectors)


def _greatest(values: Floats) -> float:
    return values.item(values.argmax())  # Several times quicker than `max` on a few values.
