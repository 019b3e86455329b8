"""Invariants of the scorer, on any text."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway.routing.classifier.algebra import solve_ridge
from rootway.routing.classifier.lexicon import unit_rows
from rootway.routing.policy import Policy
from tests.classifier.rosters import FORMS, HEALTH, SUBJECTS, SUPPORT, TWO, scorers_of

PIECES = [
    "refund ",
    "my password",
    ". ",
    "\n",
    '"',
    " and ",
    "User:",
    "退款",
    "C++ ",
    "2026-01-01 10:",
    "\ud800",
    "x" * 310,
]
TEXTS = st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=12)), max_size=30).map("".join)


@pytest.fixture(scope="module")
def scorers():
    return scorers_of({**TWO, "health": HEALTH})


@settings(derandomize=True, deadline=None, max_examples=200)
@given(text=TEXTS)
def test_any_text_gets_ranked_chances(scorers, text):
    reading = scorers.classifier.read(text)
    lexical = reading.evidence(("health",))
    semantic = scorers.classifier.refine(reading, scorers.encoder.encode([reading.focus])[0], lexical.missions)
    for evidence in (lexical, semantic):
        assert list(evidence.strengths) == sorted(evidence.strengths, reverse=True)
        assert all(type(chance) is float and 0 <= chance <= 1 for chance in (*evidence.strengths, evidence.unowned))
        assert sum(evidence.strengths) + evidence.unowned == pytest.approx(1)
    assert 0 <= reading.chance(frozenset(lexical.missions[:1])) <= 1 + 1e-9
    assert reading.second_request("billing") != "billing"
    assert len(reading.focus) <= 500


def test_the_runner_up_does_not_inherit_a_mission_off_the_shortlist(scorers):
    reading = scorers.classifier.read("refill my prescription")
    evidence = scorers.classifier.refine(reading, scorers.encoder.encode([reading.focus])[0], ("billing",))
    assert evidence.missions == ("billing",)
    assert evidence.strengths[0] < 0.05


def test_the_encoder_finds_a_paraphrase_buried_in_another_request(scorers):
    reading = scorers.classifier.read("Refund order 1182, I have chest pains")
    assert reading.chance(frozenset({"health"}), scorers.encoder) > Policy().private


def test_scores_depend_on_neither_order_nor_threads(scorers):
    texts = [f"refund number {n} of the pasword word{n}" for n in range(100)]
    fresh = scorers_of({**TWO, "health": HEALTH}).classifier
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda text: fresh.read(text).evidence(), texts[::-1]))
    assert together[::-1] == [scorers.classifier.read(text).evidence() for text in texts]


def test_a_vector_does_not_depend_on_its_batch(scorers):
    texts = ["refund " * n for n in range(40)]
    assert np.array_equal(scorers.encoder.encode(texts), [scorers.encoder.encode([text])[0] for text in texts])


def test_a_large_roster_with_merged_examples_still_routes():
    draw = random.Random(0)
    topics = ["".join(draw.choices("bcdfghklmnprstvz", k=7)) for _ in range(210)]
    missions = {topic: {"examples": [f"check the {topic}", f"my {topic} is broken"]} for topic in topics}
    missions["billing"] = {"examples": [f"refund order {n}" for n in range(700)]}
    classifier = scorers_of(missions, encoder={"model": None}).classifier
    assert [classifier.read(f"fix {topic}").evidence().missions[0] for topic in topics] == topics
    evidence = classifier.read("a refund for my order").evidence((topics[0],))
    assert evidence.missions[0] == "billing"
    assert topics[0] in evidence.missions


def test_a_mission_does_not_win_by_having_more_examples():
    verbs = ("cancel", "change", "track", "check", "repeat", "split", "delay", "confirm", "find", "print")
    orders = [f"{opening}{verb} my order" for verb in verbs for opening in ("", "please ", "can you ", "I want to ")]
    missions = {"orders": {"examples": orders}, "refunds": {"examples": ["I want my money back", "Issue a refund"]}}
    classifier = scorers_of({**missions, "support": SUPPORT}).classifier
    assert classifier.read("I want a refund for the order").evidence().missions[0] == "refunds"


@pytest.mark.parametrize(("shortfall", "ridge"), [(0, 0.05), (0.049, 0.1), (0.15, 0.4), (0.199, 0.4)])
def test_the_solver_holds_on_a_badly_conditioned_kernel(shortfall, ridge):
    draw = np.random.default_rng(0)
    vectors = unit_rows(draw.normal(size=(20, 64))[draw.integers(20, size=900)] + 3 + draw.normal(size=(900, 64)) / 50)
    kernel = (4 * (vectors @ vectors.T) ** 2 - shortfall * np.eye(900)).astype(np.float32)
    targets = draw.random((900, 3), np.float32)
    solved, diagonal = solve_ridge(kernel, np.full(900, 0.05), targets)
    inverse = np.linalg.inv(kernel + ridge * np.eye(900))
    assert np.abs(solved - inverse @ targets).max() < 0.02 * np.abs(solved).max()
    assert diagonal == pytest.approx(inverse.diagonal(), rel=0.02)


def test_hundreds_of_like_missions_understate_no_chance_and_refuse_no_vague_turn():
    towns = ("Lisbon", "Osaka", "Nairobi", "Denver", "Quito", "Perth", "Cairo", "Oslo", "Lima", "Dublin", "Seoul")
    places = [f"{side} {town}" for town in towns for side in ("north", "south", "central")]
    roster = {
        f"{subject} {place}".replace(" ", "_").lower(): {"examples": [f"{f.format(subject)} in {place}" for f in FORMS]}
        for subject in SUBJECTS
        for place in places
    }
    classifier = scorers_of(roster, encoder={"model": None}).classifier
    turns = {name: "I am in {1} {2} and need help with a {0}".format(*name.split("_")) for name in roster}
    read = {name: classifier.read(turn).evidence() for name, turn in turns.items()}
    assert np.mean([evidence.missions[0] == name for name, evidence in read.items()]) > 0.95
    assert np.mean([evidence.strengths[0] / sum(evidence.strengths) for evidence in read.values()]) > 0.88
    assert classifier.read("I have a problem with the laptop").evidence().unowned < 0.5
    assert classifier.read("who painted the Mona Lisa").evidence().unowned > 0.9


@pytest.mark.parametrize(
    ("typed", "read"),
    [("my crad", "my card"), ("my carrd", "my card"), ("a pasword", "a password"), ("my cart", "my cart")],
)
def test_a_slip_is_mended_and_a_real_word_is_not(typed, read):
    classifier = scorers_of({"cards": {"examples": ["Block my card"]}, "support": SUPPORT}).classifier
    assert classifier.read(typed).focus == read
