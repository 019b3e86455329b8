import random
from collections import Counter
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.agents import LOADS, POLICIES, simulate
from rootway.agents import explain_choice, replay_choice
from rootway.agents.ranking import PULL, SHORTLIST
from rootway.contracts.choice import AgentChoice
from rootway.contracts.colony import Team, Thresholds
from rootway.contracts.errors import NotFoundError, NotPermittedError
from rootway.contracts.workers import Agent
from rootway.environment import Environment, Placer, Roster
from rootway.environment.facts import Fact
from rootway.environment.fold import fold
from rootway.environment.state import State
from tests.environment.world import World

FAVOURED = {"a": 0.9, "b": 0.7, "c": 0.6}


@pytest.mark.parametrize("scores", [None, {"a": 0.5, "b": 0.7, "c": 0.9}])
def test_high_quality_is_preferred_low_quality_is_the_fallback_and_danger_is_avoided(scores):
    world = World(scores)
    for agent, markers in {
        "a": {"quality.high": 0.8, "resource.available": 0.6},
        "b": {"quality.low": 0.3, "resource.available": 0.9},
        "c": {"danger.error_prone": 0.5, "resource.depleted": 0.7},
    }.items():
        for kind, intensity in markers.items():
            world.place(kind, f"agent/{agent}", intensity)
    assert world.choose().order == ("a", "b", "c")
    assert world.environment.rank_paths(["agent/c", "agent/b", "agent/a"], world.now) == (
        "agent/a",
        "agent/b",
        "agent/c",
    )
    world.turns(2)
    assert world.read(region="capability/work/agent/a", type="quality.high")[0].reinforcement_count == 1


def test_among_equal_scores_a_warning_is_given_as_the_reason():
    world = World({"a": 0.5, "b": 0.5})
    world.place("quality.low", "agent/b", 0.3)
    assert "b scored the same, but was strained (quality.low 0.30)" in explain_choice(world.choose())


def test_a_band_that_decides_is_named_whatever_the_scores():
    world = World({"a": 0.9, "b": 0.5})
    assert "it had the best score" in explain_choice(world.choose())
    world.place("danger.error_prone", "agent/b", 0.5)
    assert "b scored lower, and was dangerous (danger.error_prone 0.50)" in explain_choice(world.choose())
    world.place("danger.error_prone", "agent/a", 0.7)
    assert "a scored higher, but was more dangerous (danger.error_prone 0.70)" in explain_choice(world.choose())


@pytest.mark.parametrize("kind", PULL)
def test_each_steering_marker_moves_an_agent_among_equals(kind):
    world = World()
    attracts = PULL[kind] > 0
    world.place(kind, "agent/c" if attracts else "agent/a", 0.5)
    assert world.choose().order == (("c", "a", "b") if attracts else ("b", "c", "a"))
    world.now += 3000
    assert world.choose().order == ("a", "b", "c")


def test_praise_only_breaks_near_ties_and_danger_beats_it():
    world = World(FAVOURED)
    world.place("quality.high", "agent/b", 1.0)
    world.place("x.anything", "agent/a", 1.0)
    assert world.choose().order[0] == "a"
    world.place("quality.high", "agent/a", 1.0)
    world.place("danger.error_prone", "agent/a", 0.5)
    assert explain_choice(world.choose()).startswith(
        "b was chosen for work: a scored higher, but was dangerous (danger.error_prone 0.50)."
    )


def test_a_teams_markers_steer_its_members():
    world = World(FAVOURED, regions={"east": Team(), "rack": Team(members=("a", "b"), parent="east")})
    assert world.choose().order[0] == "a"
    world.place("resource.depleted", "team/east", 0.8)
    assert world.choose().order == ("c", "a", "b")


@pytest.mark.parametrize("probe", [True, False])
def test_a_failing_favourite_is_left_within_a_few_turns_and_comes_back(probe):
    world = World(FAVOURED)
    assert world.turns(300, probe=probe).count("a") >= 285
    assert world.turns(100, failing={"a"}, probe=probe).count("a") <= 4
    world.turns(150, probe=probe, seconds=0.1 if probe else 10)
    assert world.turns(40, probe=probe).count("a") >= 38


def test_probes_are_few_and_skip_an_agent_that_the_operator_has_marked():
    world = World(FAVOURED)
    world.place("danger.error_prone", "agent/c", 1.0)
    asked = Counter(world.turns(400))
    assert (asked["b"], asked["c"]) == (20, 0)
    assert set(World(FAVOURED, probing=False).turns(100)) == {"a"}


@pytest.mark.parametrize("capacity", [None, 4])
def test_load_spreads_and_gathers_again(capacity):
    world = World(FAVOURED, capacity=capacity)
    running = [world.begin() for _ in range(12)]
    assert Counter(work.agent for work in running) == {"a": 4, "b": 4, "c": 4}
    assert len(world.read(type="resource.depleted" if capacity else "resource.contested")) == 3
    for work in running:
        world.environment.finish(work, "success", world.now)
    assert {marker.type for marker in world.read(type="resource.*")} == {"resource.available"}
    assert world.choose().order[0] == "a"


@pytest.mark.parametrize("seed", range(20))
def test_two_processes_that_hear_nothing_of_each_others_work_give_a_failing_favourite_two_turns_each(seed):
    rng, world = random.Random(seed), World(FAVOURED, probing=False)
    other = Environment(world.environment.roster, node="other", listener=lambda fact, _: world.environment.apply(fact))
    for name in world.names:
        other.finish(other.begin(other.choose("work", [name], world.now), name, "d1", world.now), "excused", world.now)
    running = [world.begin() for _ in range(4)]
    asked = [work.agent for work in running]
    for _ in range(50):
        work = running.pop(rng.randrange(4))
        world.environment.finish(work, "failure" if work.agent == "a" else "success", world.now)
        running.append(world.begin())
        asked.append(running[-1].agent)
    assert asked.count("a") == 2


def test_of_two_processes_one_probes_a_failing_agent_and_the_other_only_if_that_does_not():
    one, other = World({"a": 0.9, "b": 0.5}), World({"a": 0.9, "b": 0.5}, node="other")
    for world in (one, other):
        world.turns(1, failing="a")
    for world, facts in ((one, list(other.facts)), (other, list(one.facts))):
        for fact in facts:
            world.environment.apply(fact)
    assert [world.turns(70, failing="a").index("a") for world in (one, other)] == [32, 64]


def test_successes_that_are_told_late_do_not_wipe_out_the_failures_that_followed_them():
    world = World(FAVOURED)
    for success, at in [(False, world.now)] * 2 + [(True, world.now - 0.1)] * 20:
        world.environment.record("a", "work", success, 1.0, at)
    assert world.choose().order[-1] == "a"
    assert world.environment.state.hebbian.weight("a", "work") > 2


def test_a_refusal_teaches_the_capacity_and_an_excused_ending_teaches_nothing():
    world = World(FAVOURED)
    first, second = world.begin(), world.begin()
    world.environment.finish(second, "busy", world.now)
    assert world.choose().order[0] == "b"
    world.environment.finish(first, "excused", world.now)
    assert world.choose().order[0] == "a"
    assert world.environment.state.hebbian.to_dict() == {}


def test_an_agents_warning_about_itself_counts_and_about_another_needs_a_second():
    world = World(FAVOURED)
    world.place("danger.error_prone", "agent/a", 0.8, by="b")
    assert world.choose().order[0] == "a"
    world.place("danger.error_prone", "agent/a", 0.5, by="c")
    assert world.choose().order == ("b", "c", "a")
    world.place("resource.depleted", None, 0.8, by="b")
    assert world.choose().order == ("c", "b", "a")


def collude(world):
    """Every warning in every region that steers, taken back and placed anew."""
    for by in "bc":
        for region in "agent/a", "capability/work/agent/a":
            for kind in "danger.error_prone", "quality.low", "resource.depleted":
                with suppress(NotFoundError, NotPermittedError):
                    world.environment.remove(region, kind, Placer("agent", by), world.now)
                world.place(kind, region, 0.8, by=by)


@pytest.mark.parametrize(("probe", "seconds"), [(True, 1), (False, 4)])
def test_two_agents_that_collude_cannot_keep_a_third_from_its_work(probe, seconds):
    world, asked = World(FAVOURED), []
    world.turns(100, probe=probe)
    for _ in range(200):
        collude(world)
        asked += world.turns(10, probe=probe, seconds=seconds)
        world.environment.sweep(world.now)
    assert asked[0] != "a"
    assert asked.count("a") >= 0.9 * len(asked)
    assert {(event.agent, event.detail) for event in world.seen("accused")} == {("a", "b, c")}
    rebuilt = State()
    for fact in world.facts:
        fold(rebuilt, fact)
    assert rebuilt.checkpoint() == world.environment.state.checkpoint()


def test_a_seconded_warning_is_answered_only_by_work_that_was_given_after_it():
    world = World(FAVOURED)
    earlier = world.begin()
    world.now += 1
    collude(world)
    world.environment.finish(earlier, "success", world.now)
    assert world.choose().order[-1] == "a"
    world.environment.record("a", "work", True, 1.0, world.now)
    assert world.choose().order[0] == "a"
    assert {(m.steering, m.sources) for m in world.read(type="danger.*")} == {(0, ("b", "c"))}
    world.place("danger.error_prone", "agent/a", 0.8)
    assert world.choose().order[-1] == "a"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(sorted(set(PULL) - {"danger.untrusted"})),
            st.sampled_from(["agent/{}", "capability/work/agent/{}", "workspace", "team/all"]),
            st.sampled_from("abc"),
            st.floats(0.05, 1),
            st.sets(st.sampled_from("abc")),
        ),
        max_size=40,
    )
)
def test_whatever_one_agent_places_it_gains_no_place_and_costs_no_rival_one(lies):
    honest, lied_to = (World(regions={"all": Team(members=("a", "c"))}) for _ in range(2))
    for kind, region, about, intensity, failing in lies:
        lied_to.place(kind, region.format(about), intensity, by="c")
        for world in honest, lied_to:
            world.now += 5
            for name in "abc":
                world.environment.record(name, "work", name not in failing, 1.0, world.now)
        fair, seen = honest.choose(), lied_to.choose()
        assert [set(s.markers) for s in seen.standings[:2]] == [set(s.markers) for s in fair.standings[:2]]
        assert {m for m in seen.standings[2].markers if PULL[m.type] > 0} == {
            m for m in fair.standings[2].markers if PULL[m.type] > 0
        }


def test_misleading_markers_are_noticed():
    world = World(FAVOURED)
    world.place("danger.error_prone", "agent/a", 0.8, by="c")
    world.turns(10, probe=False)
    assert [event.agent for event in world.seen("misleading")] == ["c"]
    assert world.read(type="danger.untrusted")[0].region == "agent/c"

    for _ in range(7):
        world.environment.record("b", "work", False, 1.0, world.now)
        world.place("quality.high", None, 0.8, by="b")
    assert [event.value for event in world.seen("violation")] == [1, 2, 3]
    assert [event.agent for event in world.seen("quarantine_due")] == ["b"]


def test_honest_praise_before_an_outage_is_no_violation():
    world = World(FAVOURED)
    world.turns(3)
    world.place("quality.high", None, 0.8, by="a")
    for _ in range(10):
        world.environment.record("a", "work", False, 1.0, world.now)
    assert not world.seen("violation")


def test_health_marks_a_slow_agent_and_a_failing_capability_and_signals_dense_danger():
    world = World(FAVOURED, health=Thresholds(slow_seconds=5))
    assert world.turns(1, seconds=8) + world.turns(1) == ["a", "b"]
    assert [marker.tags for marker in world.read(placed_by="system:health")] == [("slow",)]
    world.turns(12, failing="abc")
    assert world.read(region="capability/work", nested=False)[0].tags == ("error_rate",)
    for _ in range(2):
        world.environment.sweep(world.now)
    assert [event.region for event in world.seen("stress")] == ["capability/work", "workspace"]
    world.turns(200)
    assert world.read(placed_by="system:health") == []


def test_capability_trust_floor_and_fallback_stay_inside_the_permitted_agents():
    agents = {name: Agent(python="app:work", capabilities=(can,)) for name, can in zip("abc", "xyy", strict=True)}
    environment = Environment(Roster(agents, {"m": list(agents)}, World(trust_floor=0.5).environment.roster.settings))
    assert environment.choose("m", ["a", "b"], 0, capability="x", fallback_capability="y").order == ("a",)
    environment.record("a", "x", False, 1.0, 0)
    choice = environment.choose("m", ["a", "b"], 0, capability="x", fallback_capability="y")
    assert (choice.order, choice.fallback_from) == (("b",), "x")
    assert environment.choose("m", ["a", "b"], 0, capability="x").order == ()


def test_recorded_choices_replay_and_recorded_facts_rebuild_the_state():
    world = World(FAVOURED, beta=0.2)
    world.place("quality.low", "agent/c", 0.1, permanent=True)
    probes = 0
    for turn in range(200):
        choice = world.choose(probe=True)
        recorded = msgspec.json.decode(msgspec.json.encode(choice), type=AgentChoice)
        assert replay_choice(recorded) == choice
        assert explain_choice(recorded).startswith(f"{choice.order[0]} was chosen")
        probes += choice.probe
        world.turns(1, failing="ab" if turn % 7 < 2 else "", seconds=20)
        world.environment.sweep(world.now)
    rebuilt = State()
    for fact in msgspec.msgpack.decode(msgspec.msgpack.encode(world.facts), type=list[Fact]):
        fold(rebuilt, fact)
    assert probes
    assert rebuilt.checkpoint() == world.environment.state.checkpoint()


@pytest.mark.parametrize("load", LOADS.values())
def test_the_simulation_halves_the_failures_of_the_plain_policies(load):
    def failed(policy):
        return sum(simulate(POLICIES[policy], seed, load, tasks=3000)[0] for seed in range(3))

    assert failed("rootway") <= min(map(failed, ["composite only", "round robin", "least loaded"])) / 2


@pytest.mark.parametrize("trust_floor", [0, 0.49])
def test_among_many_agents_a_choice_keeps_a_shortlist_that_still_replays(trust_floor):
    rng = random.Random(1)
    world = World({f"agent{n}": rng.random() for n in range(120)}, trust_floor=trust_floor)
    weakest = min(world.names, key=world.environment.roster.composites.get)
    for _ in range(60):
        world.environment.record(weakest, "work", True, 1.0, world.now)
    for _ in range(300):
        choice = world.choose(probe=True)
        everyone = [world.environment.standing(n, "work") for n in world.names]
        whole = replay_choice(msgspec.structs.replace(choice, standings=tuple(everyone)))
        assert choice.order[: SHORTLIST - 1] == whole.order[: SHORTLIST - 1]
        assert len(choice.standings) == SHORTLIST
        assert replay_choice(choice) == choice
        world.turns(1, failing=rng.sample(world.names, 70))
