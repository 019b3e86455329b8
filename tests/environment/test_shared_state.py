import json
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from click.testing import CliRunner

from rootway import Principal, Router
from rootway.cli import main
from rootway.contracts.errors import NotPermittedError, StoreUnavailableError
from rootway.environment import Roster
from rootway.runtime.colony.ledger import SharedLedger
from rootway.store.colony import ColonyStore
from tests.environment.rosters import work, write_roster
from tests.waiting import eventually


@pytest.fixture
def roster(tmp_path):
    return write_roster(tmp_path, local=["ada"])


def records(router):
    return [(a.name, a.trust, [(s.weight, s.successes, s.failures) for s in a.skills]) for a in router.colony.agents()]


def counted(router):
    return sum(skill.successes + skill.failures for agent in router.colony.agents() for skill in agent.skills)


def test_weights_trust_and_markers_survive_a_restart(roster, any_state):
    with Router.from_file(roster, any_state) as router:
        for turn in range(400):
            work(router, "failure" if turn % 9 == 0 else "success")
        router.colony.markers.place("x.note", "workspace", payload={"n": 1})
        before = records(router)
    with Router.from_file(roster, any_state) as router:
        assert records(router) == before
        assert router.colony.markers.read(type="x.note")[0].payload == {"n": 1}
        assert router.colony.rebuild()[1]
        assert router.colony.history("ada")["summaries"][-1].weight > 1


def test_routers_that_work_at_once_arrive_at_the_ledgers_state(roster, any_state):
    def serve(router, seed):
        rng = random.Random(seed)
        for _ in range(300):
            work(router, rng.choice(["success", "success", "failure"]), [{"type": "path.hot"}] * (rng.random() < 0.1))
            time.sleep(rng.random() / 1000)

    with (
        Router.from_file(roster, any_state) as one,
        Router.from_file(roster, any_state) as two,
        ThreadPoolExecutor(4) as pool,
    ):
        list(pool.map(serve, [one, two, one, two], range(4)))
        records(one), records(two)
        assert records(one) == records(two)
        assert counted(one) == 1200
        assert one.colony.rebuild()[1]
        assert two.colony.rebuild()[1]


def test_one_router_avoids_what_another_has_seen_fail_or_fill_up(roster):
    with Router.from_file(roster) as one, Router.from_file(roster) as two:
        choice = one.colony.choose("summaries", ["ada", "bo", "cy"])
        for _ in range(3):
            one.colony.begin(choice, "bo", "d1")
        for _ in range(2):
            one.colony.finish(one.colony.begin(choice, "ada", "d1"), "failure")
        eventually(lambda: two.colony.choose("summaries", ["ada", "bo", "cy"]).order == ("cy", "bo", "ada"))


@pytest.mark.parametrize("written", [False, True])
def test_a_write_that_fails_or_whose_answer_is_lost_counts_once(roster, monkeypatch, written):
    append = ColonyStore.append

    def faulty(*arguments, **options):
        if written:
            append(*arguments, **options)
        raise StoreUnavailableError("the connection was lost")

    with Router.from_file(roster) as router:
        with monkeypatch.context() as patch:
            patch.setattr(ColonyStore, "append", faulty)
            for _ in range(5):
                work(router)
            with suppress(StoreUnavailableError):
                counted(router)
            work(router)
        assert counted(router) == 6
        assert router.colony.rebuild()[1]


def test_a_damaged_checkpoint_is_folded_again(roster):
    with Router.from_file(roster) as router:
        for _ in range(300):
            work(router)
        before = records(router)
    with closing(sqlite3.connect(roster.parent / ".rootway/ledger.db")) as database, database:
        assert database.execute("UPDATE colony_checkpoints SET body = x'c1'").rowcount == 1
    with Router.from_file(roster) as router:
        assert records(router) == before


def test_old_facts_are_pruned_without_changing_the_state(tmp_path):
    roster = write_roster(tmp_path, retention={"record_days": 1e-7}, colony={"sweep_seconds": 0.05})
    with Router.from_file(roster) as router, closing(sqlite3.connect(tmp_path / ".rootway/ledger.db")) as database:
        for _ in range(10):
            router.colony.record("ada", "summaries", True)
        before = records(router)
        eventually(lambda: database.execute("SELECT count(*) FROM colony_facts").fetchone() == (1,))
        assert router.colony.rebuild() == (0, True)
    with Router.from_file(roster) as router:
        router.colony.record("bo", "summaries", True)
        assert records(router)[0] == before[0]
        assert counted(router) == 11


def test_a_rebuild_that_a_prune_overtakes_is_refused_and_changes_nothing(roster, monkeypatch):
    checkpoint = ColonyStore.checkpoint

    def overtaken(store, name):
        monkeypatch.undo()
        stale = checkpoint(store, name)
        SharedLedger(store, Roster({})).prune(time.time(), 0)
        return stale

    with Router.from_file(roster) as router:
        for _ in range(5):
            router.colony.record("ada", "summaries", True)
        monkeypatch.setattr(ColonyStore, "checkpoint", overtaken)
        with pytest.raises(StoreUnavailableError, match="try again"):
            router.colony.rebuild()
        assert (counted(router), router.colony.rebuild()) == (5, (0, True))


def test_workspaces_share_nothing(tmp_path):
    with Router.from_file(write_roster(tmp_path)) as router:
        work(router)
    with Router.from_file(write_roster(tmp_path, colony={"workspace": "staging"})) as router:
        assert (counted(router), router.colony.markers.read()) == (0, [])


def test_a_third_violation_quarantines_through_governance_until_released(roster, any_state):
    with Router.from_file(roster, any_state) as one, Router.from_file(roster, any_state) as two:
        for router in one, two, one:
            assert two.colony.agent("ada").standing == "active"
            router.colony.report_violation("ada")
        assert two.colony.agent("ada").standing == "quarantined"
        assert [marker.region for marker in two.colony.markers.read(type="danger.quarantined")] == ["agent/ada"]
        with pytest.raises(NotPermittedError, match="quarantined"):
            two.colony.markers_as("ada").place("quality.high")
        with pytest.raises(NotPermittedError):
            two.colony.release("ada", by=Principal("ada", "agent"))
        two.colony.release("ada")
        ada = one.colony.agent("ada")
        assert (ada.standing, ada.violations, ada.trust) == ("active", 0, 0.5)
        assert one.colony.markers.read(type="danger.*") == []
        assert [event.kind for event in one.colony.events(agent="ada")] == ["released"] + ["violation"] * 3


def test_a_payload_stays_out_of_the_ledger_and_from_those_who_may_not_see_it(roster):
    def on_disk():
        return {
            file.name.partition("-")[0]
            for file in (roster.parent / ".rootway").iterdir()
            if b"hush-hush" in file.read_bytes()
        }

    with Router.from_file(roster) as router:
        colony, decision = router.colony, router.route("Summarize this report", thread="t1")
        note = {"type": "opportunity.found", "region": "run", "payload": {"quote": "hush-hush"}}
        assert work(router, markers=[note, {"type": "nonsense"}, 7], decision=decision.id) == "ada"
        colony.markers_as("ada").place("x.note", payload={"quote": "hush-hush"})

        def payloads(who):
            return [marker.payload for marker in colony.markers_as(who).read(placed_by="ada")]

        assert colony.refused_markers == 2
        assert payloads("ada") == payloads(Principal("olga", "operator")) == [{"quote": "hush-hush"}] * 2
        assert payloads("bo") == payloads(Principal("grafana", "metrics")) == [{}, {}]
        for stranger in Principal("app"), Principal("olga", "operator", user="end-user"), "nobody":
            with pytest.raises(NotPermittedError):
                payloads(stranger)
        assert "hush-hush" not in json.dumps(colony.snapshot())
    assert on_disk() == {"content.db"}
    with Router.from_file(roster) as router:
        router.forget(thread="t1")
        assert [marker.payload for marker in router.colony.markers.read(placed_by="ada")] == [{}, {}]
    assert on_disk() == set()


def test_the_commands(roster):
    def rootway(*words, fails=False):
        result = CliRunner().invoke(main, [*words, "--config", str(roster)])
        assert bool(result.exit_code) == fails, result.output
        assert result.exception is None or isinstance(result.exception, SystemExit)
        return result.output

    assert "suspended" in rootway("agents", "suspend", "bo", "--reason", "upgrade")
    assert [agent["standing"] for agent in json.loads(rootway("agents", "--json"))["agents"]][:2] == [
        "active",
        "suspended",
    ]
    assert "suspended" not in rootway("agents", "release", "bo")
    assert "no agent 'zed'" in rootway("agents", "quarantine", "zed", fails=True)

    placed = rootway(
        "markers", "place", "danger.error_prone", "agent/ada", "--payload", '{"why": "\\u009b2J"}', "--tag", "db"
    )
    assert "\x9b" not in placed
    assert "dangerous" in rootway("agents", "list", "ada")
    saved = roster.with_name("markers.json")
    saved.write_text(rootway("markers", "snapshot"))
    assert rootway("markers", "remove", "danger.error_prone", "agent/ada") == "No markers.\n"
    rootway("markers", "restore", str(saved))
    assert json.loads(rootway("markers", "--tag", "db", "--json"))["markers"][0]["payload"] == {"why": "\x9b2J"}
    events = json.loads(rootway("agents", "events", "--json"))["events"]
    assert [event["kind"] for event in events] == ["restored", "removed", "placed", "released"]
    assert "operator:operator" in rootway("agents", "events")
    assert "capability/summaries/agent/ada" in rootway("markers", "regions")
    assert "Nothing changed" in rootway("agents", "rebuild")

    assert "from 0.05 to 1" in rootway("markers", "place", "path.hot", "workspace", "--intensity", "nan", fails=True)
    assert "not JSON" in rootway("markers", "place", "path.hot", "workspace", "--payload", "{", fails=True)
    assert "not a snapshot" in rootway("markers", "restore", str(roster), fails=True)
