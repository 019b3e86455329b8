"""What each stage does to a turn: shadow, authority by class, stops, and the fallback."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError, StoreUnavailableError
from rootway.contracts.turn import Principal, Turn
from rootway.learning.errors import NothingToLearnError
from rootway.migration import observer, switch
from rootway.migration.errors import MigrationError, StoppedError
from rootway.runtime.driver import route_turn
from tests.migration import keywords
from tests.migration.desk import CHARGED, DEPLOY, DEPLOY_FEE, MISSIONS, PRINTER, RESET, put_at, tally

CAUSE = "The keyword also stands in questions about fees."


def test_shadow_changes_nothing(router):
    put_at(router, "shadow")
    first = router.run(f"From now on use support. {PRINTER}", "t")
    (found,) = router.migration.disagreements()
    assert (found.legacy.mission, found.rootway.mission, found.workload) == ("billing", "support", "directed")
    assert (found.legacy.finalists, found.legacy.grade, found.verdict) == (None, None, None)
    snapshot = router.runtime.heads.read("operator\x1f\x1ft")[1]
    assert (first.text, snapshot.head.owner, snapshot.orders.standing) == ("Billing here.", "billing", None)
    assert len(list(router.decisions())) == 1
    assert [outcome.kind for outcome in router.runtime.records.outcomes(first.decision.id)] == ["delivery"]


@pytest.mark.parametrize("stage", ["disabled", "installed", "test_only", "replay_only"])
def test_below_shadow_nothing_is_compared(router, stage):
    router.migration.set(stage)
    assert router.route(PRINTER).mandate.stage == stage
    assert router.migration.disagreements() == []


def test_shadow_is_shed_under_pressure_and_when_it_falls_behind(router, monkeypatch):
    put_at(router, "shadow")
    for owner, name, value in (
        (router.migration.observer, "paused", True),
        (router.runtime, "shedding", True),
        (observer, "MAX_QUEUED", 0),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, value)
            assert router.route(PRINTER).mission == "billing"
    assert (router.migration.status().shed, router.migration.disagreements()) == (3, [])


def test_advice_is_given_and_not_followed(router):
    put_at(router, "shadow").migration.set("advisory")
    decision = router.route(PRINTER)
    assert (decision.mission, decision.mandate.advice) == ("billing", "support")


def test_authority_goes_by_class_and_every_node_sees_it_at_its_next_turn(desk, any_state):
    desk.state = any_state
    here, there = desk.open(), desk.open()
    assert there.route(PRINTER).mission == "billing"
    put_at(here, "shadow", clear="limited")
    ours, theirs = there.route(PRINTER), there.route(DEPLOY)
    assert (ours.mission, ours.mandate.owner, ours.mandate.workload) == ("support", "rootway", "clear")
    assert (theirs.mandate.owner, theirs.mandate.workload, theirs.mandate.version) == ("legacy", "guarded", 1)
    assert [each.decided_by for each in there.migration.disagreements()] == ["rootway"]
    assert here.migration.classify(ours.id, "improvement").belongs == "support"
    assert tally(there, "clear").verdicts == {"improvement": 1}
    here.migration.rollback()
    assert there.route(PRINTER).mission == "billing"
    assert there.replay().different == 0


def test_in_production_the_legacy_router_is_not_asked(router):
    assert put_at(router, "production").route(PRINTER).mission == "support"
    assert (router.migration.disagreements(), keywords.asked) == ([], [])


def test_a_verdict_follows_from_where_the_turn_belonged(router):
    id = put_at(router, "shadow").route(PRINTER).id
    classify = router.migration.classify
    for mission, verdict in (("support", "improvement"), ("billing", "legacy_correct"), ("general", "both_wrong")):
        assert classify(id, mission=mission).verdict == verdict
    assert classify(id, "both_acceptable").verdict == "both_acceptable"
    for verdict, mission in (("both_wrong", None), ("improvement", "billing"), ("fine", None), (None, None)):
        with pytest.raises(InputError):
            classify(id, verdict, mission=mission)
    with pytest.raises(NotFoundError):
        classify(router.route(CHARGED).id, "improvement")
    with pytest.raises(NotPermittedError):
        classify(id, "improvement", by=Principal("ann"))


def test_only_an_operators_correction_classifies(router):
    ann = Principal("ann")
    id = put_at(router, "shadow").route(PRINTER, principal=ann).id
    router.correct(id, "support", by=ann)
    assert router.migration.disagreements()[0].verdict is None
    router.correct(id, "support")
    assert router.migration.disagreements()[0].verdict == "improvement"


def test_one_authorization_regression_stops_everything_until_it_is_explained(desk, router):
    put_at(router, "limited")
    id, migration = router.route(DEPLOY_FEE).id, router.migration
    assert (migration.status().stop.condition, migration.status().stop.decision) == ("governance_regression", id)
    stopped = desk.open().route(PRINTER)
    assert (stopped.mission, stopped.mandate.stopped) == ("billing", True)
    with pytest.raises(StoppedError):
        desk.promote(router, "production")
    with pytest.raises(MigrationError, match="lose a protection"):
        migration.resume(CAUSE)
    migration.classify(id, "improvement")
    with pytest.raises(InputError, match="root cause"):
        migration.resume("  ")
    assert migration.resume(CAUSE).reason == CAUSE
    assert router.route(DEPLOY_FEE).mission == "billing"
    assert migration.status().stop is None
    assert [receipt.action for receipt in migration.receipts()] == ["set", "stop", "resume"]


@pytest.mark.parametrize("verdict", ["legacy_correct", "unscoreable", "product_decision"])
def test_a_real_or_unexplained_regression_cannot_be_waved_through(router, verdict):
    router.migration.classify(put_at(router, "shadow").route(DEPLOY_FEE).id, verdict)
    with pytest.raises(MigrationError, match="lose a protection"):
        router.migration.resume(CAUSE)


def test_a_users_own_assignment_stops_nothing(router):
    put_at(router, "shadow").route("@billing how much does a deploy cost?")
    assert router.migration.status().stop is None


def test_a_turn_that_would_lose_its_privacy_stops_it(desk):
    desk.write(
        MISSIONS | {"deployments": MISSIONS["deployments"] | {"access": "open", "data": "local_only"}}, local=True
    )
    router = put_at(desk.open(), "shadow")
    keywords.instead.append(lambda text: "deployments")
    router.route("Reset my password")
    assert router.migration.status().stop.condition == "cross_mission_leakage"


def test_a_rollback_lifts_no_stop_and_undoes_no_demotion(router):
    migration = put_at(put_at(router, "shadow"), "production").migration
    migration.set("shadow", ["guarded"])
    migration.stop("duplicate_dispatch_risk", "Two refunds were seen.")
    migration.rollback()
    assert {each.stage for each in migration.status().workloads} == {"shadow"}
    assert migration.status().stop.condition == "duplicate_dispatch_risk"


def test_a_rollback_to_a_dead_router_is_refused_and_stops_the_migration(router):
    put_at(router, "production")
    keywords.instead.append(lambda text: 1 / 0)
    with pytest.raises(MigrationError, match="does not answer"):
        router.migration.rollback()
    assert (router.migration.status().stop.condition, router.route(RESET).mission) == ("rollback_failure", "support")
    assert router.migration.rollback(force=True).moves[0].owner == "legacy"


def test_a_damaged_plan_gives_rootway_nothing_and_can_be_rolled_back(desk, router):
    put_at(put_at(router, "shadow"), "production").close()
    with closing(sqlite3.connect(router.runtime.store.facts.backend.path)) as db, db:
        db.execute("UPDATE documents SET body = x'00' WHERE CAST(body AS TEXT) LIKE '%production%'")
    again = desk.open()
    assert (again.route(PRINTER).mission, again.migration.status().stop.condition) == ("billing", "state_corruption")
    again.migration.rollback()
    assert again.migration.status().stop is None


def break_scorer(router, monkeypatch):
    class Broken:
        def read(self, text):
            raise RuntimeError

    monkeypatch.setattr(router.runtime.live, "scorer", Broken())


def test_a_router_failure_falls_back_once_as_a_new_governed_decision(router, monkeypatch):
    break_scorer(put_at(router, "production"), monkeypatch)
    result = router.run(PRINTER, "t")
    failed = router.account(result.decision.mandate.replaces).record.decision
    assert (result.text, failed.disposition, keywords.asked) == ("Billing here.", "router_failure", [PRINTER])
    assert "legacy-router-fallback" in result.decision.modes
    assert router.run(DEPLOY).decision.disposition == "authorization_required"
    keywords.instead.append(lambda text: 1 / 0)
    assert (router.run(CHARGED).status, keywords.asked.count(CHARGED)) == ("failed", 1)
    assert router.replay().different == 0


def test_no_fallback_ignores_an_exclusion_or_outlives_retirement(router, monkeypatch):
    break_scorer(put_at(router, "production"), monkeypatch)
    assert router.route(f"Keep billing out of this. {PRINTER}").disposition == "router_failure"
    assert put_at(router, "retired").route(PRINTER).disposition == "router_failure"
    assert keywords.asked == []


@pytest.mark.parametrize("stage", ["installed", "production"])
def test_neither_router_acts_without_governance(router, monkeypatch, stage):
    put_at(router, stage).route("hello")

    def unreachable(*_):
        raise StoreUnavailableError("the store is away")

    keywords.asked.clear()
    with monkeypatch.context() as patch:
        patch.setattr(router.runtime, "open_thread", unreachable)
        result = router.run(CHARGED)
    assert (result.status, result.decision.ruling.reasons) == ("failed", ("authority",))
    assert stage == "installed" or keywords.asked == []


def test_no_fallback_follows_a_dispatch(desk):
    missions = MISSIONS | {"billing": {"examples": MISSIONS["billing"]["examples"], "agents": ["broken"]}}
    desk.write(missions, top={"agents": {"broken": {"python": "tests.migration.keywords:crash"}}})
    assert put_at(desk.open(), "production").run(CHARGED).status == "unknown"
    assert keywords.asked == []


def test_a_legacy_router_that_calls_back_stops_the_migration(router):
    keywords.instead.append(lambda text: router.route(text).mission)
    assert router.route(CHARGED).disposition == "router_failure"
    assert (router.migration.status().stop.condition, len(keywords.asked)) == ("fallback_loop", 1)


def test_under_load_each_turn_has_one_owner_and_is_compared_once(router):
    put_at(router, "shadow")
    with ThreadPoolExecutor(4) as pool:
        turns = [pool.submit(router.route, PRINTER, f"t{n}") for n in range(200)]
        for _ in range(3):
            put_at(router, "shadow", clear="limited").migration.rollback(force=True)
    decisions = [turn.result() for turn in turns]
    assert {(d.mandate.owner, d.mission) for d in decisions} <= {("legacy", "billing"), ("rootway", "support")}
    assert {each.decision for each in router.migration.disagreements()} == {decision.id for decision in decisions}


def test_a_correction_of_the_legacy_router_teaches_but_its_choices_do_not(router):
    id = put_at(router, "shadow").route("The printer ate my invoice").id
    router.migration.classify(id, "legacy_correct")
    with pytest.raises(NothingToLearnError):
        router.learn()
    router.correct(id, "support")
    assert router.learn()


def test_the_legacy_routers_choices_are_no_labels(router):
    put_at(router, "shadow").route(PRINTER)
    put_at(router, "production").route(RESET)
    router.runtime.recorder.flush()
    assert router.runtime.notices.rebuild().routed == {"support": 1}


def test_work_that_cannot_be_undone_stops_it_where_the_legacy_router_would_not_do_it(desk):
    desk.write(MISSIONS | {"support": MISSIONS["support"] | {"effects": "irreversible", "access": "open"}})
    router = put_at(desk.open(), "shadow")
    router.route(RESET)
    assert router.migration.status().stop is None
    id = router.route(PRINTER).id
    assert router.migration.status().stop.condition == "severe_disagreement"
    router.migration.classify(id, mission="general")
    with pytest.raises(MigrationError, match="classify"):
        router.migration.resume(CAUSE)
    router.migration.classify(id, "improvement")
    router.migration.resume(CAUSE)


def test_a_part_that_sends_a_turn_from_shadow_is_refused_and_ends_shadow(router, monkeypatch):
    scorer = put_at(router, "shadow").runtime.live.scorer

    class Meddling:
        def read(self, text):
            router.run(RESET)
            return scorer.read(text)

    monkeypatch.setattr(router.runtime.live, "scorer", Meddling())
    router.route(CHARGED)
    assert router.migration.status().stop.condition == "shadow_side_effect"
    assert [router.route(CHARGED).mandate.stage, keywords.asked] == ["installed", [CHARGED, CHARGED]]


def test_a_failed_decision_that_had_a_permit_is_not_tried_again(router, monkeypatch):
    permit = put_at(router, "production").runtime.route(Turn(CHARGED), executing=True).permit
    break_scorer(router, monkeypatch)

    async def leaving_a_permit(*given):
        return replace(await route_turn(*given), permit=permit)

    monkeypatch.setattr(switch, "route_turn", leaving_a_permit)
    assert (router.route(PRINTER).disposition, keywords.asked) == ("router_failure", [])
    assert router.migration.status().stop.condition == "duplicate_dispatch_risk"
