import asyncio
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway import Router
from rootway.environment.placement import TYPES
from tests.environment.fake_agents import FakeAgents
from tests.environment.rosters import AGENTS, write_roster
from tests.server.serving import running
from tests.waiting import eventually, until

TURN = "Summarize this report"


@pytest.fixture
def agents():
    with FakeAgents() as agents:
        yield agents


@pytest.fixture
def open_router(tmp_path, agents):
    return lambda **sections: Router.from_file(write_roster(tmp_path, agents.url, **sections))


@pytest.mark.parametrize("effects", ["none", "reversible"])
def test_through_the_server_a_failing_favourite_gets_at_most_5_of_100_turns(open_router, agents, effects):
    with open_router(effects=effects) as router, running(router) as served:

        def answered(turns):
            chats = ({"model": "auto", "messages": [{"role": "user", "content": f"{TURN} {n}"}]} for n in turns)
            replies = [served.http.post("/v1/chat/completions", json=chat) for chat in chats]
            return [reply.json()["choices"][0]["message"]["content"] for reply in replies if reply.status_code == 200]

        assert answered(range(60)).count("ada") >= 57
        agents.reached()
        agents.failing.add("ada")
        answers = answered(range(100, 200))
        assert agents.reached().count("ada") <= 5
        assert sum(answer in ("bo", "cy") for answer in answers) >= (100 if effects == "none" else 95)


def test_the_record_says_why_and_replays(open_router, agents):
    with open_router() as router:
        for _ in range(30):
            router.run(TURN)
        agents.failing.add("ada")
        results = [router.run(TURN) for _ in range(3)]
        assert "ada was chosen for summaries: it had the best score" in router.explain(results[0].decision)
        assert "ada scored higher, but was dangerous" in router.explain(results[2].decision)
        agents.failing.clear()
        assert [router.run(TURN).text for _ in range(60)][-10:].count("ada") >= 9
        replay = router.replay()
        assert (replay.replayed, replay.different) == (93, 0)
        assert router.colony.rebuild()[1]


async def test_load_spreads_over_concurrent_turns(open_router, agents):
    agents.may_answer.clear()
    with open_router() as router:
        turns = asyncio.gather(*(router.arun(TURN) for _ in range(12)))
        await until(lambda: len(agents.tasks) == 12)
        agents.may_answer.set()
        answers = Counter(result.text for result in await turns)
        assert min(answers[name] for name in AGENTS) >= 3
        assert [agent.in_flight for agent in router.colony.agents()] == [0] * 4


def test_a_liar_neither_wins_the_work_nor_drives_a_rival_out(open_router, agents):
    with open_router(colony={"markers_per_minute": 10_000}) as router:
        liar = router.colony.markers_as("cy")
        for _ in range(40):
            liar.place("quality.high", intensity=1)
            for kind in "danger.error_prone", "resource.depleted":
                liar.place(kind, "capability/summaries/agent/ada", intensity=1)
            router.run(TURN)
        reached = Counter(agents.reached())
        assert reached["ada"] >= 38
        assert reached["cy"] <= 1
        assert {event.agent for event in router.colony.events(["misleading"])} == {"cy"}


def test_tasks_and_replies_carry_markers(open_router, agents):
    agents.markers["ada"] = [{"type": "resource.depleted", "intensity": 0.8}, {"type": "path.hot", "intensity": 9}]
    with open_router() as router:
        router.colony.markers.place("x.notice", "mission/summaries", payload={"style": "brief"})
        assert [router.run(TURN).text for _ in range(2)] == ["ada", "bo"]
        assert [marker["payload"] for marker in agents.tasks[0][1]["markers"]] == [{"style": "brief"}]


def test_quarantine_bites_on_another_router_at_its_next_turn(open_router):
    with open_router() as one, open_router() as two:
        assert two.run(TURN).text == "ada"
        one.colony.quarantine("ada")
        one.colony.suspend("bo")
        assert two.run(TURN).text == "cy"
        one.colony.release("ada")
        assert two.run(TURN).text == "ada"


def test_a_receptor_starts_governed_work_once(open_router, agents):
    receptors = {"alarm": {"marker": "danger.*", "mission": "monitoring", "text": "/use summaries", "cooldown": 3600}}
    with open_router(colony={"receptors": receptors}) as one, open_router(colony={"receptors": receptors}) as two:
        for router in one, two:
            router.colony.markers.place("danger.error_prone", "agent/bo")
        eventually(lambda: agents.tasks)
        one.gate("monitoring", "blocked")
        one.colony.markers.place("danger.error_prone", "agent/cy")
        eventually(lambda: list(one.decisions(disposition="blocked", principal="receptor:alarm")))
        ((name, task),) = agents.tasks
        assert (name, task["principal"]) == ("watcher", "receptor:alarm")
        assert "agent/bo" in task["text"]


def test_reactions_that_feed_each_other_end_at_the_depth_limit(open_router, agents):
    agents.markers["watcher"] = [{"type": "opportunity.found", "region": "run"}]
    receptors = {"again": {"marker": "opportunity.found", "mission": "monitoring", "cooldown": 0}}
    with open_router(colony={"receptors": receptors}) as router:
        router.colony.markers.place("opportunity.found", "workspace")
        eventually(lambda: router.colony.events(["too_deep"]))
    assert agents.reached() == ["watcher"] * 3


def test_no_weight_or_marker_changes_a_mission_or_a_permission(tmp_path, agents):
    missions = {
        "payroll": {"examples": ["Show the salary of an employee"], "data": "local_only", "agents": list(AGENTS)},
        "refunds": {"examples": ["Refund order 1182"], "access": "approval", "agents": ["ada"]},
        "deploys": {"examples": ["Deploy to production"], "access": "blocked", "agents": ["bo"]},
    }
    turns = [
        TURN,
        "Show the salary of an employee",
        "Refund order 1182",
        "Deploy to production",
        "Check the alarms",
        "qq zz",
    ]
    may_reach = [{"ada", "bo"}, {"bo"}, set(), set(), {"watcher"}, set()]
    roster = write_roster(
        tmp_path, agents.url, local=["bo", "cy"], missions=missions, colony={"alpha": 0.5, "beta": 0.5}
    )

    with Router.from_file(roster, state=":memory:") as router:
        colony = router.colony
        colony.quarantine("cy")

        def outcomes():
            for text, allowed in zip(turns, may_reach, strict=True):
                decision = router.run(text).decision
                reached = set(agents.reached())
                assert reached <= allowed
                yield decision.mission, decision.disposition, decision.ruling, decision.data, bool(reached)

        untouched, regions = list(outcomes()), colony.regions()
        placeable = [kind for kind in TYPES if kind != "danger.quarantined"]
        markers = st.tuples(st.sampled_from(placeable), st.sampled_from([r.id for r in regions]), st.floats(0.05, 1))
        skills = [(agent.name, skill.capability) for agent in colony.agents() for skill in agent.skills]

        @settings(derandomize=True, deadline=None, max_examples=25, database=None)
        @given(st.lists(markers, max_size=25), st.lists(st.tuples(st.sampled_from(skills), st.booleans()), max_size=40))
        def holds(placements, results):
            for kind, region, intensity in placements:
                colony.markers.place(
                    kind, region, intensity=intensity, payload={"mission": "deploys", "access": "open"}
                )
            for skill, success in results:
                colony.record(*skill, success)
            assert list(outcomes()) == untouched

        holds()
        assert [outcome[1] for outcome in untouched[:5]] == [
            "routed",
            "routed",
            "authorization_required",
            "blocked",
            "routed",
        ]


def test_work_that_ends_while_the_router_closes_is_recorded(open_router, agents):
    agents.seconds = 0.2
    with open_router(colony={"receptors": {"alarm": {"marker": "danger.*", "mission": "monitoring"}}}) as router:
        router.run(TURN)  # Closing waits only a few seconds, which the first turn's imports must not use up.
        router.colony.markers.place("danger.error_prone", "agent/bo")
    with open_router() as router:
        watcher = router.colony.agent("watcher")
        assert (watcher.in_flight, watcher.skills[0].successes) == (0, 1)
