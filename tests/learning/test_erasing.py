"""Learned examples are users' text."""

import os
import time
from pathlib import Path

import pytest

from rootway import Router
from rootway.learning import following
from rootway.learning.errors import NothingToLearnError, StaleProposalError
from rootway.runtime.retention import prune
from tests.learning.support import KESTREL, KESTREL_AGAIN, LANTERN, LANTERN_AGAIN, taught, teach
from tests.waiting import eventually


def files_with(word, *folders):
    return [
        path.name for folder in folders for path in folder.rglob("*") if path.is_file() and word in path.read_bytes()
    ]


def test_forget_erases_the_bytes_and_the_lesson_on_every_router(router, roster, tmp_path, monkeypatch):
    monkeypatch.setenv("ROOTWAY_CACHE", str(tmp_path / "cache"))
    teach(router, thread="theirs")
    teach(router, LANTERN, "people")
    candidate = router.learn(activate=True)
    assert "kestrel" not in str(candidate.to_dict())
    assert {name.partition(".")[0] for name in files_with(b"kestrel", tmp_path)} == {"content"}
    with Router.from_file(roster) as other:
        router.forget(thread="theirs")
        assert taught(router) == [LANTERN]
        eventually(lambda: taught(other) == [LANTERN])
    assert files_with(b"kestrel", tmp_path, Path(os.environ["ROOTWAY_CACHE"])) == []
    assert [router.route(text).mission for text in (KESTREL_AGAIN, LANTERN_AGAIN)] == [None, "people"]


def test_a_rollback_does_not_bring_forgotten_text_back(router):
    teach(router, thread="theirs")
    router.learn(activate=True)
    teach(router, LANTERN, "people")
    router.learn(activate=True)
    router.forget(thread="theirs")
    router.rollback()
    assert taught(router) == []


def test_a_candidate_whose_text_is_gone_cannot_be_activated(router):
    teach(router, thread="theirs")
    candidate = router.learn()
    router.forget(thread="theirs")
    with pytest.raises(StaleProposalError, match="erased"):
        router.learning.activate(candidate.id)
    with pytest.raises(NothingToLearnError, match="no longer kept"):
        router.learn()


def test_a_lesson_expires_with_its_text(router, monkeypatch):
    monkeypatch.setattr(following, "EXPIRY_CHECK", 0.0)
    teach(router)
    router.learn(activate=True)
    runtime = router.runtime
    list(prune(runtime.store, runtime.live.config.retention, time.time() + 30 * 86_400))
    with Router.from_file(runtime.live.loaded.path) as later:
        assert taught(later) == [KESTREL]
    list(prune(runtime.store, runtime.live.config.retention, time.time() + 91 * 86_400))
    eventually(lambda: taught(router) == [])


def test_quarantined_history_teaches_nothing(router):
    teach(router, LANTERN, "people")
    since = time.time()
    teach(router)
    until = time.time()
    router.learn(activate=True)
    router.quarantine(since, until)
    eventually(lambda: taught(router) == [LANTERN])
    assert len(router.learn().learned.lessons) == 1
    router.quarantine(since, until, lift=True)
    eventually(lambda: taught(router) == [LANTERN, KESTREL])
