"""No step forward without its evidence."""

import json
import shlex
import time

import pytest
from click.testing import CliRunner

from rootway import Router
from rootway.cli import main
from rootway.config import load_config
from rootway.contracts.errors import ConfigError, InputError, NotPermittedError
from rootway.contracts.turn import Principal
from rootway.learning.errors import GatesFailedError, NothingToRollBackError, StaleProposalError
from rootway.migration import replaying
from rootway.migration.errors import MigrationError
from rootway.runtime.past import Past
from rootway.server import Server
from tests.evaluation.scripted import count_calls
from tests.migration import keywords
from tests.migration.desk import CASES, CHARGED, DEPLOY, MISSIONS, PRINTER, RESET, put_at, tally
from tests.providers.fake import FakeProvider
from tests.server.serving import running


def gather(router, verdict="improvement"):
    router.route(CHARGED)
    id = router.route(PRINTER).id
    if verdict:
        router.migration.classify(id, verdict)
    return id


def test_characterization_marks_failures_and_names_what_is_unmapped(desk):
    found = desk.open().migration.characterize(desk.cases)
    assert (found.scorecard.final.count, found.known_failures, found.altered) == (3, (f"{desk.cases}:3",), ())
    assert (found.scorecard.by_grade, found.scorecard.cost) == ({}, None)
    desk.write(names={})
    router = desk.open()
    assert router.migration.characterize(desk.cases).unknown_names == ("it",)
    assert desk.blocking(router, "shadow") == ("legacy_answers",)


def test_characterization_counts_the_corrections_of_the_turns_that_it_decided(desk, router):
    assert router.migration.characterize(desk.cases).corrected is None
    router.correct(router.route(PRINTER), "support")
    router.correct(router.route(CHARGED), "billing")
    put_at(router, "production").route(RESET)
    corrected = router.migration.characterize(desk.cases).corrected
    assert (corrected.count, corrected.of) == (1, 2)


def test_stages_cannot_be_skipped(desk, router):
    for stage, workloads in (("limited", ["clear"]), ("production", []), ("retired", [])):
        with pytest.raises(MigrationError, match="comes after"):
            desk.promote(router, stage, *workloads)
    for stage in ("shadow", "advisory", "limited", "production", "retired"):
        with pytest.raises(MigrationError, match="promote"):
            router.migration.set(stage)
    with pytest.raises(NothingToRollBackError):
        router.migration.rollback()
    with pytest.raises(NotPermittedError):
        router.migration.set("disabled", by=Principal("ann"))
    with pytest.raises(MigrationError, match="comes after limited"):
        desk.promote(put_at(router, "shadow"), "production")


def test_bad_cases_move_nothing(desk, router):
    for cases, message in (({}, "empty"), ({CHARGED: "finance"}, "unknown label")):
        with pytest.raises(ConfigError, match=message):
            desk.blocking(router, "shadow", cases=[desk.write_cases("bad.jsonl", cases)])
    with pytest.raises(ConfigError, match="contaminated"):
        desk.blocking(router, "shadow", holdout=desk.write_cases("seen.jsonl", CASES))
    assert router.migration.receipts() == []


def test_limited_authority_needs_enough_turns_and_a_favourable_review(desk, router):
    desk.promote(router, "shadow")
    assert desk.blocking(router, "limited", "clear") == ("enough_clear_turns",)
    id = gather(router, None)
    assert desk.blocking(router, "limited", "clear") == ("disagreements_classified",)
    router.migration.classify(id, "product_decision")
    assert desk.blocking(router, "limited", "clear") == ("no_product_decision_open",)
    router.migration.classify(id, "legacy_correct")
    with pytest.raises(GatesFailedError, match="shadow_not_worse"):
        desk.promote(router, "limited", "clear")
    router.migration.classify(id, "improvement")
    receipt = desk.promote(router, "limited", "clear")
    (move,) = receipt.moves
    assert (move.workload, move.previous_owner, move.owner, receipt.rollback_point) == ("clear", "legacy", "rootway", 1)
    assert receipt.checkpoint.state == router.runtime.live.effective.id
    assert router.migration.packet(receipt.promotion).candidate.scorecard.final.count == 4


def test_a_class_that_does_worse_on_the_cases_gets_no_authority(desk, router):
    gather(put_at(router, "shadow"))
    cases = desk.write_cases("other.jsonl", {PRINTER: "billing", RESET: "support"})
    assert "clear_cases_not_worse" in desk.blocking(router, "limited", "clear", cases=[cases])


def test_evidence_lapses_with_the_roster_and_replay_renews_it(desk, router):
    gather(put_at(router, "shadow"))
    promotion = router.migration.propose("limited", ["clear"], cases=[desk.cases])
    desk.write(MISSIONS | {"people": {"examples": ["How many holidays do I have left?"]}})
    router.reload()
    with pytest.raises(StaleProposalError, match="config"):
        router.migration.accept(promotion.id)
    assert (router.migration.promotions(), tally(router, "clear").compared) == ([], 0)
    assert router.migration.status().lapsed == 2
    assert router.migration.replay().compared == 2
    assert (desk.blocking(router, "limited", "clear"), router.migration.status().lapsed) == ((), 0)


def test_replay_finds_the_same_on_two_cores(router, monkeypatch):
    for stage in ("production", "replay_only", "replay_only"):  # Of the first turns, the legacy choice is unknown.
        put_at(router, stage)
        for text in CASES:
            router.route(text)
    monkeypatch.setattr(replaying, "_PIECE", 1)
    here = count_calls(monkeypatch, Past, "records")

    def replayed(workers):
        counts, found = router.migration.replay(workers=workers), router.migration.disagreements()
        return counts, [(each.decision, each.legacy.target, each.rootway.target) for each in found]

    alone = replayed(1)
    assert (alone[0].compared, alone[0].different, len(here)) == (12, 3, 12)
    assert (replayed(2), len(here) < 24) == (alone, True)
    router.quarantine(0, time.time() + 1)
    assert router.migration.replay().compared == 0


def test_a_decision_that_does_not_replay_stops_the_migration(desk, router):
    gather(put_at(router, "shadow"))
    router.runtime.recorder.flush()
    with router.runtime.store.facts.session() as session:
        session.execute("DELETE FROM states")
    assert "decisions_replay" in desk.blocking(router, "limited", "clear")
    assert router.migration.status().stop.condition == "irreproducible_state"


def test_production_needs_a_holdout_turns_under_limited_authority_and_an_approval(desk, router):
    put_at(router, "shadow", clear="limited")
    assert set(desk.blocking(router, "production")) == {"has_holdout", "enough_limited_turns"}
    gather(router)
    with pytest.raises(InputError, match="approval"):
        desk.promote(router, "production", reason=" ")
    assert "enough_guarded_turns" in " ".join(desk.promote(router, "production").known_issues)


def test_retirement_needs_time_alone_and_a_rehearsed_rollback_but_not_the_legacy_router(desk, router):
    router.route(CHARGED)
    put_at(router, "production")
    blocking = desk.blocking(router, "retired", holdout=desk.holdout)
    assert set(blocking) == {"rollback_rehearsed", "ran_standalone", "enough_standalone_turns"}
    router.migration.rollback()
    desk.write(standalone_days=0)
    router.reload()
    put_at(router, "production")
    keywords.instead.append(lambda text: 1 / 0)
    turns = [router.route(CHARGED), router.route(RESET)]
    for turn in turns:
        router.correct(turn, None)
    assert desk.blocking(router, "retired", holdout=desk.holdout) == ("corrections_not_more_frequent",)
    for turn in turns:
        router.correct(turn, turn.mission)
    desk.promote(router, "retired")
    assert [debt.due for debt in router.migration.status().debts] == [True, True]


def test_retirement_asks_whether_work_got_done_and_fell_through_without_the_legacy_router(desk):
    def statuses():
        promotion = router.migration.propose("retired", cases=[desk.cases], holdout=desk.holdout)
        found = {gate.name: gate.status for gate in router.migration.packet(promotion.id).gates}
        return found["work_completes_as_often"], found["fall_through_proven"]

    with FakeProvider() as fake:
        models = {"server_error": {"cost": {"input": 1}}, "ok": {"cost": {"input": 2}}}
        missions = MISSIONS | {
            "billing": {"examples": MISSIONS["billing"]["examples"]},
            "support": {"examples": MISSIONS["support"]["examples"], "needs": "frontier"},
        }
        desk.write(missions, {"providers": {"p": fake.settings() | {"models": models}}})
        router = desk.open()
        router.run(DEPLOY, "t")
        router.run("/approve", "t")
        put_at(router, "production")
        assert statuses() == ("not_measured", "not_measured")
        assert router.run(CHARGED).status == "completed"
        assert statuses() == ("passed", "passed")
        assert {router.run(RESET).status for _ in range(9)} == {"failed"}
        assert statuses()[0] == "failed"


def test_a_debt_needs_an_owner_and_a_condition(router):
    migration = router.migration
    for owner, condition in (("", "soon"), ("platform", " ")):
        with pytest.raises(InputError):
            migration.add_debt("shim", owner, condition)
    migration.add_debt("shim", "platform", "the app calls rootway itself")
    assert migration.status().debts[-1].name == "shim"
    migration.clear_debt("shim")
    assert "shim" not in [debt.name for debt in migration.status().debts]


def test_the_archive_is_private_and_overwrites_nothing(desk, router):
    gather(put_at(router, "shadow"))
    folder = desk.folder / "archive"
    router.migration.archive(folder, desk.cases)
    assert json.loads((folder / "regression.jsonl").read_text()) == {
        "text": PRINTER,
        "mission": "support",
        "known_failure": False,
    }
    assert len((folder / "legacy-answers.jsonl").read_text().splitlines()) == len(CASES)
    assert folder.stat().st_mode & 0o077 == 0
    with pytest.raises(ConfigError, match="new folder"):
        router.migration.archive(folder, desk.cases)


def test_an_operator_reviews_and_decides_over_http(desk, router):
    put_at(router, "shadow")
    with running(router) as server:
        http = server.http

        def route(text):
            return http.post("/v1/route", json={"text": text}).json()

        route(CHARGED), route(PRINTER)
        listing = http.get("/v1/migration/disagreements")
        (found,) = listing.json()["disagreements"]
        assert "printer" not in listing.text
        judged = http.post(f"/v1/migration/disagreements/{found['decision']}", json={"mission": "support"})
        assert judged.json()["verdict"] == "improvement"
        router.migration.propose("limited", ["clear"], cases=[desk.cases])
        (promotion,) = http.get("/v1/migration/promotions").json()["promotions"]
        path = f"/v1/migration/promotions/{promotion['id']}"
        assert http.get(f"{path}/packet").json()["baseline"]["name"] == "legacy"
        assert http.post(f"{path}/accept", json={}, headers=server.key("ann")).status_code == 403
        assert http.post(f"{path}/accept", json={}).json()["action"] == "promote"
        assert http.post(f"{path}/accept", json={}).status_code == 409
        assert route(PRINTER)["mandate"]["owner"] == "rootway"
        halted = http.post("/v1/migration/stop", json={"condition": "severe_disagreement", "detail": "A complaint."})
        assert {each["owner"] for each in halted.json()["workloads"]} == {"legacy"}
        assert http.post("/v1/migration/resume", json={"root_cause": "It was about another product."}).is_success
        assert http.post("/v1/migration/rollback", json={}).json()["moves"][0]["owner"] == "legacy"
        assert http.put("/v1/migration/stage", json={"stage": "production"}).status_code == 409
        assert len(http.get("/v1/migration/receipts").json()["receipts"]) == 5
        assert "/v1/migration" in http.get("/openapi.json").json()["paths"]


def test_the_server_sheds_shadow_first(router):
    server = Server(put_at(router, "shadow"), "a-key-for-this-test-alone")
    server.pressure.update(0.45)
    assert (server.pressure.shed, router.migration.observer.paused) == (("shadow",), True)
    server.pressure.update(0.0)
    assert not router.migration.observer.paused


def test_looking_at_the_evidence_loads_no_model_and_shows_the_same(desk, router, monkeypatch):
    def status():
        with Router(load_config(desk.path), desk.state, lazy=True) as lazy:
            return lazy.migration.status()

    gather(put_at(router, "shadow"))
    promotion = router.migration.propose("limited", ["clear"], cases=[desk.cases])
    expected = router.migration.status()
    monkeypatch.delattr("rootway.runtime.compiling.compile_scorers")
    assert (status(), expected.awaiting_decision, tally(router, "clear").compared) == (expected, [promotion.id], 2)
    desk.write(MISSIONS | {"people": {"examples": ["How many holidays do I have left?"]}})
    assert (status().awaiting_decision, sum(each.compared for each in status().workloads)) == ([], 0)


def test_the_suggested_command_works_as_printed(desk):
    options = ["--cases", str(desk.cases), "--config", str(desk.path), "--state", desk.state]
    printed = CliRunner().invoke(main, ["migrate", "promote", "shadow", "--propose", *options]).stdout
    accepted = CliRunner().invoke(main, shlex.split(printed.rpartition("To go ahead: rootway")[2]))
    assert "installed -> shadow" in accepted.output
