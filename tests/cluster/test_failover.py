"""The primary is lost while effects are under way, and its synchronous standby takes over."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import psycopg
import pytest

from rootway.contracts.errors import StoreUnavailableError
from tests.cluster.wire import Wire
from tests.postgres import Postgres
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART
from tests.waiting import eventually

ACTS = []
TERMS = {
    "billing": {"effects": "irreversible", "agents": ["clerk"]},
    "servers": {"effects": "reversible", "agents": ["clerk"]},
    "health": {"data": "local_only"},
    "agents": {"clerk": {"python": f"{__name__}:clerk"}},
}
JOBS = 120


def clerk(task):
    ACTS.append(task.text)
    time.sleep(0.02)
    return f"Done under {task.decision}."


@pytest.fixture
def servers():
    with closing(Postgres()) as primary, closing(Postgres(standby_of=primary)) as standby:
        with psycopg.connect(primary.url("postgres"), autocommit=True) as admin:
            admin.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            admin.execute("SELECT pg_reload_conf()")
            eventually(lambda: admin.execute("SELECT sync_state FROM pg_stat_replication").fetchall() == [("sync",)])
        yield primary, standby


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["crashes", "falls silent"])
def test_a_failover_loses_nothing_acknowledged_and_repeats_no_effect(servers, open_router, monkeypatch, loss):
    # However long the promotion takes here, neither node gives the other up for dead.
    monkeypatch.setattr("rootway.runtime.running.receipts.HOLD_SECONDS", 600)
    ACTS.clear()
    primary, standby = servers
    with closing(Wire(primary.new_database())) as wire:
        hosts, _, name = wire.url.rpartition("/")
        nodes = [open_router(f"{hosts},127.0.0.1:{standby.port}/{name}", **TERMS) for _ in range(2)]
        spent, waiting = (nodes[0].run(f"{REFUND} {thread}", thread) for thread in ("spent", "waiting"))
        refunded = nodes[0].approve(spent.decision)
        nodes[0].gate("writing", "blocked")
        nodes[0].route(MEDICAL, "private")

        def attempt(job, node):
            try:
                result = nodes[node % 2].run(f"@servers {RESTART} {job}", f"t{job}", idempotency_key=f"k{job}")
            except StoreUnavailableError:
                return None
            return result if result.status != "failed" else None

        def until_answered(job):
            tries = count(job)
            return eventually(lambda: attempt(job, next(tries)))

        with ThreadPoolExecutor(6) as pool:
            answers = pool.map(until_answered, range(JOBS))
            eventually(lambda: len(ACTS) > JOBS / 4)
            if loss == "falls silent":
                wire.freeze()
            primary.stop()
            standby.promote()
            answers = list(answers)

        assert {result.status for result in answers} == {"completed"}
        assert [until_answered(job).text for job in range(JOBS)] == [result.text for result in answers]
        assert eventually(lambda: nodes[1].route(DRAFT, "new").disposition == "blocked")
        assert nodes[1].route("and why is that?", "private").data == "local_only"
        assert nodes[1].approve(spent.decision).text == refunded.text
        assert nodes[1].approve(waiting.decision).status == "completed"
        assert (len(ACTS), set(Counter(ACTS).values())) == (JOBS + 2, {1})
        for node in nodes:
            node.close()
