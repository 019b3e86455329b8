"""Builds the scorers of a roster, or loads them from the cache."""

import functools
import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from rootway.adapters.array_cache import ArrayCache
from rootway.adapters.cache import NO_CACHE, Cache
from rootway.adapters.encoder import OnnxEncoder
from rootway.adapters.word_vectors import WordLlamaVectors
from rootway.contracts.config import Config
from rootway.contracts.errors import EncoderUnavailableError
from rootway.contracts.reasoning import Encoder, Floats, Scorer
from rootway.routing.classifier.calibration import SCALES
from rootway.routing.classifier.examples import Example, Learned, gather
from rootway.routing.classifier.fitting import fit_tables
from rootway.routing.classifier.reading import Classifier
from rootway.routing.classifier.scoring import Scoring
from rootway.routing.classifier.scripts import for_any_script
from rootway.routing.classifier.tables import VERSION, Tables, from_arrays, is_thorough, to_arrays
from rootway.routing.classifier.words import SpelledVectors, WordVectors


@dataclass(frozen=True, slots=True)
class Scorers:
    classifier: Scorer
    encoder: Encoder | None
    problem: str | None
    """Why there is no encoder."""
    id: str
    """Content address of everything that affects a score."""
    is_thorough: bool = False
    """Whether a weak match says more of the turn than of gaps in the roster's examples."""


class HeldOut(NamedTuple):
    mission: str
    example: str
    rival: str
    margin: float
    """Its own mission's score less the rival's, each from about 0 to 1. Below 0 it would be misrouted."""


def compile_scorers(
    config: Config,
    folder: Path,
    learned: Learned = MappingProxyType({}),
    *,
    encoder: Encoder | None = None,
    scorer: Scorer | None = None,
    private: Cache = NO_CACHE,
) -> Scorers:
    """Relative paths start at `folder`. `learned` adds weighted examples; those under None are out of scope.

    Those are users' words, so what is made from them is kept only in the `private` cache, which `forget` reaches.
    """
    with ThreadPoolExecutor(1) as aside:
        # Both load outside the interpreter's lock, so the one hides the other.
        if scorer is None:
            aside.submit(load_word_vectors)
        encoder, problem = (encoder, None) if encoder else _load_encoder(config, folder)
    if scorer:
        # Nothing is fitted for a replaced scorer, which may still depend on the roster's examples.
        inputs = ascii((gather(config, learned), encoder and encoder.id))
        return Scorers(scorer, encoder, problem, _digest(inputs).hex())
    vectors = load_word_vectors()
    tables, examples, address = _compile(config, learned, vectors, encoder, private)
    scoring = Scoring(tables, examples, vectors)
    identity = _digest(repr((address, SCALES))).hex()
    return Scorers(Classifier(list(config.missions), scoring), encoder, problem, identity, is_thorough(tables))


def held_out(config: Config, folder: Path) -> list[HeldOut]:
    """How each example of a mission would fare as a turn, had the classifier not been shown it."""
    tables, examples, _ = _compile(config, {}, load_word_vectors(), _load_encoder(config, folder)[0])
    fit, names = (tables.encoded or tables).fit, list(config.missions)
    return [
        HeldOut(names[example.label], example.text, names[rival], float(margin))
        for source, rival, margin in zip(tables.sources, fit.rivals, fit.margins, strict=True)
        if source >= 0 and (example := examples[source]).said and rival != example.label < len(names)
    ]


def _compile(
    config: Config, learned: Learned, vectors: WordVectors, encoder: Encoder | None, private: Cache = NO_CACHE
) -> tuple[Tables, list[Example], str]:
    names, declared = list(config.missions), gather(config, {})
    examples = gather(config, learned) if learned else declared
    address = _digest(ascii((VERSION, names, examples, vectors.id, encoder and encoder.id))).hex()
    shared = ArrayCache()
    cache = shared if examples == declared else private
    if arrays := cache.get(f"tables-{address}"):
        tables = from_arrays(arrays)
    else:
        encodings = None
        if encoder:
            known = _encode((example.text for example in declared), encoder, shared)
            known |= _encode((example.text for example in examples if example.text not in known), encoder, private)
            encodings = np.array([known[example.text] for example in examples], np.float32)
        # More threads gain little here, change the last digits, and crawl when other processes want the cores.
        with threadpool_limits(1, "blas"):
            tables = fit_tables(examples, len(names), vectors, encodings)
        cache.put(f"tables-{address}", to_arrays(tables))
    return tables, examples, address


def _load_encoder(config: Config, folder: Path) -> tuple[Encoder | None, str | None]:
    if config.encoder.model is None:
        return None, "The encoder is turned off: encoder.model is null."
    try:
        return for_any_script(OnnxEncoder(config.encoder.model, config.encoder, folder)), None
    except EncoderUnavailableError as error:
        return None, str(error)


@functools.cache
def load_word_vectors() -> WordVectors:
    try:
        return WordLlamaVectors()
    except (PackageNotFoundError, OSError):
        return SpelledVectors()


def _encode(texts: Iterable[str], encoder: Encoder, cache: Cache) -> dict[str, Floats]:
    """Encodes only the texts that no earlier compilation has."""
    prefix = f"encodings-{_digest(encoder.id).hex()}-"
    missing = {_digest(text): text for text in texts}
    known: dict[str, Floats] = {}
    for name in cache.names(prefix):
        listing = cache.get(name, ["keys"])
        keys = [key.tobytes() for key in listing["keys"]] if listing else []
        if not missing.keys().isdisjoint(keys) and (pack := cache.get(name)):
            known |= {missing.pop(key): row for key, row in zip(keys, pack["vectors"], strict=True) if key in missing}
    if missing:
        rows = encoder.encode(list(missing.values()))
        known.update(zip(missing.values(), rows, strict=True))
        listed = np.frombuffer(b"".join(missing), np.uint8).reshape(len(missing), -1)
        cache.put(prefix + _digest(repr(list(missing))).hex(), {"keys": listed, "vectors": rows})
    return known


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
