"""Agents' standing, weights and trust, the regions that they work in, and the operator's word on them."""

import time

from msgspec import Struct

from rootway.contracts.authority import AgentStanding
from rootway.environment.facts import Event
from rootway.runtime.colony.reports import AgentReport, RegionReport, Sample
from rootway.server.api import Api
from rootway.server.call import Call

api = Api("Agents")


class Agents(Struct):
    agents: list[AgentReport]


class Regions(Struct):
    at: float
    regions: list[RegionReport]


class Span(Struct, forbid_unknown_fields=True):
    seconds: float = 3600.0


class AgentHistory(Struct):
    capabilities: dict[str, list[Sample]]


class NewStanding(Struct, forbid_unknown_fields=True):
    standing: AgentStanding
    reason: str = ""


class AgentOutcome(Struct, forbid_unknown_fields=True):
    capability: str
    success: bool
    performance: float = 1.0


class EventFilter(Struct, forbid_unknown_fields=True):
    kind: str = ""
    """One kind, or several with commas between them."""
    agent: str | None = None
    limit: int = 100


class ColonyEvents(Struct):
    events: list[Event]


@api.route("GET", "/v1/agents", may="monitor")
def list_agents(call: Call) -> Agents:
    """Each agent's standing, trust and load, with its weight and band at each capability."""
    return Agents(call.router.colony.agents())


@api.route("GET", "/v1/agents/{name}/history", may="monitor")
def agent_history(call: Call, name: str, query: Span) -> AgentHistory:
    """An agent's weight and trust over time, by capability."""
    return AgentHistory(call.router.colony.history(name, query.seconds))


@api.route("PUT", "/v1/agents/{name}/standing", may="operate")
def set_standing(call: Call, name: str, body: NewStanding) -> AgentReport:
    """Quarantine or suspend an agent on every router, or release it with `active`."""
    colony = call.router.colony
    change = {"active": colony.release, "quarantined": colony.quarantine, "suspended": colony.suspend}[body.standing]
    change(name, body.reason, call.principal)
    return colony.agent(name)


@api.route("POST", "/v1/agents/{name}/violations", may="operate")
def report_violation(call: Call, name: str) -> AgentReport:
    """Record a violation. The third quarantines the agent."""
    call.router.colony.report_violation(name, call.principal)
    return call.router.colony.agent(name)


@api.route("POST", "/v1/agents/{name}/outcomes", may="operate")
def record_outcome(call: Call, name: str, body: AgentOutcome) -> AgentReport:
    """Tell the outcome of work that was dispatched elsewhere, or that proved good or bad only later."""
    call.router.colony.record(name, body.capability, body.success, body.performance, call.principal)
    return call.router.colony.agent(name)


@api.route("GET", "/v1/regions", may="monitor")
def list_regions(call: Call) -> Regions:
    """The regions, how they nest, and the intensity of each one's markers."""
    regions = call.router.colony.regions()
    return Regions(time.time(), regions)


@api.route("GET", "/v1/colony/events", may="monitor")
def list_events(call: Call, query: EventFilter) -> ColonyEvents:
    """Interventions, violations, signals, reactions and faded markers, newest first."""
    return ColonyEvents(
        call.router.colony.events(query.kind.split(",") if query.kind else (), query.agent, query.limit)
    )
