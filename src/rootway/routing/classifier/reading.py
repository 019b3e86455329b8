"""Reads a whole turn: picks out its request, and answers the router's questions about it."""

from collections.abc import Iterable, Sequence
from typing import Final

from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Encoder, Floats, Reading
from rootway.routing.classifier.manner import manner_of
from rootway.routing.classifier.passages import Passage, clauses_of, is_plain, passages_of, phrases_of
from rootway.routing.classifier.scoring import Scores, Scoring

_MAX_FOCUS: Final = 400
_MAX_PHRASES: Final = 64
_MAX_ENCODED: Final = 3
_EXPLAINED: Final = 0.85
_PLAIN: Final = 0.7
_CLEAR_REQUEST: Final = 0.55
_LIKELY_REQUEST: Final = 0.3
_BORDER: Final = 0.2
_PROSE: Final = 0.3
_SPOKEN: Final = 1.0
"""The least weight of a passage that the user seems to have said, and not pasted."""


class Classifier:
    def __init__(self, names: Sequence[str], scoring: Scoring) -> None:
        self.names = tuple(names)
        self.labels = {name: label for label, name in enumerate(names)}
        self.scoring = scoring

    def read(self, text: str) -> "TurnReading":
        text = text.strip()
        if is_plain(text):
            return TurnReading(self, text, self.scoring.by_words(text))
        passages, whole = passages_of(text)
        scored = [(passage, self.scoring.by_words(passage.text)) for passage in passages]
        focus = _focus(scored)
        scores = self.scoring.by_words(focus)
        spoken = _joined(passage for passage in passages if passage.weight >= _PROSE)
        if len(spoken) <= _MAX_FOCUS and _lead(scores) < _PLAIN:
            # No one sentence says what is wanted, but together they may.
            together = self.scoring.by_words(spoken)
            focus, scores = (spoken, together) if _lead(together) > _lead(scores) else (focus, scores)
        return TurnReading(self, focus, scores, scored, whole)

    def refine(self, reading: Reading, vector: Floats, shortlist: tuple[str, ...]) -> Evidence:
        scores = reading.scores if isinstance(reading, TurnReading) else self.scoring.by_words(reading.focus)
        wanted = [self.labels[name] for name in shortlist]
        # A mission off the shortlist keeps its share, so that the runner-up does not inherit its work.
        labels, chances, unowned = self.scoring.with_vector(scores, vector).chances(wanted)
        kept = [(label, chance) for label, chance in zip(labels, chances, strict=True) if label in wanted]
        return Evidence("semantic", tuple(self.names[label] for label, _ in kept), tuple(c for _, c in kept), unowned)


class TurnReading:
    __slots__ = ("_classifier", "_passages", "_request", "_whole", "scores")

    def __init__(
        self,
        classifier: Classifier,
        request: str,
        scores: Scores,
        passages: Sequence[tuple[Passage, Scores]] = (),
        whole: bool = True,
    ) -> None:
        self._classifier, self._request, self.scores = classifier, request, scores
        self._passages, self._whole = passages, whole

    @property
    def focus(self) -> str:
        return self._classifier.scoring.speller.text(self._request)

    def evidence(self, also: tuple[str, ...] = ()) -> Evidence:
        names, known = self._classifier.names, self._classifier.labels
        labels, chances, unowned = self.scores.chances([known[name] for name in also] if also else ())
        manner = manner_of(self._request) if also else ""
        return Evidence("lexical", tuple([names[label] for label in labels]), tuple(chances), unowned, manner)

    def chance(self, missions: frozenset[str], encoder: Encoder | None = None) -> float:
        if not missions:
            return 0.0
        if not self._whole:
            return 1.0  # What was not read could be anyone's.
        scoring, wanted = self._classifier.scoring, {self._classifier.labels[name] for name in missions}
        parts = {passage.text: scores for passage, scores in self._passages}
        # A few private words are lost in a sentence about something else, so its phrases are scored alone too.
        phrases = [phrase for sentence in parts or [self._request] for phrase in phrases_of(sentence)]
        parts |= {phrase: scoring.by_words(phrase) for phrase in phrases[:_MAX_PHRASES]}
        chance = max([self.scores.plausibility(wanted), *(_as_part(part, wanted) for part in parts.values())])
        if encoder is None or chance >= _PLAIN:
            return chance
        # "My biopsy came back" shares no word with any example, so words alone never clear a turn.
        chance = max(chance, scoring.with_vector(self.scores, encoder.encode([self.focus])[0]).plausibility(wanted))
        if len(parts) < 2:
            return chance
        unclear = [text for text, part in parts.items() if _lead(part) < _EXPLAINED]
        unclear.sort(key=lambda text: -max(map(parts[text].values.item, wanted)))
        del unclear[_MAX_ENCODED:]
        for text, vector in zip(unclear, encoder.encode(unclear), strict=True):
            chance = max(chance, _as_part(scoring.with_vector(parts[text], vector), wanted))
        return chance

    def second_request(self, owner: str) -> str | None:
        if not (self._passages or self.scores.is_split() or "also" in self._request):
            return None
        parts = [*map(self._classifier.scoring.by_words, clauses_of(self._request))]
        if self._passages and self._whole:
            parts += [scores for passage, scores in self._passages if passage.weight >= _SPOKEN]
        label = self._classifier.labels.get(owner)
        if len(parts) < 2 or label is None:
            return None
        other = _beside(label, parts)
        return None if other is None else self._classifier.names[other]


def _lead(scores: Scores) -> float:
    return scores.chances()[1][0]


def _as_part(scores: Scores, wanted: set[int]) -> float:
    """Among a turn's many parts, one will resemble anything a little. So each counts at a quarter of its odds."""
    chance = scores.plausibility(wanted)
    return chance / (4 - 3 * chance)


def _beside(owner: int, parts: Sequence[Scores]) -> int | None:
    """The mission that most clearly has a part of the turn, given that the owner has another."""
    read = [(part.leaders[0], dict(zip(part.leaders, part.chances()[1], strict=True))) for part in parts]
    leader, own = max(read, key=lambda one: one[1].get(owner, 0.0))
    if leader != owner or own[owner] < _LIKELY_REQUEST:
        return None
    # Two clauses that each suit both missions are one request, on the border between them.
    clear = [
        (chances[other], other)
        for other, chances in read
        if other != owner and chances[other] >= _CLEAR_REQUEST and chances.get(owner, 0) + own.get(other, 0) < _BORDER
    ]
    return max(clear)[1] if clear else None


def _focus(scored: Sequence[tuple[Passage, Scores]]) -> str:
    """The passage that is most plainly a request, with those like it that say more on the same subject."""
    if not scored:
        return ""
    ranked = sorted(scored, key=lambda part: -part[0].weight * (0.1 + part[1].owned))
    best, best_scores = ranked[0]
    kept, room = [best], _MAX_FOCUS - len(best.text)
    for passage, scores in ranked[1:]:
        agrees = scores.leaders[0] == best_scores.leaders[0]
        if agrees and passage.weight >= best.weight / 3 and len(passage.text) < room and scores.owned > 0.5:
            kept.append(passage)
            room -= len(passage.text) + 1
    return _joined(kept)


def _joined(passages: Iterable[Passage]) -> str:
    return " ".join(passage.text for passage in sorted(passages, key=lambda passage: passage.place))
