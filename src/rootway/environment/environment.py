"""One workspace: it chooses agents, learns from their work, and takes markers. Every change is a fact."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Final

from msgspec import Struct

from rootway.agents import trust
from rootway.agents.hebbian import check_outcome
from rootway.agents.ranking import band_ends, order_of, shortlisted, trusted
from rootway.contracts.choice import AgentChoice, Blend, Ending, Standing
from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError
from rootway.contracts.markers import WORKSPACE, MarkerView, Placement
from rootway.environment import facts, health, hearings, immune, regions
from rootway.environment.facts import Event, Fact, MarkerSnapshot, Report
from rootway.environment.fold import fold
from rootway.environment.load import in_flight
from rootway.environment.markers import IMMUNE, Placer, believed, view_of
from rootway.environment.outcomes import NO_TURNS
from rootway.environment.placement import as_placement, check_type, deposit_for
from rootway.environment.queries import Query, search
from rootway.environment.regions import Roster
from rootway.environment.snapshots import checked_snapshot, snapshot_of
from rootway.environment.standings import standing_of
from rootway.environment.state import State

MAX_TYPES_IN_A_REGION: Final = 256
MAX_MARKERS_IN_A_TASK: Final = 32

Listener = Callable[[Fact, list[Event]], None]


class Work(Struct, frozen=True, gc=False):
    """One agent's attempt at one turn."""

    agent: str
    capability: str
    mission: str
    decision: str
    began: float
    alongside: int


class Environment:
    """It reads no clock and takes no lock. `listener` hears each fact, with the events that came of it."""

    def __init__(self, roster: Roster, *, node: str = "local", listener: Listener | None = None) -> None:
        self.state = State()
        self._node = node
        self._listener = listener
        self._in_flight: Counter[str] = Counter()
        self._refusals: Counter[str] = Counter()
        self.configure(roster)

    def configure(self, roster: Roster) -> None:
        self.roster = roster
        self._blend = Blend(roster.settings.alpha, roster.settings.beta, roster.settings.trust_floor)
        self.state.standings.clear()

    def apply(self, fact: Fact) -> None:
        events = fold(self.state, fact)
        if self._listener:
            self._listener(fact, events)

    def choose(
        self,
        mission: str,
        agents: Sequence[str],
        now: float,
        *,
        capability: str | None = None,
        fallback_capability: str | None = None,
        probe: bool = False,
    ) -> AgentChoice:
        """Order the `agents` that are permitted. It can leave some out, and never adds one."""
        blend, name, fell_from = self._blend, capability or mission, None
        standings = self._standings(agents, name, advertised=capability is not None)
        eligible = trusted(standings, blend.trust_floor, now)
        if not eligible and fallback_capability and fallback_capability != capability:
            name, fell_from = fallback_capability, name
            standings = self._standings(agents, name, advertised=True)
            eligible = trusted(standings, blend.trust_floor, now)
        turns = self.state.turns.get(name, NO_TURNS)
        turn = turns.count if probe and self.roster.settings.probing and turns.may_probe else None
        order, probing = order_of(eligible, blend, now, turn)
        return shortlisted(AgentChoice(order, mission, name, fell_from, now, blend, tuple(standings), turn, probing))

    def standing(self, agent: str, capability: str) -> Standing:
        return standing_of(self.state, self.roster, agent, capability, self._node)

    def rank_paths(self, paths: Sequence[str], now: float) -> tuple[str, ...]:
        """Order regions by their markers alone, for a workflow that has to pick a branch."""
        standings = []
        for region in map(self.roster.region, paths):
            markers = self.state.markers.get(region.id, {}).values()
            traces = tuple(trace for marker in markers for trace, _ in believed(marker, region.about))
            standings.append(Standing(region.id, trust.NEUTRAL, None, trust.NEW, traces, *band_ends(traces)))
        return order_of(standings, self._blend, now, None)[0]

    def begin(self, choice: AgentChoice, agent: str, decision: str, now: float) -> Work:
        work = Work(agent, choice.capability, choice.mission, decision, now, in_flight(self.state, agent, now))
        self._in_flight[agent] += 1
        first = choice.order[:1] == (agent,)
        self.apply(facts.Started(now, agent, work.capability, self._report(agent), first, first and choice.probe))
        return work

    def finish(self, work: Work, ending: Ending, now: float) -> None:
        self._in_flight[work.agent] -= 1
        load, seconds = self._report(work.agent), max(0.0, now - work.began)
        self._observe(
            facts.Finished(
                now,
                work.agent,
                work.capability,
                ending,
                1.0,
                seconds,
                work.mission,
                work.decision,
                load,
                work.alongside,
            )
        )

    def record(self, agent: str, capability: str, success: bool, performance: float, now: float) -> None:
        """An outcome of work that the caller dispatched."""
        check_outcome(success, performance)
        self.roster.agent(agent)
        if agent not in self.roster.capabilities.get(capability, ()):
            raise NotFoundError(f"{agent} has no capability or mission {capability!r}")
        self._observe(facts.Finished(now, agent, capability, "success" if success else "failure", float(performance)))

    def place(self, placement: Placement, by: Placer, now: float) -> MarkerView:
        placement = as_placement(placement)
        deposit = deposit_for(placement, by)
        region = self._writable(placement.region, by)
        present = self.state.markers.get(region.id, {})
        if len(present) >= MAX_TYPES_IN_A_REGION and deposit.type.startswith("x.") and deposit.type not in present:
            raise InputError(f"{region.id} already has markers of {MAX_TYPES_IN_A_REGION} types")
        if by.author == "agent":
            self._check_rate(by.name, now)
        self.apply(facts.Placed(now, region.id, region.about, deposit))
        return view_of(self.state.markers[region.id][deposit.type], region.id, region.about, now)

    def remove(self, region: str | None, kind: str, by: Placer, now: float) -> None:
        check_type(kind)
        if kind == "danger.quarantined":
            raise InputError("danger.quarantined only shows what governance has decided: release the agent instead")
        place = self._writable(region, by)
        marker = self.state.marker(place.id, kind, now)
        if marker is None:
            raise NotFoundError(f"{place.id} has no {kind} marker")
        if by.author == "agent" and marker.voice_of(by) is None:
            raise NotPermittedError("an agent can take back only what it has placed itself")
        self.apply(facts.Removed(now, place.id, kind, by, place.about))

    def query(self, query: Query, reader: Placer, now: float, quarantined: Collection[str] = ()) -> list[MarkerView]:
        return search(self.state, self.roster, query, reader, now, quarantined)

    def around(self, work: Work, now: float) -> list[MarkerView]:
        """The strongest markers of the regions that an agent is working in."""
        own = regions.agent_region(work.agent), regions.work_region(work.capability, work.agent)
        shared = WORKSPACE, regions.mission_region(work.mission), regions.capability_region(work.capability)
        live = [
            (marker, region)
            for region in (*own, *shared, *self.roster.teams.get(work.agent, ()))
            for marker in self.state.markers.get(region, {}).values()
            if now <= marker.expires
        ]
        live.sort(key=lambda found: -found[0].current(now))
        return [
            view_of(marker, region, work.agent if region in own else None, now)
            for marker, region in live[:MAX_MARKERS_IN_A_TASK]
        ]

    def room_for_markers(self, agent: str, now: float) -> int:
        return self.roster.settings.markers_per_minute - immune.placed_lately(self.state, agent, now)

    def faded(self, now: float) -> list[str]:
        """The regions that a sweep has work in. Finding them is the slow part, and may overlap with other calls."""
        regions = self.state.markers.copy().items()
        return list({region: None for region, held in regions for marker in held.values() if now > marker.expires})

    def sweep(self, now: float, faded: Sequence[str] | None = None) -> None:
        """Archive the markers that have faded, end lapsed hearings, renew the reports of load, and look for stress."""
        faded = self.faded(now) if faded is None else faded
        if faded or hearings.lapsed(self.state, now):
            self.apply(facts.Swept(now, tuple(faded)))
        for agent in +self._in_flight:
            self.apply(facts.Loaded(now, agent, self._report(agent)))
        for region, density in health.stressed_regions(self.roster, self.standing, now).items():
            if not self.state.tally(("stress", region), now):
                self.apply(facts.Stressed(now, region, density))

    def snapshot(self, now: float) -> MarkerSnapshot:
        return snapshot_of(self.state, self.roster.settings.workspace, now)

    def restore(self, snapshot: object, by: Placer, now: float) -> None:
        """Replace every marker with those of the snapshot, each as strong as it was then."""
        self.apply(facts.Restored(now, checked_snapshot(snapshot, self.roster), by))

    def _standings(self, agents: Sequence[str], capability: str, *, advertised: bool) -> list[Standing]:
        known, declared, standings = self.state.standings, self.roster.agents, []
        for name in agents:
            if name in declared and (not advertised or capability in declared[name].capabilities):
                try:
                    standings.append(known[name][capability])
                except KeyError:
                    standings.append(self.standing(name, capability))
        return standings

    def _observe(self, fact: facts.Finished) -> None:
        self.apply(fact)
        for finding in list(health.review(self.state, fact, self.roster.settings.health)):
            self.apply(finding)

    def _report(self, agent: str) -> Report:
        declared = self.roster.agents.get(agent)
        return Report(self._node, self._in_flight[agent], declared.capacity if declared else None)

    def _writable(self, name: str | None, by: Placer) -> regions.Region:
        if by.author == "agent":
            self.roster.agent(by.name)
        elif name is None:
            raise InputError("say which region the marker is in")
        region = self.roster.region(regions.agent_region(by.name) if name is None else name)
        if not region.open_to(by, placing=True):
            raise NotPermittedError(f"{by} may not place markers in {region.id}")
        return region

    def _check_rate(self, agent: str, now: float) -> None:
        if self.room_for_markers(agent, now) > 0:
            self._refusals.pop(agent, None)
            return
        self._refusals[agent] += 1
        if self._refusals[agent] == immune.REFUSALS_TO_FLOOD:
            self.apply(facts.Violated(now, agent, "flood", IMMUNE))
        limit = self.roster.settings.markers_per_minute
        raise immune.TooManyMarkersError(f"{agent} may place {limit} markers a minute: wait, then try again")
