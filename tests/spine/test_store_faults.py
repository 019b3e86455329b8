"""The store under locks, a full disk, damage, newer formats and kill -9."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.runtime import recorder
from rootway.store import schema
from rootway.store.backends import SQLite
from rootway.store.store import Store
from tests.spine.support import REFUND, RESTART, write_roster
from tests.waiting import PATIENCE, eventually


@pytest.fixture(autouse=True)
def quick_to_recover(monkeypatch):
    monkeypatch.setattr("rootway.runtime.modes.RECOVERY_SECONDS", 0)


@contextmanager
def locked(router, state):
    router.runtime.recorder.flush()
    with closing(sqlite3.connect(state / "ledger.db", timeout=PATIENCE, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        # Only while the wait is known to be in vain: at other times a busy machine can make a short one fail.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("rootway.store.database.Session.execute.__defaults__", ((), 0.05))
            yield


@contextmanager
def full(router, state):
    """The system refuses to let any file grow, which SQLite reports as it does a full disk."""
    router.runtime.recorder.flush()
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("fault", [locked, full])
def test_routing_goes_on_and_durability_fails_closed(open_router, tmp_path, fault, caplog):
    state = tmp_path / "state"
    router = open_router(state, billing={"access": "approval", "reply": "Refunded."})
    earlier = router.run(REFUND)
    caplog.set_level("CRITICAL", "rootway")
    with fault(router, state):
        during = [router.route(text, "t") for text in (RESTART, "go ahead")]
        flushed = router.runtime.recorder.flush()
        reported = router.route(RESTART).modes
        standing = router.route("/use writing", "t")
        held = router.run("refund order 9")
        with pytest.raises(StoreUnavailableError):
            router.correct(earlier.decision, "writing")
        with pytest.raises(StoreUnavailableError):
            router.approve(earlier.decision)
    assert [decision.mission for decision in during] == ["servers", "servers"]
    assert (flushed, reported) == (False, ("reduced-context", "telemetry-reduced"))
    assert (standing.disposition, held.status, held.approval) == ("router_failure", "failed", None)
    eventually(lambda: router.route("go ahead", "t").modes == ())
    assert open_router(state).route("go ahead", "t").mission == "servers"
    assert router.account(during[0]).record.decision == during[0]
    assert router.approve(earlier.decision).text == "Refunded."
    assert router.replay().different == 0


def test_records_past_the_queues_bound_are_dropped_and_counted(open_router, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_QUEUED", 5)
    router = open_router(tmp_path / "state", retention={"text_days": 0})
    with locked(router, tmp_path / "state"):
        assert {router.route(REFUND).mission for _ in range(8)} == {"billing"}
    assert (router.runtime.recorder.dropped, len(list(router.decisions()))) == (3, 5)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.db")}


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 3000)


def from_the_future(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("UPDATE rootway_version SET version_num = '9999'")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize("name", ["ledger.db", "content.db"])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: overwrite(path, 0), "damaged"),
        (lambda path: overwrite(path, 8192 * 3), "damaged"),
        (lambda path: os.truncate(path, 9000), "damaged"),
        (from_the_future, "newer rootway"),
        (foreign, "another program"),
    ],
)
def test_a_store_that_cannot_be_trusted_is_refused_by_name_and_left_untouched(tmp_path, name, harm, cause):
    Store(tmp_path).close()
    harm(tmp_path / name)
    before = snapshot(tmp_path)
    with pytest.raises(StoreError, match=f"{name}.*{cause}"):
        Store(tmp_path)
    assert snapshot(tmp_path) == before


def test_several_processes_can_create_one_store_at_once(any_state):
    script = """
import sys
from rootway.store.store import Store
input("ready\\n")
print(Store(sys.argv[1]).fingerprint_key.hex())
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", script, any_state], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    keys = {process.communicate()[0] for process in processes}
    assert ([process.returncode for process in processes], len(keys)) == ([0] * 3, 1)


def test_an_older_store_is_migrated_whole(open_router, any_state, tmp_path, monkeypatch):
    router = open_router(any_state)
    decision = router.route("/use writing", "t")
    router.close()
    newer = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    step = f"""
from alembic import op
revision, down_revision = "9000", {schema.known_versions()[-1]!r}
def upgrade():
    op.execute("CREATE TABLE added (x INTEGER)")
"""
    monkeypatch.setattr(schema, "MIGRATIONS", newer)
    (newer / "versions/9000_next.py").write_text(step + "    raise OSError('power cut')\n")
    with pytest.raises(OSError, match="power cut"):
        Store(any_state)
    (newer / "versions/9000_next.py").write_text(step)
    migrated = open_router(any_state)
    assert (migrated.account(decision.id).record.decision, migrated.route(REFUND, "t").mission) == (decision, "writing")
    with migrated.runtime.store.facts.session() as session:
        assert session.execute("SELECT version_num FROM rootway_version") == [("9000",)]


def test_a_forked_child_records_too(open_router, tmp_path):
    roster, state = write_roster(tmp_path / "rootway.yaml", encoder={"model": None}), tmp_path / "state"
    script = f"""
import os, time
from rootway import Router
router = Router.from_file({str(roster)!r}, {str(state)!r})
router.route("/use writing", "t")
if os.fork() == 0:
    router.route("go ahead", "t")
    while router.runtime.recorder.queued: time.sleep(0.01)
    os._exit(0)
os.wait()
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True, timeout=PATIENCE)
    assert [decision.disposition for decision in open_router(state).decisions()] == ["routed", "control"]


VICTIM = """
import itertools, os, sys
from rootway import Router
router = Router.from_file(sys.argv[1], sys.argv[2])
for number in itertools.count():
    thread = f"{os.getpid()}-{number}"
    print("correction", router.correct(router.route("restart the web server", thread), "writing").decision, flush=True)
    print("approval", router.run(f"@billing refund order {thread}", thread).approval, flush=True)
    router.route("/use health", thread)
    print("standing", thread, flush=True)
"""


@pytest.mark.parametrize("kills", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_nothing_acknowledged_is_lost_to_kill_9(open_router, roster, tmp_path, kills):
    terms = {"encoder": {"model": None}, "billing": {"access": "approval"}}
    state, chance, acknowledged = tmp_path / "state", random.Random(kills), []
    write_roster(roster, **terms)
    for _ in range(kills):
        with subprocess.Popen(
            [sys.executable, "-c", VICTIM, roster, state], stdout=subprocess.PIPE, text=True
        ) as victim:
            acknowledged += [victim.stdout.readline() for _ in range(3)]
            time.sleep(chance.uniform(0, 0.15))
            victim.kill()
            acknowledged += [line for line in victim.stdout if line.endswith("\n")]
    router = open_router(state, **terms)
    codes = {approval.code for approval in router.approvals()}
    for kind, name in map(str.split, acknowledged):
        if kind == "correction":
            assert router.account(name).corrections
        elif kind == "approval":
            assert name in codes
        else:
            assert router.route("go ahead", name).mission == "health"
    assert router.replay().different == 0


def test_sqlite_errors_are_sorted_by_what_can_be_done(tmp_path):
    backend = SQLite(tmp_path / "missing" / "x.db")
    with pytest.raises(sqlite3.Error) as raised:
        backend.connect(durable=False)
    assert isinstance(backend.translate(raised.value), StoreUnavailableError)
