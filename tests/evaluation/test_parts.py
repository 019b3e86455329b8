from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotPermittedError
from rootway.contracts.evidence import Evidence
from rootway.contracts.providers import ProviderPolicy
from rootway.contracts.turn import OPERATOR, Principal
from rootway.evaluation import evaluate
from rootway.evaluation.ladder import LEVELS, Component, demote, promote
from rootway.evaluation.suites import ContractError, check_encoder, check_policy, check_scorer, check_selector
from rootway.evaluation.suites.harness import run_suite
from rootway.providers.selection import Lexicographic
from rootway.routing.policy import ROWS, Policy, Row
from rootway.runtime.compiling import compile_scorers
from tests.evaluation.scripted import CONFIG, corpus, erring

BY = {"by": OPERATOR, "reason": "test", "now": 1.0}


@pytest.fixture(scope="module")
def encoder():
    return compile_scorers(CONFIG, Path()).encoder


def built_in(config):
    return compile_scorers(config, Path()).classifier


def broken(report):
    return {gate.name.partition(".")[2] for gate in report.gates if gate.blocks}


def test_the_built_in_parts_keep_their_contracts(encoder):
    for report in (
        check_encoder(encoder),
        check_scorer(built_in, encoder),
        check_policy(Policy()),
        check_selector(Lexicographic(ProviderPolicy())),
    ):
        report.require()
        assert report.executed == report.expected >= 6


def test_an_encoder_that_depends_on_its_batch_is_caught(encoder):
    class Centred:
        id = "centred"

        def encode(self, texts):
            vectors = encoder.encode(texts) + np.float32(len(texts) / 100)
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    assert broken(check_encoder(Centred())) == {"ignores_its_neighbours"}


def test_a_scorer_that_invents_a_mission_and_leaks_words_is_caught():
    class Leaky:
        def __init__(self, config):
            self.focus = ""

        def read(self, text):
            self.focus = text
            return self

        def evidence(self, also=()):
            return Evidence("lexical", ("invented",), (1.0,), note=self.focus)

    report = check_scorer(Leaky)
    assert {"gives_sound_evidence", "keeps_words_out_of_evidence"} <= broken(report)
    with pytest.raises(ContractError, match="Leaky breaks the scorer contract"):
        report.require()


@pytest.mark.parametrize(
    ("rows", "check"),
    [
        (ROWS[:-1], "settles_every_selection"),
        (tuple(row for row in ROWS if row.action != "ask"), "does_not_guess_when_it_matters"),
        ((Row("second_guess", ("assignment",), "escalate", to="encoder"), *ROWS), "obeys_directives"),
        ((Row("shy", ("lexical",), "accept", "none", at_least=0.95), *ROWS), "grades_follow_strength"),
        ((*ROWS, ROWS[0]), "is_well_formed"),
    ],
)
def test_a_faulty_policy_is_caught(rows, check):
    assert check in broken(check_policy(Policy(rows=rows)))


def test_a_faulty_selector_is_caught_and_an_error_is_not_a_pass():
    report = check_selector(lambda choices, need: ([*choices, choices[0]], "twice"))
    assert broken(report) == {"only_narrows", "does_not_wait_or_downgrade_needlessly"}
    crashed = check_selector(lambda choices, need: 1 / 0)
    assert crashed.harness_errors == crashed.expected == len(broken(crashed))
    assert broken(run_suite("encoder", object(), [])) == {"has_checks"}


@pytest.fixture(scope="module")
def suite():
    return check_policy(Policy(version="mine"))


def packet_for(digest, *partitions, wrong=lambda *_: False):
    candidate = replace(erring("new", wrong), details={"confidence_policy": digest})
    return evaluate(candidate, erring("old"), [corpus(["billing"] * 5, name) for name in partitions], CONFIG)


def climbed(suite, level):
    component = Component(slot=suite.slot, name="mine", digest=suite.digest, origin="a model")
    packet = packet_for(suite.digest, "shadow", "regression", "holdout")
    while component.level != level:
        component = promote(component, suite, packet, **BY)
    return component


def test_a_part_climbs_one_level_at_a_time_and_falls_freely(suite):
    component = climbed(suite, "production_authority")
    assert tuple(move.level for move in component.moves) == LEVELS[1:]
    lowered = demote(component, "replay", **BY)
    assert lowered.level == "replay"
    with pytest.raises(InputError):
        demote(lowered, "shadow", **BY)


def test_each_level_needs_its_own_evidence_about_this_very_part(suite):
    tested, limited = climbed(suite, "fault_test"), climbed(suite, "limited_authority")
    for component, report, packet, words in (
        (tested, suite, None, "has_packet"),
        (tested, check_policy(Policy(version="mine", strong=0.8)), None, "suite_is_of_this_part"),
        (tested, suite, packet_for("another", "development"), "packet_is_of_this_part"),
        (tested, suite, packet_for(suite.digest, "development", wrong=lambda *_: True), "accuracy_not_worse"),
        (limited, suite, packet_for(suite.digest, "shadow", "regression"), "covers_holdout"),
    ):
        with pytest.raises(NotPermittedError, match=words):
            promote(component, report, packet, **BY)


def test_only_an_operator_promotes(suite):
    with pytest.raises(NotPermittedError, match="only an operator"):
        promote(climbed(suite, "design_contract"), suite, by=Principal("mine", "agent"), reason="", now=0)
