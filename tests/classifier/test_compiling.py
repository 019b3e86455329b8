"""The cache, and where the models come from."""

import os
import shutil
import socket
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from rootway.adapters import array_cache
from rootway.adapters.model_files import find_file
from rootway.contracts.reasoning import Encoders
from rootway.routing.classifier import scripts, words
from rootway.runtime import compiling
from rootway.runtime.compiling import compile_scorers, held_out
from tests.classifier.rosters import BILLING, SUPPORT, TWO, config_of, scorers_of

WORDS_ALONE = {"encoder": {"model": None}}


class Counting:
    def __init__(self, encoder):
        self.id, self.encoder, self.texts = encoder.id, encoder, []

    def encode(self, texts):
        self.texts += texts
        return self.encoder.encode(texts)


@pytest.fixture(scope="module")
def encoder():
    return scorers_of(TWO).encoder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROOTWAY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "compiled"


def verdicts(scorers, text="I want my money back"):
    reading = scorers.classifier.read(text)
    vector = scorers.encoder.encode([reading.focus])[0]
    return scorers.id, reading.evidence(), scorers.classifier.refine(reading, vector, tuple(TWO))


def test_only_new_examples_are_encoded(cache, encoder):
    cold, counting = compile_scorers(config_of(TWO), Path(), encoder=encoder), Counting(encoder)
    cached = compile_scorers(config_of(TWO), Path(), encoder=counting)
    edited = {**TWO, "billing": {"examples": [*BILLING["examples"], "Send my invoice"]}}
    assert compile_scorers(config_of(edited), Path(), encoder=counting).id != cold.id
    assert counting.texts == ["Send my invoice"]
    assert verdicts(cached) == verdicts(cold)
    assert not any(path.stat().st_mode & 0o077 for path in (cache, *cache.iterdir()))


def test_vectors_from_spelling_are_not_kept_across_versions(cache, monkeypatch):
    missions = {"billing": {"examples": ["我要退款"]}, "support": {"examples": ["应用打不开"]}}
    scorers_of(missions)
    for module in (compiling, scripts):
        monkeypatch.setattr(module, "VERSION", "next")
    monkeypatch.setattr(words, "grams_of", lambda word: [f"<{word}>"])
    upgraded = verdicts(scorers_of(missions), "请帮我退款")
    shutil.rmtree(cache)
    assert upgraded == verdicts(scorers_of(missions), "请帮我退款")


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-99], lambda data: data[:-9000] + b"\x7f" * 8 + data[-8992:]]
)
def test_a_damaged_cache_changes_nothing(cache, encoder, damage):
    before = verdicts(compile_scorers(config_of(TWO), Path(), encoder=encoder))
    for path in cache.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert verdicts(compile_scorers(config_of(TWO), Path(), encoder=encoder)) == before


def test_an_unwritable_cache_is_harmless(cache):
    cache.parent.write_text("a file is in the way")
    assert scorers_of(TWO).classifier.read("refund me").evidence().missions[0] == "billing"


def test_the_cache_drops_its_oldest(cache, monkeypatch):
    monkeypatch.setattr(array_cache, "MAX_FILES", 2)
    for number in range(4):
        scorers_of({f"mission{number}": BILLING}, **WORDS_ALONE)
    assert len(list(cache.iterdir())) == 2


def test_learned_examples_count_but_are_never_cached(cache, encoder):
    plain, text = compile_scorers(config_of(TWO), Path(), encoder=encoder), "the zebra enclosure needs hay"
    before = {path: path.read_bytes() for path in cache.iterdir()}
    learned = {"support": [(text, 1.0)], None: [("refund my tax", 2.0)], "gone": [("ignored", 1.0)]}
    taught = compile_scorers(config_of(TWO), Path(), learned, encoder=encoder)
    assert taught.id != plain.id
    assert verdicts(plain, text)[2].unowned > 0.5
    assert verdicts(taught, text)[2].missions[0] == "support"
    assert verdicts(taught, "refund my tax")[2].unowned > 0.5
    assert {path: path.read_bytes() for path in cache.iterdir()} == before


def test_held_out_blames_the_misplaced_example():
    missions = {**TWO, "support": {"examples": [*SUPPORT["examples"], "Refund my order"]}}
    worst = sorted(held_out(config_of(missions), Path()), key=lambda one: one.margin)[:2]
    assert {(one.example, one.rival) for one in worst} == {
        ("Refund my order", "billing"),
        ("Refund order 1182", "support"),
    }
    assert held_out(config_of({"billing": BILLING}), Path()) == []


def test_a_cached_encoder_needs_no_network(encoder, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it used the network"))
    assert scorers_of(TWO).encoder.id == encoder.id


def test_an_encoder_loads_from_a_folder(tmp_path, encoder):
    (tmp_path / "model").mkdir()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(find_file(Encoders().model, Path(), [name]), tmp_path / "model")
    config = config_of(TWO, encoder={"model": "model"})
    assert compile_scorers(config, tmp_path).encoder.id == encoder.id
    (tmp_path / "model" / "model_quantized.onnx").write_bytes(b"damaged")
    assert "could not be loaded" in compile_scorers(config, tmp_path).problem


@pytest.mark.parametrize(("model", "cause"), [("./no/such/folder", "neither a folder nor"), (".", "has no onnx/")])
def test_a_missing_encoder_is_explained(tmp_path, model, cause):
    scorers = compile_scorers(config_of(TWO, encoder={"model": model}), tmp_path)
    assert scorers.encoder is None
    assert cause in scorers.problem


def test_a_first_start_without_a_network_says_so(tmp_path):
    script = "from tests.classifier.rosters import *; print(scorers_of(TWO).problem)"
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], env=environment, cwd=root, capture_output=True, text=True)
    assert "could not be downloaded" in done.stdout


def test_spelling_alone_routes_when_there_are_no_model_files(monkeypatch):
    def missing(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "distribution", missing)
    classifier = scorers_of(TWO, **WORDS_ALONE).classifier
    refund, stray = (classifier.read(text).evidence() for text in ("refund my order", "a recipe for banana bread"))
    assert (refund.missions[0], refund.strengths[0] > 0.5, stray.unowned > 0.5) == ("billing", True, True)
