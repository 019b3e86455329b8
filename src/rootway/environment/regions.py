"""The regions that a roster gives rise to, and who may read and place markers in each."""

import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from rootway.agents.registry import composite_of
from rootway.contracts.colony import ColonySettings, Team
from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError, NotFoundError, RootwayError
from rootway.contracts.markers import WORKSPACE
from rootway.contracts.terms import GENERAL
from rootway.contracts.workers import Agent
from rootway.environment.markers import Placer
from rootway.environment.placement import check_pattern

_RUN: Final = re.compile(r"(mission/.+)/run/[\w-]{1,64}")


class Region(Struct, frozen=True, gc=False):
    id: str
    kind: Literal["workspace", "mission", "capability", "agent", "team", "run"]
    parent: str | None
    members: frozenset[str] | None = None
    """The agents that may read and place markers. None is all of them."""
    readers: frozenset[str] = frozenset()
    about: str | None = None
    """The agent that its markers describe."""

    def open_to(self, who: Placer, *, placing: bool) -> bool:
        if who.author != "agent" or self.members is None or who.name in self.members:
            return True
        return not placing and who.name in self.readers


def agent_region(agent: str) -> str:
    return f"agent/{agent}"


def mission_region(mission: str) -> str:
    return f"mission/{mission}"


def capability_region(capability: str) -> str:
    return f"capability/{capability}"


def work_region(capability: str, agent: str) -> str:
    return f"capability/{capability}/agent/{agent}"


def run_region(mission: str, decision: str) -> str:
    return f"mission/{mission}/run/{decision}"


class Roster:
    """`missions` gives each mission's agents. A mission also counts as a capability that all of its agents have."""

    def __init__(
        self,
        agents: Mapping[str, Agent],
        missions: Mapping[str, Sequence[str]] | None = None,
        settings: ColonySettings | None = None,
    ) -> None:
        self.agents = agents
        self.missions = missions or {}
        self.settings = settings or ColonySettings()
        self.composites = {name: composite_of(a.alignment, a.accuracy, a.efficiency) for name, a in agents.items()}
        self.capabilities: dict[str, set[str]] = {name: set(team) for name, team in self.missions.items() if team}
        for name, agent in agents.items():
            for capability in agent.capabilities:
                self.capabilities.setdefault(capability, set()).add(name)
        self.skills: dict[str, list[str]] = {name: [] for name in agents}
        """Each agent's capabilities and missions."""
        for capability, able in self.capabilities.items():
            for name in able:
                self.skills.setdefault(name, []).append(capability)
        self.regions = {region.id: region for region in self._implied()}
        self.teams: dict[str, tuple[str, ...]] = {}
        """Each agent's own regions and those around them, as far as they are teams."""
        self._add_teams()
        self._children: dict[str | None, list[str]] = {}
        for region in self.regions.values():
            self._children.setdefault(region.parent, []).append(region.id)
        self._check_receptors()

    @classmethod
    def of(cls, config: Config) -> Self:
        missions = {name: mission.agents for name, mission in config.missions.items()}
        return cls(
            config.agents, missions | ({GENERAL: config.general.agents} if config.general else {}), config.colony
        )

    def find(self, region: str) -> Region | None:
        if (found := self.regions.get(region)) is not None:
            return found
        if (run := _RUN.fullmatch(region)) and (mission := self.regions.get(run[1])):
            return Region(region, "run", mission.id, mission.members, mission.readers)
        return None

    def region(self, region: str) -> Region:
        if (found := self.find(region)) is None:
            raise NotFoundError(
                f"unknown region {reprlib.repr(region)}: regions are {WORKSPACE}, agent/NAME, mission/NAME, "
                "capability/NAME and team/NAME, for the names in the roster"
            )
        return found

    def agent(self, name: str) -> Agent:
        if name not in self.agents:
            raise NotFoundError(f"the roster has no agent {reprlib.repr(name)}")
        return self.agents[name]

    def lineage(self, region: Region) -> Iterator[Region]:
        """The region, and those around it."""
        yield region
        while region.parent is not None:
            region = self.regions[region.parent]
            yield region

    def within(self, top: Region) -> list[Region]:
        """The region and those inside it, except the regions of single runs."""
        found = [top]
        for region in found:
            found += [self.regions[child] for child in self._children.get(region.id, ())]
        return found

    def _implied(self) -> Iterator[Region]:
        yield Region(WORKSPACE, "workspace", None)
        for name in self.agents:
            yield Region(agent_region(name), "agent", WORKSPACE, about=name)
        for mission, team in self.missions.items():
            yield Region(mission_region(mission), "mission", WORKSPACE, frozenset(team))
        for capability, able in self.capabilities.items():
            members = frozenset(able)
            yield Region(capability_region(capability), "capability", WORKSPACE, members)
            for name in sorted(able):
                yield Region(work_region(capability, name), "agent", capability_region(capability), members, about=name)

    def _add_teams(self) -> None:
        teams = self.settings.regions
        for name, team in teams.items():
            parent = f"team/{team.parent}" if team.parent in teams else team.parent
            self.regions[f"team/{name}"] = Region(
                f"team/{name}", "team", parent, frozenset(team.members), frozenset(team.readers)
            )
        for name, team in teams.items():
            self._check_team(name, team)
        for name, team in teams.items():
            for region in list(self.lineage(self.regions[f"team/{name}"])):
                if region.members is not None:
                    self.regions[region.id] = replace(region, readers=region.readers.union(team.members))
                for member in team.members if region.kind == "team" else ():
                    self.teams[member] = tuple(dict.fromkeys((*self.teams.get(member, ()), region.id)))

    def _check_team(self, name: str, team: Team) -> None:
        at = "colony", "regions", name
        if strangers := [agent for agent in team.members + team.readers if agent not in self.agents]:
            raise ConfigError(f"colony.regions.{name} names {strangers[0]!r}, which is not among the agents", at=at)
        seen, region = set(), self.regions[f"team/{name}"]
        while region.parent is not None:
            seen.add(region.id)
            if region.parent in seen:
                raise ConfigError(f"colony.regions.{name} lies inside regions that contain each other", at=at)
            if region.parent not in self.regions:
                raise ConfigError(f"colony.regions.{name} lies inside {region.parent!r}, which is not a region", at=at)
            region = self.regions[region.parent]

    def _check_receptors(self) -> None:
        for name, receptor in self.settings.receptors.items():
            at = "colony", "receptors", name
            if receptor.mission not in self.missions or receptor.mission == GENERAL:
                raise ConfigError(
                    f"colony.receptors.{name} sends work to {receptor.mission!r}, which is not a mission", at=at
                )
            try:
                check_pattern(receptor.marker)
                self.region(receptor.region)
            except RootwayError as error:
                raise ConfigError(f"colony.receptors.{name}: {error}", at=at) from None
