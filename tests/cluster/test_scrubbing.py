"""Erased text leaves SQLite's files, whatever else is using them."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from rootway.contracts.config import Retention
from rootway.contracts.errors import StoreUnavailableError
from rootway.runtime.retention import prune
from rootway.store import content
from rootway.store.content import Item
from rootway.store.store import Store
from tests.waiting import eventually


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as opened:
        content.put(opened.texts, Item("0", "turn", "ann", None, "t", None, b"kestrel"))
        yield opened


def connect(store, timeout=0):
    path = store.folder / "content.db"
    return closing(sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False))


def on_disk(store):
    return any(b"kestrel" in path.read_bytes() for path in store.folder.glob("content.db*"))


@pytest.mark.parametrize("rewrite", [False, True])
def test_scrubbing_waits_for_another_routers_checkpoint(store, rewrite):
    """SQLite calls no busy handler for the checkpoint's own lock: it answers busy at once."""
    with connect(store) as reader, connect(store, 60) as other, connect(store) as probe, ThreadPoolExecutor() as pool:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM content").fetchall()
        content.erase(store.texts, "t", None, None)

        def checkpoint():
            while other.execute("PRAGMA wal_checkpoint(FULL)").fetchall()[0][0]:
                time.sleep(0.01)

        pool.submit(checkpoint)
        eventually(lambda: probe.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()[0][0])
        scrubbing = pool.submit(content.scrub, store.texts, rewrite=rewrite)
        wait([scrubbing], 0.2)
        reader.execute("COMMIT")
        scrubbing.result()
    assert not on_disk(store)


def test_expired_text_that_a_reader_kept_on_disk_goes_in_the_next_round(store, monkeypatch):
    monkeypatch.setattr("rootway.runtime.retention._SCRUB_SECONDS", 0)
    with connect(store) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM content").fetchall()
        list(prune(store, Retention(), time.time()))
        with pytest.raises(StoreUnavailableError, match="keeps erased text"):
            content.scrub(store.texts, rewrite=False, patience=0)
        assert on_disk(store)
    list(prune(store, Retention(), time.time()))
    assert not on_disk(store)


@pytest.mark.parametrize("which", [{"thread": "theirs"}, {"user": "ann"}])
@pytest.mark.parametrize("moment", ["before its batch", "during its batch"])
def test_text_that_another_router_still_holds_is_forgotten_too(open_router, any_state, monkeypatch, which, moment):
    router, stalled = open_router(any_state), open_router(any_state)
    stalled.runtime.upkeep.stop()
    theirs, others = stalled.route("kestrel", "theirs", user="ann"), stalled.route("lantern", "other", user="bob")
    if moment == "before its batch":
        router.forget(**which)
    else:
        append = content.append
        monkeypatch.setattr(content, "append", lambda *batch: (router.forget(**which), append(*batch)))
    assert stalled.runtime.recorder.flush()
    monkeypatch.undo()
    stalled.observe(theirs, "A late reply.")
    later = stalled.route("said since", "theirs", user="ann")
    assert stalled.runtime.recorder.flush()
    kept = [router.runtime.texts.of(decision.id).get("turn") for decision in (others, later)]
    assert (router.runtime.texts.of(theirs.id), kept) == ({}, [b"lantern", b"said since"])
    assert not (router.runtime.store.folder and on_disk(router.runtime.store))
