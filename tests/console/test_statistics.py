"""The tallies equal the ledger, whenever its records were written and whoever folds them."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from msgspec.structs import replace

from rootway import Router
from rootway.contracts.execution import DeliveryTrace, ModelStep
from rootway.contracts.failures import ModelFailure
from rootway.contracts.ids import decision_id, first_id_at
from rootway.contracts.providers import Attempt, Service
from rootway.contracts.record import Outcome
from rootway.contracts.units import DAY, HOUR, MINUTE
from rootway.runtime.statistics import figures, folding
from rootway.store import ledger
from tests.console.shop import fold
from tests.server.serving import running
from tests.waiting import eventually

ROSTER = "missions: {billing: {description: Invoices}, support: {description: Faults}}\nencoder: {model: null}\n"
WINDOWS = ("5m", "1h", "24h", "7d", "30d")


@pytest.fixture
def router(tmp_path, any_state):
    (tmp_path / "rootway.yaml").write_text(ROSTER)
    with Router.from_file(tmp_path / "rootway.yaml", any_state) as router:
        yield router


class Past:
    """Writes copies of one real record, dated at will."""

    def __init__(self, router):
        self.db, self.chance = router.runtime.store.facts, random.Random(1)
        self.record = router.runtime.records.find(router.route("@billing hello").id)
        router.runtime.recorder.flush()
        self.written = [(self.record.decision.at, "billing")]

    def write(self, at, mission="billing", micros=100):
        id = decision_id(at, self.chance.randbytes(4))
        decision = replace(self.record.decision, id=id, at=at, mission=mission)
        ledger.append(self.db, [replace(self.record, decision=decision, micros=micros)])
        self.written.append((at, mission))
        return id

    def scatter(self, now, count, ages=(MINUTE, HOUR, DAY, 35 * DAY)):
        for _ in range(count):
            self.write(
                now - self.chance.uniform(0, self.chance.choice(ages)), self.chance.choice(("billing", "support"))
            )

    def check(self, now):
        for window in WINDOWS:
            shown = figures.overview(self.db, figures.period_of(self.db, window, now))
            expected = Counter(mission for at, mission in self.written if at >= shown.period.start)
            assert {each.mission: each.decisions for each in shown.missions} == expected, window
            assert sum(sum(point.dispositions.values()) for point in shown.series) == shown.decisions


def round_of_folding(db, now):
    return [*folding.fold_fresh(db, now), *folding.fold_older(db, now)]


def test_late_records_and_a_stopped_server_are_caught_up_with(router):
    past, now = Past(router), time.time()
    assert not figures.period_of(past.db, "1h", now).complete
    for pause in (0, 11 * MINUTE, 5 * HOUR):
        now += pause
        past.scatter(now, 15)
        round_of_folding(past.db, now)
        past.check(now)
    assert figures.period_of(past.db, "1h", now).complete


def test_routers_that_fold_at_once_count_each_decision_once(router):
    past, now = Past(router), time.time()
    past.scatter(now, 30)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: fold(router), range(3)))
    past.check(now)


def test_a_fold_that_is_cut_short_or_overtaken_leaves_nothing_wrong(router):
    past, now = Past(router), time.time()
    past.scatter(now, 20)
    slow = folding.refresh(past.db, DAY, now - 30 * DAY, now)
    for _ in range(7):
        next(slow)
    past.scatter(now, 20)
    fold(router)
    past.check(now)
    list(slow)
    fold(router)
    past.check(now)


def test_only_one_router_takes_each_round(router):
    past, now = Past(router), time.time()
    assert round_of_folding(past.db, now)
    past.write(now)
    assert not round_of_folding(past.db, now + 1)
    assert round_of_folding(past.db, now + folding.FRESH_EVERY)
    past.check(now)


def test_heavy_traffic_is_folded_less_often_but_wholly(router, monkeypatch):
    monkeypatch.setattr(folding, "_BUSY", 5)
    past, now = Past(router), time.time()
    for _ in range(10):
        past.write(now - 2)
    assert list(folding.fold_fresh(past.db, now))
    past.write(now)
    assert not list(folding.fold_fresh(past.db, now + 10))
    assert list(folding.fold_fresh(past.db, now + 21))
    past.check(now)


def test_a_slow_delivery_joins_its_decision_and_pruned_records_leave(router):
    past, now = Past(router), time.time()
    ids = [past.write(now - 2 * DAY + n, micros=1000 * n) for n in range(1, 100)]
    fold(router)
    attempts = (Attempt("a", "m", now, 1, failure=ModelFailure("outage")), Attempt("b", "m", now, 1, cost=0.25))
    trace = DeliveryTrace(
        "completed", None, (ModelStep(Service("answered", "", "light", attempts=attempts)),), 2.0, 0.25
    )
    ledger.attach(past.db, [Outcome(ids[0], "delivery", now, msgspec.json.encode(trace))])
    fold(router)
    week = figures.overview(past.db, figures.period_of(past.db, "7d", now))
    assert (week.decisions, week.cost, week.statuses) == (100, 0.25, {"completed": 1})
    assert [(use.provider, use.calls, use.failures) for use in week.models] == [("a", 1, 1), ("b", 1, 0)]
    assert (week.routing.p50, week.delivery.p50) == pytest.approx((0.0495, 2.0), rel=0.04)

    ledger.drop_oldest(past.db, first_id_at(now - DAY))
    del past.written[1:]
    fold(router)
    past.check(now)


def test_a_server_counts_what_was_routed_before_it_and_while_it_runs(router):
    first = router.route("@billing hello", "t")
    moved = router.route("@support hello", "t")
    router.correct(first, "support"), router.correct(first, "billing"), router.correct(moved, None)
    with running(router) as server:
        server.http.post("/v1/route", json={"text": "/help"})
        eventually(lambda: server.http.get("/v1/statistics").json()["decisions"] == 3)
        shown = server.http.get("/v1/statistics").json()
        assert (shown["period"]["window"], shown["corrected"]) == ("5m", 1)
        assert shown["dispositions"] == {"routed": 2, "control": 1}
        links = server.http.get("/v1/statistics/missions").json()
        assert links["corrections"] == [{"source": "support", "target": "general", "count": 1}]
        assert links["moves"] == [{"source": "billing", "target": "support", "count": 1}]
        assert server.http.get("/v1/statistics/missions?mission=billing").json()["corrections"] == []
        assert server.http.get("/v1/statistics?window=1y").status_code == 400
