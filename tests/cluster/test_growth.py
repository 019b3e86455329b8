"""The store's work for one turn, or in one statement, does not grow with what others have stored."""

from contextlib import closing

import pytest

from rootway.contracts.turn import Principal
from rootway.store import ledger, threads
from rootway.store.store import Store


def test_a_threads_history_is_found_as_quickly_when_many_users_share_its_name():
    rows = [(f"{n:09}", "app", f"user-{n}", "main", "billing", "routed", 0, 0, b"", 0, b"") for n in range(5000)]
    with closing(Store(":memory:")) as store, store.facts.session() as session:
        session.append(ledger.decisions, ledger.decisions.c.keys(), rows)
        steps = []
        session.connection.set_progress_handler(lambda: steps.append(1), 100)
        assert [e.id for e in ledger.exchanges(session, Principal("app", user="user-0"), "main", 60)] == ["000000000"]
        assert ledger.newest(session, ledger.Query(thread="main", principal="app", user="nobody"), 60) == []
        assert len(steps) < 50


@pytest.mark.parametrize("before", ["0", "1"])
def test_idle_threads_are_dropped_in_batches(any_state, before):
    with closing(Store(any_state)) as store, store.facts.session() as session:
        session.append(threads.threads, ["key", "latest"], [(f"t{n}", str(n % 2)) for n in range(12_000)])
        assert len(list(threads.drop_idle(session, before))) == 3
        assert session.execute("SELECT count(*) FROM threads") == [(12_000 - 6000 * int(before),)]
