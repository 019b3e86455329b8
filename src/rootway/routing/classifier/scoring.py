"""Scores one short text against the compiled tables."""

from collections.abc import Collection, Container, Iterable, Sequence
from typing import Final, Literal

import numpy as np
from msgspec import Struct

from rootway.contracts.reasoning import Floats
from rootway.routing.classifier import calibration
from rootway.routing.classifier.algebra import inverse_length, product
from rootway.routing.classifier.background import GIBBERISH
from rootway.routing.classifier.calibration import Scale
from rootway.routing.classifier.examples import OUT_OF_SCOPE, Example
from rootway.routing.classifier.lexicon import Lexicon
from rootway.routing.classifier.spelling import Speller
from rootway.routing.classifier.tables import MANY_MISSIONS, Fit, Tables
from rootway.routing.classifier.words import WordVectors, words_of

SHORTLIST: Final = 8
_BY_ACCIDENT: Final = 0.1
"""What a text without one real word can score."""
_NEAR_ROWS: Final = 48


class Likeness(Struct, frozen=True, gc=False):
    """A text's words, and what the lexicon makes of them."""

    words: Collection[str]
    has_real_word: bool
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
    """Turns a text's kernel into scores."""

    def __init__(self, fit: Fit, scale: Scale, tables: Tables) -> None:
        self._weights, self._labels, self._missions = fit.weights, tables.labels, len(fit.weights) - 1
        self._stray, self._typical, self._depth = fit.traits.tolist()
        self._scale = calibration.for_roster(scale, self._missions, self._typical)
        # Most of a large roster's values are zero, and only the stable sort gains by that.
        self._sort: Literal["stable"] | None = "stable" if self._missions > MANY_MISSIONS else None
        self._refuses = self._missions + OUT_OF_SCOPE in tables.labels
        self._is_crowded = bool(tables.kernel.is_crowded)

    def scores(self, likeness: Likeness, kernel: Floats) -> Scores:
        scale, stray, values = self._scale, self._stray, self._values(kernel)
        if not likeness.has_real_word:
            values -= _BY_ACCIDENT
        leaders = values[:-1].argsort(-1, self._sort)[: -SHORTLIST - 1 : -1]
        leads = values.take(leaders).tolist()
        claims = sum([lead - stray for lead in leads if lead > stray])
        # Missions that nearly repeat each other share out the score of a turn that could be any of theirs.
        best = max(leads[0] - stray, claims / 2) if self._is_crowded else leads[0] - stray
        clues = (1.0, calibration.height(best), claims, self._typical, self._depth)
        owned = calibration.owned_chance(scale, clues) if likeness.words else 0.0
        refusal = calibration.odds(scale, [values.item(-1)])[0] if self._refuses else 0.0
        return Scores(likeness, scale, values, leaders.tolist(), leads, clues, owned, refusal)

    def _values(self, kernel: Floats) -> Floats:
        if self._missions <= MANY_MISSIONS:
            return product(self._weights, kernel)
        # A mission with no example near the text scores next to nothing, so a large roster skips most.
        near = self._labels.take(kernel.argpartition(-_NEAR_ROWS)[-_NEAR_ROWS:]).tolist()
        labels = [*{label for label in near if label < self._missions}, self._missions]
        values = np.zeros(self._missions + 1, np.float32)
        values[labels] = self._weights.take(labels, 0).dot(kernel)
        return values


class Scoring:
    def __init__(self, tables: Tables, examples: Sequence[Example], vectors: WordVectors) -> None:
        self._tables, encoded = tables, tables.encoded
        self._fast = _Rung(tables.fit, calibration.FAST if encoded else calibration.WORDS_ALONE, tables)
        self._deep = _Rung(encoded.fit, calibration.DEEP, tables) if encoded else self._fast
        self._senses = encoded.senses if encoded else tables.index.meanings
        self.speller = Speller((example.text for example in examples if example.text not in GIBBERISH), vectors)
        self._lexicon = Lexicon(tables.index, encoded.guesser if encoded else None, vectors, self.speller)

    def by_words(self, text: str) -> Scores:
        words = words_of(text)
        overlaps, sense, total = self._lexicon.measure(words)
        kernel = self._tables.kernel.by_words(overlaps, product(self._senses, sense))
        return self._fast.scores(Likeness(words, self.speller.knows_any(words), overlaps, total), kernel)

    def with_vector(self, scores: Scores, vector: Floats) -> Scores:
        encoded, likeness = self._tables.encoded, scores.likeness
        if encoded is None or not likeness.words:
            return scores
        meanings = product(self._tables.index.meanings, self._lexicon.meaning(likeness.total))
        centred = vector - encoded.centre
        nearness = product(encoded.vectors, centred * inverse_length(centred))
        return self._deep.scores(likeness, self._tables.kernel.with_encoder(likeness.overlaps, meanings, nearness))
