"""Each fault is named, and leaves the active router as it was."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rootway import Router
from rootway.contracts.errors import ConfigError, NotFoundError, StoreError
from rootway.contracts.turn import OPERATOR
from rootway.evaluation import Case, Corpus
from rootway.learning.controller import Controller
from rootway.learning.errors import DamagedArtifactError, GatesFailedError, StaleProposalError
from rootway.store import changes
from rootway.store.store import Store
from tests.learning.support import KESTREL, KESTREL_AGAIN, LANTERN, taught, teach

DIES_WHILE_ACTIVATING = """
import os, signal, sys
from rootway import Router
from rootway.store import changes

router = Router.from_file(sys.argv[1], sys.argv[2])
changes.append = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
router.learning.activate(sys.argv[3])
"""


def damage(roster, address):
    with closing(sqlite3.connect(roster.parent / ".rootway" / "ledger.db")) as db, db:
        db.execute("UPDATE documents SET body = substr(body, 1, length(body) - 9) WHERE id = ?", (address,))


@pytest.mark.parametrize("document", ["value", "packet"])
def test_a_damaged_candidate_is_not_activated(router, roster, document):
    teach(router)
    candidate = router.learn()
    damage(roster, getattr(candidate.proposal, document))
    with pytest.raises(DamagedArtifactError, match="damaged artifact"):
        router.learning.activate(candidate.id)
    assert (router.learning.standing().history, router.learning.candidates(), taught(router)) == ([], [], [])
    router.learn(activate=True)
    assert taught(router) == [KESTREL]


def test_a_router_that_starts_on_a_damaged_artifact_takes_the_last_sound_one(router, roster):
    teach(router)
    router.learn(activate=True)
    teach(router, LANTERN, "people")
    damage(roster, router.learn(activate=True).proposal.value)
    with pytest.raises(DamagedArtifactError):
        router.learn()
    assert taught(router) == [LANTERN, KESTREL]
    with Router.from_file(roster) as started:
        assert (taught(started), started.route("hello").modes) == ([KESTREL], ("no-learning",))
        started.rollback()
        assert started.route("hello").modes == ()


def test_a_damaged_rollback_point_can_be_passed(router, roster):
    teach(router)
    first = router.learn(activate=True)
    teach(router, LANTERN, "people")
    router.learn(activate=True)
    damage(roster, first.proposal.value)
    with pytest.raises(DamagedArtifactError):
        router.rollback()
    assert taught(router) == [LANTERN, KESTREL]
    router.rollback(to=0)
    assert taught(router) == []


def test_a_process_killed_while_activating_changes_nothing(roster, any_state):
    with Router.from_file(roster, any_state) as router:
        teach(router)
        candidate = router.learn()
        died = subprocess.run(
            [sys.executable, "-c", DIES_WHILE_ACTIVATING, roster, any_state, candidate.id], check=False
        )
        assert died.returncode == -9
        assert (router.learning.standing().history, router.route(KESTREL_AGAIN).mission) == ([], None)
        assert router.learning.activate(candidate.id).version == 1


def test_a_store_that_fails_while_activating_changes_nothing(router, monkeypatch):
    def full(*_):
        raise StoreError("the disk is full")

    teach(router)
    monkeypatch.setattr(changes, "append", full)
    with pytest.raises(StoreError, match="full"):
        router.learn(activate=True)
    assert (router.learning.standing().history, taught(router)) == ([], [])


def test_of_those_who_race_for_a_version_one_wins(any_state):
    with closing(Store(any_state)) as store, ThreadPoolExecutor(6) as pool:
        controller = Controller(store.facts)
        moves = [pool.submit(controller.restrict, "p", n, against=0, by=OPERATOR) for n in range(6)]
        failures = [move.exception() for move in moves]
        assert [type(failure) for failure in failures if failure] == [StaleProposalError] * 5
        assert controller.value("p", int) == failures.index(None)


def test_a_failed_hard_gate_refuses_activation(router):
    teach(router)
    required = Corpus("ours", (Case(ref="1", text=KESTREL_AGAIN),), "regression")
    with pytest.raises(GatesFailedError, match="regression_cases_pass"):
        router.learning.learn(cases=[required], activate=True)
    assert ([candidate.status for candidate in router.learning.candidates()], taught(router)) == (["refused"], [])


@pytest.mark.parametrize(
    ("corpus", "name"),
    [
        (Corpus("ours", ()), "empty corpus"),
        (Corpus("ours", (Case(ref="1", text="hi", mission="sales"),)), "unknown label"),
        (Corpus("ours", (Case(ref="1", text=KESTREL, mission="billing"),), "holdout"), "contaminated holdout"),
    ],
)
def test_unusable_cases_fail_by_name(router, corpus, name):
    teach(router)
    with pytest.raises(ConfigError, match=name):
        router.learning.learn(cases=[corpus], activate=True)
    assert taught(router) == []


def test_an_unknown_candidate_or_rule_is_not_found(router):
    teach(router)
    with pytest.raises(NotFoundError):
        router.learning.activate(router.learn().proposal.packet)
    with pytest.raises(NotFoundError):
        router.learning.learn(rule="nothing")
