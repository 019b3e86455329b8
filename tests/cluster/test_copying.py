"""Moving a state to PostgreSQL, and backups of both kinds."""

import json
import sqlite3
import stat
import subprocess
import threading
from contextlib import closing

import psycopg
from click.testing import CliRunner
from sqlalchemy import Column, Table

from rootway.cli import main
from rootway.contracts.turn import Principal
from rootway.store import keys
from rootway.store.statements import Serial, metadata
from rootway.store.store import Store
from tests.postgres import program
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART

TERMS = {
    "billing": {"effects": "irreversible", "agents": ["clerk"]},
    "servers": {"effects": "reversible", "agents": ["clerk"]},
    "health": {"data": "local_only"},
    "agents": {"clerk": {"python": "tests.cluster.test_copying:clerk"}},
}


def clerk(task):
    return f"Done under {task.decision}."


def state_command(*arguments):
    return CliRunner().invoke(main, ["state", *map(str, arguments)])


def live_a_little(router):
    router.route("/use writing", "standing")
    router.route(MEDICAL + " 血液 \0 🩸", "private")
    router.correct(router.route("do the usual thing"), "writing")
    router.gate("writing", "approval")
    keys.issue(router.runtime.store.facts, Principal("ann", "user"))
    done, held = router.run(RESTART, "t", idempotency_key="k"), router.run(REFUND, "held")
    router.close()
    return done, held


def check_it_goes_on(router, done, held):
    assert router.replay(from_text=True).different == 0
    assert router.route("go ahead", "standing").mission == "writing"
    assert router.route("and why is that?", "private").data == "local_only"
    assert router.route("do the usual thing").mission == "writing"
    assert router.route(DRAFT).disposition == "authorization_required"
    assert [key.principal.id for key in keys.listing(router.runtime.store.facts)] == ["ann"]
    assert router.run(RESTART, "t", idempotency_key="k").text == done.text
    assert router.run(f"/approve {held.approval}", "held").status == "completed"
    router.gate("writing", "open")
    assert router.route(DRAFT).disposition == "routed"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def tables_in(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()


def test_a_moved_state_goes_on_where_it_stopped_and_so_does_its_dump(open_router, postgres, database, tmp_path):
    source = tmp_path / "state"
    past = live_a_little(open_router(source, **TERMS))
    before = contents(source)
    moved = state_command("move", database, "--state", source, "--json")
    assert json.loads(moved.output)["rows"]["decisions"] == 5
    assert contents(source) == before
    assert "holds a state already" in state_command("move", database, "--state", source).output

    dump, restored = tmp_path / "rootway.dump", postgres.new_database()
    router = open_router(database, **TERMS)
    subprocess.run([program("pg_dump"), "--format=custom", "--file", dump, database], check=True)
    check_it_goes_on(router, *past)
    options = ("--single-transaction", "--no-owner", "--dbname", restored)
    subprocess.run([program("pg_restore"), *options, dump], check=True)
    check_it_goes_on(open_router(restored, **TERMS), *past)


def test_a_state_in_use_is_not_moved(open_router, database, tmp_path):
    router = open_router(tmp_path / "state")
    refused = state_command("move", database, "--state", tmp_path / "state")
    assert (refused.exit_code, "is in use" in refused.output, tables_in(database)) == (1, True, [])
    # The refused move keeps no lock, which would turn every new connection away.
    Store(tmp_path / "state").close()
    assert router.route("/use writing", "t").disposition == "control"


def test_a_move_that_fails_leaves_the_target_empty(database, tmp_path):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "ledger.db", isolation_level=None)) as connection:
        connection.execute("INSERT INTO threads (key, head) VALUES ('t', 'text where bytes belong')")
    refused = state_command("move", database, "--state", tmp_path)
    assert ("threads did not read back" in refused.output, tables_in(database)) == (True, [])


def test_self_numbering_goes_on_after_a_move(database, tmp_path):
    table = Table("numbered", metadata, Column("n", Serial, primary_key=True))
    try:
        with closing(Store(tmp_path)) as store:
            store.facts.append(table, ["n"], [(41,)])
        assert state_command("move", database, "--state", tmp_path).exit_code == 0
    finally:
        metadata.remove(table)
    with psycopg.connect(database) as connection:
        assert connection.execute("INSERT INTO numbered DEFAULT VALUES RETURNING n").fetchall() == [(42,)]


def test_a_backup_taken_under_load_restores_all_that_came_before(open_router, tmp_path):
    source, backup, restored = tmp_path / "state", tmp_path / "backups/monday", tmp_path / "restored"
    past = live_a_little(open_router(source, **TERMS))
    router, stop = open_router(source, **TERMS), threading.Event()

    def keep_busy():
        while not stop.wait(0.001):
            router.run(REFUND, "busy")

    worker = threading.Thread(target=keep_busy)
    worker.start()
    try:
        assert state_command("backup", backup, "--state", source).exit_code == 0
    finally:
        stop.set()
        worker.join()
    assert {stat.S_IMODE(path.stat().st_mode) for path in (backup, *backup.glob("*.db"))} == {0o700, 0o600}
    assert "holds a state already" in state_command("backup", backup, "--state", source).output
    assert "holds a state already" in state_command("restore", backup, "--state", source).output
    assert state_command("restore", backup, "--state", restored).exit_code == 0
    again = open_router(restored, **TERMS)
    assert all(again.runtime.approvals.held(approval) for approval in again.approvals())
    check_it_goes_on(again, *past)


def test_a_damaged_or_missing_backup_restores_nothing(tmp_path):
    backup, target = tmp_path / "backup", tmp_path / "state"
    assert "holds no state" in state_command("restore", backup, "--state", target).output
    Store(backup).close()
    with (backup / "content.db").open("r+b") as file:
        file.seek(8192 * 6)
        file.write(b"\xff" * 3000)
    assert state_command("restore", backup, "--state", target).exit_code == 1
    assert not list(target.glob("*.db"))
