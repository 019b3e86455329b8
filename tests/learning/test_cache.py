"""What is fitted to learned examples is kept for the next start, and goes when their text does."""

import io
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from rootway import Router
from rootway.config import load_config
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.learning.active import active_artifacts
from rootway.learning.caches import StoredCache
from rootway.runtime import compiling
from rootway.runtime.retention import prune
from rootway.store import content, derived
from tests.evaluation.scripted import count_calls
from tests.learning.support import KESTREL, KESTREL_AGAIN, LANTERN, taught, teach, write_roster

DAY = 86_400


def entries(router):
    db = router.runtime.store.texts
    return {name: derived.get(db, name) for name in derived.names(db, "")}


def traces(router):
    """Bytes that only the lesson can have left: its words, its vector, and the names of what was made from it."""
    kept = entries(router)
    (pack,) = (np.load(io.BytesIO(body)) for name, body in kept.items() if name.startswith("encodings"))
    vector = pack["vectors"][0].tobytes()
    return [b"kestrel", vector[:16], vector[-16:], *(name[-32:].encode() for name in kept)]


def on_disk(needles, folder):
    files = [path for root in (folder, Path(os.environ["ROOTWAY_CACHE"])) for path in root.rglob("*") if path.is_file()]
    # Another process reads them: closing a database's file here would drop this one's locks on it.
    return [needle for needle in needles if any(needle in body for body in map(read, files))]


def read(path):
    return subprocess.run(["cat", path], capture_output=True, check=False).stdout


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROOTWAY_CACHE", str(tmp_path / "cache"))


def test_a_start_fits_nothing_and_builds_one_state(roster, any_state, monkeypatch):
    with Router.from_file(roster, any_state) as router:
        teach(router)
        candidate = router.learn()
        fits = count_calls(monkeypatch, compiling, "fit_tables")
        router.learning.activate(candidate.id)
        first = router.route(KESTREL_AGAIN)
    builds = count_calls(monkeypatch, compiling, "compile_scorers")
    with Router.from_file(roster, any_state) as router:
        again = router.route(KESTREL_AGAIN)
        assert (again.mission, again.state, again.evidence) == ("billing", first.state, first.evidence)
        assert (len(fits), len(builds)) == (0, 1)


def test_an_edit_of_the_roster_does_not_encode_the_lessons_again(router, roster, monkeypatch):
    teach(router)
    router.learn(activate=True)
    encoded, encode = [], compiling.OnnxEncoder.encode
    monkeypatch.setattr(
        compiling.OnnxEncoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts)
    )
    write_roster(roster, out_of_scope=["Sing me a song"])
    router.reload()
    assert ("Sing me a song" in encoded, KESTREL in encoded, taught(router)) == (True, False, [KESTREL])


@pytest.mark.parametrize("how", ["forget", "retention"])
def test_nothing_made_from_an_erased_turn_stays_on_the_disk(roster, tmp_path, how):
    with Router.from_file(roster) as router:
        teach(router, thread="theirs")
        router.learn(activate=True)
        needles = traces(router)
        router.rollback()
    assert set(needles) - set(on_disk(needles, tmp_path)) in (set(), {needles[1]}, {needles[2]})
    with Router.from_file(roster) as router:
        runtime = router.runtime
        if how == "forget":
            router.forget(thread="theirs")
        else:
            list(prune(runtime.store, runtime.live.config.retention, time.time() + 91 * DAY))
        assert (on_disk(needles, tmp_path), entries(router)) == ([], {})


def test_only_the_erasure_of_a_source_costs_a_new_fit(roster, any_state):
    with Router.from_file(roster, any_state) as router:
        teach(router, thread="theirs")
        teach(router, LANTERN, "people")
        router.route("Refund order 7", "another")
        router.learn(activate=True)
        runtime, before = router.runtime, entries(router).keys()
        assert router.forget(thread="another") == 1
        list(prune(runtime.store, runtime.live.config.retention, time.time() + 30 * DAY))
        assert entries(router).keys() == before
        assert router.forget(thread="theirs") == 1
        assert (len(entries(router)), entries(router).keys() & before) == (2, set())
        assert (router.forget(older_than=0), entries(router)) == (1, {})


def test_a_fit_that_ends_after_its_source_was_erased_is_not_kept(router):
    source = teach(router, thread="theirs").id
    router.forget(thread="theirs")
    StoredCache(router.runtime.store, [source]).put("tables-late", {"words": np.frombuffer(b"kestrel", np.uint8)})
    assert entries(router) == {}


def test_a_damaged_entry_is_fitted_again(router, roster):
    teach(router)
    router.learn(activate=True)
    db, before = router.runtime.store.texts, entries(router)
    for name, body in before.items():
        damaged = body[: len(body) // 2] + bytes(64) + body[len(body) // 2 + 64 :]
        content.put(db, content.Item(f"~{name}", "derived", "", None, None, None, damaged))
    with Router.from_file(roster) as again:
        assert again.route(KESTREL_AGAIN).evidence == router.route(KESTREL_AGAIN).evidence


def test_the_oldest_entries_make_room(router):
    cache = StoredCache(router.runtime.store, [])
    for name in "abcd":
        cache.put(f"tables-{name}", {"n": np.zeros(1)})
        assert cache.get("tables-a")
    assert (len(entries(router)), "tables-d" in entries(router)) == (3, True)


def test_an_evaluation_of_another_roster_fits_once_and_stores_nothing(router, tmp_path, monkeypatch):
    teach(router)
    router.learn(activate=True)
    before, fits = entries(router), count_calls(monkeypatch, compiling, "fit_tables")
    loaded = load_config(write_roster(tmp_path / "other.yaml", out_of_scope=["Sing me a song"]))
    with roster_subject("other", Setup(loaded, active_artifacts(router.runtime.store, loaded.config))).open():
        assert (len(fits), entries(router)) == (1, before)
