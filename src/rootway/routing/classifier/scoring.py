"""Scores one short text against the compiled tables."""

from collections.abc import Collection, Container, Iterable, Sequence
from itertools import starmap
from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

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
    leads: list[float]
    """The leaders' values."""
    clues: tuple[float, ...]
    owned: float
    refusal: float
    """The odds of the roster's own `out_of_scope`, which competes like a mission."""

    def is_split(self) -> bool:
        """Whether a second mission scores enough to own a part of the text."""
        leads = self.leads
        return len(leads) > 1 and 4 * leads[1] > leads[0]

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
        missions, leads = self.leaders, self.leads
        if others and (rest := [mission for mission in dict.fromkeys(others) if mission not in missions]):
            rest.sort(key=self.values.item, reverse=True)
            missions, leads = missions + rest, [*leads, *map(self.values.item, rest)]
        odds = calibration.odds(self.scale, leads)
        total = sum(odds)
        share = self.owned / (total + self.refusal)
        return missions, [each * share for each in odds], max(1 - total * share, 0.0)


class _Rung:
    """Turns a text's kernel into values, and those into scores."""

    def __init__(self, fit: Fit, scale: Scale, labels: NDArray[np.int64]) -> None:
        self._weights, self._labels, self._missions = fit.weights, labels, len(fit.weights) - 1
        self._stray, self._typical, self._depth = fit.traits.tolist()
        self._scale = calibration.for_roster(scale, self._missions, self._typical)
        self._refuses = self._missions + OUT_OF_SCOPE in labels

    def values(self, kernel: Floats) -> Floats:
        if self._missions <= _MANY_MISSIONS:
            return product(self._weights, kernel)
        # A mission with no example near the text scores next to nothing, so a large roster skips most.
        near = self._labels.take(kernel.argpartition(-_NEAR_ROWS)[-_NEAR_ROWS:]).tolist()
        labels = [*{label for label in near if label < self._missions}, self._missions]
        values = np.zeros(self._missions + 1, np.float32)
        values[labels] = self._weights.take(labels, 0).dot(kernel)
        return values

    def scores(self, likeness: Likeness, values: Floats) -> Scores:
        scale, stray = self._scale, self._stray
        leaders = values[:-1].argsort()[: -SHORTLIST - 1 : -1]
        leads = values.take(leaders).tolist()
        claims = sum([lead - stray for lead in leads if lead > stray])
        clues = (1.0, calibration.height(leads[0] - stray), claims, self._typical, self._depth)
        owned = calibration.owned_chance(scale, clues) if likeness.words else 0.0
        refusal = calibration.odds(scale, [values.item(-1)])[0] if self._refuses else 0.0
        return Scores(likeness, scale, values, leaders.tolist(), leads, clues, owned, refusal)


class Scoring:
    def __init__(self, tables: Tables, examples: Sequence[Example], vectors: WordVectors) -> None:
        self._tables, encoded = tables, tables.encoded
        self._fast = _Rung(tables.fit, calibration.FAST if encoded else calibration.WORDS_ALONE, tables.labels)
        self._deep = _Rung(encoded.fit, calibration.DEEP, tables.labels) if encoded else self._fast
        self._senses = encoded.senses if encoded else tables.index.meanings
        self.speller = Speller((example.text for example in examples), vectors)
        self._lexicon = Lexicon(tables.index, encoded.guesser if encoded else None, vectors, self.speller)

    def by_words(self, text: str) -> Scores:
        return self._fast.scores(*self._weigh(text))

    def apart(self, texts: Sequence[str]) -> list[Scores]:
        """The scores of each text, or none at all if one mission leads in all of them."""
        weighed = [*map(self._weigh, texts)]
        if len({values[:-1].argmax() for _, values in weighed}) < 2:
            return []
        return [*starmap(self._fast.scores, weighed)]

    def with_vector(self, scores: Scores, vector: Floats) -> Scores:
        encoded, likeness = self._tables.encoded, scores.likeness
        if encoded is None or not likeness.words:
            return scores
        meanings = product(self._tables.index.meanings, self._lexicon.meaning(likeness.total))
        centred = vector - encoded.centre
        nearness = product(encoded.vectors, centred * inverse_length(centred))
        values = self._deep.values(kernels.with_encoder(self._tables.floor, likeness.overlaps, meanings, nearness))
        if not any(map(self.speller.knows, likeness.words)):
            values -= _GIBBERISH
        return self._deep.scores(likeness, values)

    def _weigh(self, text: str) -> tuple[Likeness, Floats]:
        words = words_of(text)
        overlaps, sense, total = self._lexicon.measure(words)
        kernel = kernels.by_words(self._tables.floor, overlaps, product(self._senses, sense))
        return Likeness(words, overlaps, total), self._fast.values(kernel)
