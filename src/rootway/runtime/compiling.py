"""Builds the scorers of a roster."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rootway.adapters.encoder import OnnxEncoder
from rootway.adapters.word_vectors import WordLlamaVectors
from rootway.contracts.config import Config
from rootway.contracts.errors import EncoderUnavailableError
from rootway.contracts.reasoning import Encoder, Scorer
from rootway.routing.classifier.first import Classifier


@dataclass(frozen=True, slots=True)
class Scorers:
    classifier: Scorer
    encoder: Encoder | None
    problem: str | None
    id: str


def compile_scorers(config: Config, folder: Path, learned: Mapping[str | None, Sequence[tuple[str, float]]] = {}) -> Scorers:
    encoder, problem = None, None
    try:
        encoder = OnnxEncoder(config.encoder.model, config.encoder, folder) if config.encoder.model else None
    except EncoderUnavailableError as error:
        problem = str(error)
    pairs = [
        (text, i)
        for i, (name, mission) in enumerate(config.missions.items())
        for text in (*mission.examples, name.replace("_", " "), mission.description)
        if text
    ] + [(text, -1) for text in config.out_of_scope]
    encoded = encoder.encode([text for text, _ in pairs]) if encoder else None
    classifier = Classifier(list(config.missions), pairs, WordLlamaVectors().vector, encoded)
    return Scorers(classifier, encoder, problem, hashlib.sha256(ascii(pairs).encode()).hexdigest())
