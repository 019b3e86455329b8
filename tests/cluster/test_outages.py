"""A database that is slow, frozen, cut off, crashed or misnamed."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from click.testing import CliRunner

from rootway.cli import main
from rootway.contracts.errors import ConfigError, StoreUnavailableError
from rootway.store import admission, changes, leases
from rootway.store.backends import postgresql
from rootway.store.store import Store
from tests.postgres import free_port
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART, write_roster
from tests.waiting import PATIENCE, eventually

ACTS = []
TERMS = {
    "billing": {"effects": "irreversible", "agents": ["clerk"]},
    "servers": {"effects": "reversible", "agents": ["clerk"]},
    "health": {"data": "local_only"},
    "agents": {"clerk": {"python": "tests.cluster.test_outages:clerk"}},
}
MEANWHILE = []
SILENCE = "rootway.store.backends.postgresql.SILENCE"


def clerk(task):
    ACTS.append(task.text)
    while MEANWHILE:
        MEANWHILE.pop()()
    return f"Done under {task.decision}."


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    ACTS.clear()
    monkeypatch.setattr("rootway.runtime.modes.RECOVERY_SECONDS", 0)


async def test_a_frozen_database_fails_every_turn_closed_and_the_router_recovers(open_router, wire):
    router = open_router(wire.url, **TERMS)
    held = await router.arun(REFUND, "held")
    wire.freeze()
    try:
        # Were each of these to wait its own two seconds for a connection, they would take minutes.
        async with asyncio.timeout(PATIENCE):
            results = await asyncio.gather(*(router.arun(RESTART, f"t{n}") for n in range(500)))
            with pytest.raises(StoreUnavailableError, match="does not answer"):
                await router.aapprove(held.decision)
    finally:
        wire.thaw()
    assert ({(r.status, r.decision.disposition) for r in results}, ACTS) == ({("failed", "router_failure")}, [])
    eventually(lambda: router.route(DRAFT, "later").modes == ("no-routing-reasoning",))
    assert (router.approve(held.decision).status, ACTS) == ("completed", [REFUND])
    assert router.account(results[-1].decision).record.decision == results[-1].decision


async def test_the_event_loop_never_waits_for_the_database(open_router, database, monkeypatch):
    router, enter, callers = open_router(database, **TERMS), admission.Admission.enter, set()
    monkeypatch.setattr(admission.Admission, "enter", lambda self: callers.add(threading.get_ident()) or enter(self))
    for text in (RESTART, REFUND, "yes", "/why", "/wrong writing"):
        await router.arun(text, "t", idempotency_key=text)
    assert (ACTS, threading.get_ident() in callers) == ([RESTART, REFUND], False)


def test_a_statement_that_is_only_slow_is_waited_for(database):
    with closing(Store(database)) as store, store.facts.session() as session:
        assert session.execute(f"SELECT 1 FROM pg_sleep({postgresql.SILENCE + 1})") == [(1,)]


def test_a_commit_that_waits_for_a_lost_replica_is_given_up(database, monkeypatch):
    with closing(Store(database)) as store, psycopg.connect(database, autocommit=True) as admin:

        def name_standbys(names):
            admin.execute(f"ALTER SYSTEM SET synchronous_standby_names = '{names}'")
            admin.execute("SELECT pg_reload_conf()")

        name_standbys("gone")
        monkeypatch.setattr(SILENCE, 0.5)
        try:
            with pytest.raises(StoreUnavailableError, match="does not answer"):
                eventually(lambda: leases.claim(store.facts, "job", time.time(), 0) is None)
        finally:
            name_standbys("")


def test_of_several_hosts_the_one_that_answers_is_used(database):
    with closing(Store(database.replace("@", f"@127.0.0.1:{free_port()},"))) as store:
        assert changes.current_epoch(store.facts) == 0


def test_connections_are_bounded_even_when_each_caller_needs_two(wire):
    with closing(Store(wire.url)) as store, ThreadPoolExecutor(60) as pool:

        def read(nested):
            with store.facts.transaction() as transaction:
                time.sleep(0.01)
                return changes.current_epoch(store.facts if nested else transaction)

        assert set(pool.map(read, [False] * 200)) == {0}
        assert wire.most_connections == admission.CONNECTIONS
        assert set(pool.map(read, [True] * 100)) == {0}


def test_a_crash_takes_back_nothing_that_was_acknowledged(open_router, postgres, database):
    """Even where the database itself is set to commit lazily."""
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {connection.info.dbname} SET synchronous_commit = off")
    first, second = open_router(database, **TERMS), open_router(database, **TERMS)
    done = first.run(RESTART, "t", idempotency_key="k")
    first.route(MEDICAL, "private")
    postgres.stop()
    try:
        assert second.route(DRAFT, "new").disposition == "router_failure"
    finally:
        postgres.start()
    assert second.route("and why is that?", "private").data == "local_only"
    assert (second.run(RESTART, "t", idempotency_key="k").text, ACTS) == (done.text, [RESTART])


def test_an_answer_that_came_during_an_outage_is_stored_after_it(open_router, postgres, database):
    first, second = open_router(database, **TERMS), open_router(database, **TERMS)
    MEANWHILE.append(postgres.stop)
    try:
        done = first.run(RESTART, "t", idempotency_key="k")
    finally:
        postgres.start()
    assert (done.status, second.run(RESTART, "t", idempotency_key="k").text) == ("completed", done.text)
    assert (second.receipts(), ACTS) == ([], [RESTART])


def test_a_private_turn_fails_unless_every_node_can_know_of_it(open_router, database):
    router = open_router(database, **TERMS)
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("ALTER TABLE threads ADD CHECK (false)")
    assert router.route(DRAFT, "open").disposition == "routed"
    with pytest.raises(StoreUnavailableError):
        router.route(MEDICAL, "private")


def test_a_database_that_cannot_hold_all_text_is_refused(postgres):
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(ConfigError, match="LATIN1"):
        Store(postgres.url("latin"))


@pytest.mark.parametrize(
    "shape",
    [
        "postgresql://ann:hunter2@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:{port}/db?password=hunter2",
        "postgresql://ann:x@hunter2@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:hunter2/x@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:{port}/hunter2@127.0.0.1/db",
        "postgresql://ann:hunter2%@127.0.0.1:{port}/db",
        "postgresql://ann:hunter2%ff@127.0.0.1:{port}/db",
        "postgresql://ann:hunter2@127.0.0.1:{port}/db?connect_timeout=soon",
        "postgresql+psycopg://ann:hunter2@127.0.0.1:{port}/db",
        "postgresql:/ann:hunter2@127.0.0.1:{port}/db",
        "host=127.0.0.1 port={port} password=hunter2",
    ],
)
def test_no_message_or_folder_shows_the_password(shape, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_roster(tmp_path / "rootway.yaml", encoder={"model": None})
    Store(tmp_path / ".rootway").close()
    state = shape.format(port=free_port())
    for command in ("try hello --state", "decisions --state", "state backup copy --state", "state move"):
        result = CliRunner().invoke(main, [*command.split(), state])
        assert (type(result.exception), "hunter2" in result.output) == (SystemExit, False), result.output
    assert {path.name for path in tmp_path.iterdir()} == {"rootway.yaml", ".rootway"}
