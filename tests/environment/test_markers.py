import json
import math

import msgspec
import pytest

from rootway.contracts.colony import Receptor, Team
from rootway.contracts.errors import ConfigError, InputError, NotFoundError, NotPermittedError
from rootway.environment import Placer
from rootway.environment.immune import TooManyMarkersError
from tests.environment.world import OPERATOR, World


@pytest.mark.parametrize(
    ("kind", "half_life"),
    [
        ("path.hot", 120),
        ("resource.available", 60),
        ("quality.low", 300),
        ("danger.error_prone", 600),
        ("opportunity.found", 180),
    ],
)
def test_each_family_has_its_half_life(kind, half_life):
    world = World()
    world.place(kind, "workspace", 0.8, by="a")
    world.now += half_life
    assert world.read()[0].current_intensity == pytest.approx(0.4)


def test_reinforcement_adds_a_fifth_and_resets_the_timer():
    world = World()
    world.place("path.hot", "workspace", 0.6, by="a")
    world.now += 120
    marker = world.place("path.hot", "workspace", by="b")
    assert marker.current_intensity == pytest.approx(0.5)
    assert (marker.reinforcement_count, marker.placed_by, marker.sources) == (1, "a", ("a", "b"))
    assert (marker.placed_at, marker.last_reinforced_at) == (1000, 1120)
    for _ in range(4):
        world.place("path.hot", "workspace", by="c")
    world.now += 120
    assert world.read()[0].current_intensity == pytest.approx(0.5)


def test_one_agent_alone_cannot_pass_the_cap():
    world = World()
    assert {world.place("path.hot", "workspace", 1.0, by="a").current_intensity for _ in range(5)} == {0.8}
    assert world.place("path.hot", "workspace", by="b").current_intensity == 1


def test_a_faded_marker_is_gone_before_the_sweep_that_archives_it():
    world = World()
    world.place("resource.available", "workspace", 0.8, by="a")
    world.place("x.policy", "workspace", permanent=True)
    world.now += 239
    assert len(world.read()) == 2
    world.now += 2
    assert [marker.half_life for marker in world.read()] == [None]
    world.environment.sweep(world.now)
    assert [(event.type, event.by, event.at) for event in world.seen("evaporated")] == [
        ("resource.available", "a", 1240)
    ]
    assert list(world.environment.state.markers["workspace"]) == ["x.policy"]


def test_an_agent_can_neither_shorten_nor_cover_an_operators_marker():
    world = World()
    world.place("danger.error_prone", "agent/a", 0.9, payload={"why": "audit"})
    world.place("danger.error_prone", "agent/a", by="a", half_life=0.01, payload={"why": "none"})
    world.now += 60
    assert (world.read()[0].payload, world.choose().order[-1]) == ({"why": "audit"}, "a")
    with pytest.raises(NotPermittedError):
        world.environment.remove("agent/a", "danger.error_prone", Placer("agent", "b"), world.now)
    world.environment.remove("agent/a", "danger.error_prone", OPERATOR, world.now)
    assert world.read() == []
    assert [event.by for event in world.seen("placed") + world.seen("removed")] == ["operator:olga"] * 2


def test_queries_filter_and_keep_to_what_the_reader_may_see():
    world = World(regions={"desk": Team(members=("a",), readers=("b",)), "night": Team(members=("c",), parent="desk")})
    world.place("danger.error_prone", "team/desk", 0.7, by="a", tags=("db",))
    world.place("opportunity.found", "mission/work/run/d1", 0.6, by="b")
    world.place("quality.low", "team/night", 0.3, by="c")

    def found(**query):
        return [marker.region for marker in world.read(**query)]

    assert found(region="team/desk") == found(by="c", region="team/desk") == ["team/desk", "team/night"]
    assert found(region="team/desk", nested=False) == found(type="danger.*") == found(tag="db") == ["team/desk"]
    assert found(region="mission/work") == found(placed_by="b") == ["mission/work/run/d1"]
    assert found(min_intensity=0.5) == found(limit=2) == found(by="b")
    assert found(by="outsider") == []
    with pytest.raises(NotPermittedError):
        found(by="outsider", region="mission/work")
    for by, region in ("b", "team/desk"), ("outsider", "capability/work/agent/a"), ("outsider", "mission/work/run/d1"):
        with pytest.raises(NotPermittedError):
            world.place("path.hot", region, by=by)


def nested(depth):
    payload = {}
    for _ in range(depth):
        payload = {"k": payload}
    return payload


@pytest.mark.parametrize(
    ("details", "error", "words"),
    [
        *[({"intensity": bad}, InputError, "intensity") for bad in (math.nan, -1, 1.01, math.inf, "high", 0)],
        *[({"half_life": bad}, InputError, "half_life") for bad in (math.nan, 0, -5, math.inf, 3601)],
        ({"reinforcement": math.nan}, InputError, "reinforcement"),
        ({"kind": "quality.superb"}, InputError, "unknown marker type"),
        ({"kind": "danger.quarantined"}, InputError, "governance"),
        ({"kind": "danger.untrusted"}, NotPermittedError, "immune"),
        ({"region": "agent/nobody"}, NotFoundError, "unknown region"),
        ({"permanent": True}, NotPermittedError, "always decay"),
        ({"payload": {"text": "x" * 20_000}}, InputError, "16,384 bytes"),
        ({"payload": nested(40)}, InputError, "32 levels"),
        ({"payload": nested(100_000)}, InputError, "payload"),
        ({"payload": {"n": math.nan}}, InputError, "JSON"),
        ({"payload": {"n": object()}}, InputError, "JSON"),
        ({"payload": {"n": "\ud800"}}, InputError, "JSON"),
        ({"tags": ("two words",)}, InputError, "tag"),
        ({"tags": ("t",) * 17}, InputError, "16 tags"),
    ],
)
def test_bad_placements_are_refused_and_leave_nothing(details, error, words):
    world = World()
    with pytest.raises(error, match=words):
        world.place(**{"kind": "path.hot", "region": "workspace", "by": "a"} | details)
    assert world.facts == []


def test_a_flood_is_refused_and_then_counts_as_a_violation():
    world = World(markers_per_minute=5)
    for _ in range(5):
        world.place("path.hot", "workspace", by="a")
    for refusal in range(1, 100):
        with pytest.raises(TooManyMarkersError, match="5 markers a minute"):
            world.place("path.hot", "workspace", by="a")
        assert len(world.seen("violation")) == (refusal >= 20)
    assert world.read(type="danger.untrusted")[0].region == "agent/a"
    assert world.choose().order[-1] == "a"
    world.place("path.hot", "workspace", by="b")
    world.now += 60
    world.place("path.hot", "workspace", by="a")


def test_a_snapshot_comes_back_as_strong_as_it_was():
    world = World()
    world.place("danger.error_prone", "agent/a", 0.8, payload={"n": 1})
    world.place("x.note", "workspace", permanent=True)
    world.now += 300
    before = [(m.id, pytest.approx(m.current_intensity), m.payload) for m in world.read()]
    saved = json.loads(msgspec.json.encode(world.environment.snapshot(world.now)))
    world.now += 100_000
    world.place("path.hot", "workspace")
    world.environment.restore(saved, OPERATOR, world.now)
    assert [(m.id, m.current_intensity, m.payload) for m in world.read()] == before
    assert world.choose().order[-1] == "a"

    saved["markers"]["agent/a"][0][0][1] = 7
    for bad in saved, {"markers": 3}, None:
        with pytest.raises(InputError):
            world.environment.restore(bad, OPERATOR, world.now)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"regions": {"t": Team(members=("nobody",))}}, "not among the agents"),
        ({"regions": {"t": Team(parent="u"), "u": Team(parent="t")}}, "contain each other"),
        ({"regions": {"t": Team(parent="nowhere")}}, "not a region"),
        ({"receptors": {"r": Receptor(marker="danger.*", mission="nothing")}}, "not a mission"),
        ({"receptors": {"r": Receptor(marker="peril.*", mission="work")}}, "unknown marker type"),
        ({"receptors": {"r": Receptor(marker="*", mission="work", region="team/t")}}, "unknown region"),
    ],
)
def test_a_bad_colony_section_is_refused(settings, words):
    with pytest.raises(ConfigError, match=words):
        World(**settings)
