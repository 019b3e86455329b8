"""Answers every question of permission for one config. Confidence is never an input."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final, get_args

from rootway.contracts.authority import Approval, Authority, Eligibility
from rootway.contracts.config import Config
from rootway.contracts.decision import Control, Ruling
from rootway.contracts.missions import Duty
from rootway.contracts.terms import GENERAL, DataClass, Role, default_access
from rootway.contracts.turn import Principal
from rootway.governance.permit import Permit
from rootway.governance.policy import BASE, CedarPolicy, Resource
from rootway.routing.effects import effects_of

_BY_STRICTNESS: Final = ("open", "approval", "blocked")
_ANYONE_IN: Final = {role: Principal("", role) for role in get_args(Role)}
_CACHED_RULINGS: Final = 16_384

_Usable = tuple[frozenset[str], frozenset[str], frozenset[str]]
"""The agents, providers and tools of a permit."""


class Governor:
    def __init__(self, config: Config, cedar: str = "", base_cedar: str = BASE) -> None:
        self._config = config
        self._duties: dict[str, Duty] = {**config.missions, GENERAL: config.general or Duty()}
        self._policy = CedarPolicy(cedar, base_cedar)
        self._effects = {name: effects_of(duty, config) for name, duty in self._duties.items()}
        self.eligibility = Eligibility(
            unranked=frozenset(name for name, mission in config.missions.items() if mission.directed_only),
            private=frozenset(name for name, mission in config.missions.items() if mission.data == "local_only"),
            access={name: duty.access or default_access(self._effects[name]) for name, duty in self._duties.items()},
        )
        self.local_only = frozenset(name for name, duty in self._duties.items() if duty.data == "local_only")
        """The missions whose turns are private, and `general` if its are."""
        self._cached_act = lru_cache(_CACHED_RULINGS)(self._act)
        self._cached_call = lru_cache(_CACHED_RULINGS)(self._call)
        self._cached_control = lru_cache(_CACHED_RULINGS)(self._control)
        self._cached_providers = lru_cache(_CACHED_RULINGS)(self._providers)
        self._cached_ceiling = lru_cache(_CACHED_RULINGS)(self._ceiling)

    def rule(
        self,
        principal: Principal,
        mission: str,
        authority: Authority,
        data: DataClass = "any",
        directed: bool = False,
        approved: bool = False,
    ) -> Ruling:
        """May this mission, or `general`, take the turn?"""
        return self._cached_act(self._as_seen(principal), mission, authority, data, directed, approved)

    def authorize(
        self,
        decision: str,
        principal: Principal,
        mission: str,
        authority: Authority,
        data: DataClass,
        directed: bool = False,
        approved: bool = False,
    ) -> tuple[Ruling, Permit | None]:
        """The ruling, and a permit if and only if it allows."""
        seen = self._as_seen(principal)
        ruling = self._cached_act(seen, mission, authority, data, directed, approved)
        if ruling.verdict != "allowed":
            return ruling, None
        ceiling = self._cached_ceiling(seen, mission, authority, data)
        return ruling, Permit(decision, principal, mission, data, approved, *ceiling)

    def rule_call(
        self, permit: Permit, tool: str, listed_as: str | None, authority: Authority, approved: bool = False
    ) -> Ruling:
        """May this one call be made? `listed_as` names one of the tools of an MCP server."""
        if tool not in permit.tools:
            return Ruling("denied", ("outside-permit",))
        seen = self._as_seen(permit.principal)
        return self._cached_call(seen, permit.mission, authority, permit.data, tool, listed_as, approved)

    def providers_for_thought(self, principal: Principal, authority: Authority, data: DataClass) -> frozenset[str]:
        """For work that belongs to no mission, and gets no tools: judging a route, or titling a chat."""
        return self._cached_providers(self._as_seen(principal), GENERAL, authority, data)

    def rule_control(self, principal: Principal, control: Control) -> Ruling:
        return self._cached_control(self._as_seen(principal), control)

    def rule_approver(self, approver: Principal, approval: Approval, authority: Authority) -> Ruling:
        if approval.mission not in self._duties:
            return Ruling("denied", ("unknown-mission",))
        own = approver.is_same(approval.principal)
        return self._policy.ask(approver, "approve", self._mission(approval.mission, authority), own=own)

    def _as_seen(self, principal: Principal) -> Principal:
        """Principals that the policy cannot tell apart share their cached rulings."""
        return principal if self._policy.knows_principals else _ANYONE_IN[principal.role]

    def _control(self, principal: Principal, control: Control) -> Ruling:
        return self._policy.ask(principal, "control", Resource("Command", control))

    def _act(
        self, principal: Principal, mission: str, authority: Authority, data: DataClass, directed: bool, approved: bool
    ) -> Ruling:
        if mission not in self._duties:
            return Ruling("denied", ("unknown-mission",))
        if mission in self.eligibility.unranked and not directed:
            return Ruling("denied", ("directed_only",))
        resource = self._mission(mission, authority)
        return self._grantably(principal, "act", resource, approved, directed=directed, data=data)

    def _call(
        self,
        principal: Principal,
        mission: str,
        authority: Authority,
        data: DataClass,
        tool: str,
        listed_as: str | None,
        approved: bool,
    ) -> Ruling:
        owner = self._mission(mission, authority)
        if owner.attributes["access"] == "blocked":
            return Ruling("denied", ("access:blocked",))
        return self._grantably(principal, "call", self._tool(tool, listed_as), approved, mission=owner, data=data)

    def _grantably(
        self, principal: Principal, action: str, resource: Resource, approved: bool, **context: bool | str | Resource
    ) -> Ruling:
        """A denial is grantable when an approval would lift it."""
        ruling = self._policy.ask(principal, action, resource, approved=approved, **context)
        if ruling.verdict != "denied":
            return ruling
        if_approved = self._policy.ask(principal, action, resource, approved=True, **context)
        if if_approved.verdict == "allowed":
            return Ruling("grantable", ruling.reasons or if_approved.reasons)
        return if_approved

    def _ceiling(self, principal: Principal, mission: str, authority: Authority, data: DataClass) -> _Usable:
        config, duty, scope = self._config, self._duties[mission], (principal, mission, authority, data)
        standing = {name: authority.agents.get(name, "active") for name in duty.agents}
        agents = self._usable(
            (
                Resource("Agent", name, {"local": config.agents[name].local, "standing": standing[name]})
                for name in standing
            ),
            *scope,
        )
        tools = set(duty.tools)
        for name in agents:
            tools.update(config.agents[name].tools, config.agents[name].tool_sources(config.tools))
        return agents, self._providers(*scope), self._usable(map(self._tool, tools), *scope)

    def _providers(self, principal: Principal, mission: str, authority: Authority, data: DataClass) -> frozenset[str]:
        providers = (Resource("Provider", name, {"local": spec.local}) for name, spec in self._config.providers.items())
        return self._usable(providers, principal, mission, authority, data)

    def _usable(
        self, resources: Iterable[Resource], principal: Principal, mission: str, authority: Authority, data: DataClass
    ) -> frozenset[str]:
        owner = self._mission(mission, authority)
        asked = ((r.id, self._policy.ask(principal, "use", r, mission=owner, data=data)) for r in resources)
        return frozenset(name for name, ruling in asked if ruling.verdict == "allowed")

    def _mission(self, name: str, authority: Authority) -> Resource:
        access = max(self.eligibility.access[name], authority.missions.get(name, "open"), key=_BY_STRICTNESS.index)
        facts = {"access": access, "effects": self._effects[name], "data": self._duties[name].data}
        return Resource("Mission", name, facts)

    def _tool(self, name: str, listed_as: str | None = None) -> Resource:
        tool = self._config.tools[name]
        effects, access = tool.terms(listed_as)
        return Resource(
            "Tool", name, {"local": tool.local, "access": access, "effects": effects, "function": listed_as or ""}
        )
