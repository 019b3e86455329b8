"""Answers the engine's questions about a turn's text. The engine itself never sees the text."""

from collections.abc import Sequence

from msgspec import Struct

from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Encoder, Floats, Reading
from rootway.contracts.thread import Head
from rootway.engine.requests import AskModel, BreakTie, Recall, Scored
from rootway.memory.history import History
from rootway.runtime.live import LiveState


class _Remembering:
    """The check for private content and the choice of mission encode the same words of one turn."""

    def __init__(self, encoder: Encoder) -> None:
        self.id, self._encoder = encoder.id, encoder
        self._known: dict[tuple[str, ...], Floats] = {}

    def encode(self, texts: Sequence[str]) -> Floats:
        if (key := tuple(texts)) not in self._known:
            self._known[key] = self._encoder.encode(texts)
        return self._known[key]


class Senses(Struct, gc=False):
    live: LiveState
    history: History
    request: str
    fingerprint: bytes
    scopes: tuple[str, ...]
    head: Head
    reading: Reading | None = None
    encoder: Encoder | None = None

    def score(self, also: tuple[str, ...]) -> Scored:
        live = self.live
        self.reading = reading = live.scorer.read(self.request)
        lexical = reading.evidence(also)
        evidence: tuple[Evidence, ...] = (lexical,)
        if (
            live.artifacts.rule
            and (rule := live.artifacts.rule(self.request))
            and rule.missions[0] in live.config.missions
        ):
            evidence += (rule,)
        remembers = self.history.corrections or self.head.corrected_from or live.artifacts.confused
        if remembers and (hint := self._hint(lexical.missions)):
            evidence += (hint,)
        private = live.effective.eligibility.private
        return Scored(
            evidence,
            self._chance_of(private, reading) if private else 0.0,
            reading.second_request(lexical.missions[0]),
        )

    def encode(self, candidates: tuple[str, ...]) -> Evidence | None:
        encoder, reading = self._encoder(), self.reading
        if encoder is None or reading is None:
            return None
        if not candidates:
            return Evidence("semantic", (), unowned=1.0)
        return self.live.scorer.refine(reading, encoder.encode([reading.focus])[0], candidates)

    def remember(self, request: Recall | BreakTie, now: float) -> Evidence | None:
        if isinstance(request, BreakTie):
            return self.history.break_tie(request.candidates, self.live.artifacts.priors)
        return self.history.recall(self.fingerprint, self.scopes, request.candidates, now)

    def shown_to_model(self, request: AskModel) -> str:
        """A request that is longer than the budget is cut down to its focus."""
        is_long = len(self.request) > request.budget.context_characters
        return self.reading.focus if is_long and self.reading else self.request

    def _chance_of(self, private: frozenset[str], reading: Reading) -> float:
        """A turn that was said to be a private mission's stays private, also where it cannot go there."""
        corrected = self.history.recall(self.fingerprint, self.scopes, private, 0.0)
        return 1.0 if corrected and corrected.missions else reading.chance(private, self._encoder())

    def _encoder(self) -> Encoder | None:
        if self.encoder is None and self.live.encoder:
            self.encoder = _Remembering(self.live.encoder)
        return self.encoder

    def _hint(self, leaders: tuple[str, ...]) -> Evidence | None:
        if hint := self.history.hint(self.fingerprint, self.scopes, leaders, self.live.artifacts.confused):
            return hint
        if leaders[0] == self.head.corrected_from:
            return Evidence("hint", leaders[:1], note="recent_correction", opposes=True)
        return None
