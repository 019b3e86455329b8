"""Answers the engine's questions about a turn's text. The engine itself never sees the text."""

from msgspec import Struct

from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Encoder, Reading
from rootway.contracts.thread import Head
from rootway.engine.requests import Scored
from rootway.memory.history import History
from rootway.runtime.live import LiveState


class Senses(Struct, gc=False):
    live: LiveState
    history: History
    request: str
    fingerprint: bytes
    scopes: tuple[str, ...]
    head: Head
    encoder: Encoder | None
    reading: Reading | None = None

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
            reading.chance(private, self.encoder) if private else 0.0,
            reading.second_request(lexical.missions[0]),
        )

    def encode(self, candidates: tuple[str, ...]) -> Evidence | None:
        encoder, reading = self.encoder, self.reading
        if encoder is None or reading is None:
            return None
        if not candidates:
            return Evidence("semantic", (), unowned=1.0)
        return self.live.scorer.refine(reading, encoder.encode([reading.focus])[0], candidates)

    def _hint(self, leaders: tuple[str, ...]) -> Evidence | None:
        if hint := self.history.hint(self.fingerprint, self.scopes, leaders, self.live.artifacts.confused):
            return hint
        if leaders[0] == self.head.corrected_from:
            return Evidence("hint", leaders[:1], note="recent_correction", opposes=True)
        return None
