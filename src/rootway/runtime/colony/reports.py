"""What an operator sees of agents and regions. None of it holds a user's text."""

from msgspec import Struct

from rootway.agents import trust
from rootway.agents.hebbian import UNTRIED
from rootway.agents.ranking import BANDS, rank
from rootway.agents.trust import TrustTier
from rootway.contracts.choice import Band, Blend
from rootway.environment import Environment
from rootway.environment.health import stressed_regions
from rootway.environment.load import in_flight, learned_capacity
from rootway.environment.regions import work_region


class Skill(Struct, frozen=True, kw_only=True):
    """An agent's record at one capability, or in one mission."""

    capability: str
    region: str
    weight: float
    successes: int
    failures: int
    band: Band
    sentinel_alert: bool
    sign_change_rate: float


class AgentReport(Struct, frozen=True, kw_only=True):
    name: str
    standing: str
    composite: float
    trust: float
    trust_tier: TrustTier
    violations: int
    in_flight: int
    capacity: int | None
    learned_capacity: int | None
    skills: list[Skill]


class RegionReport(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    parent: str | None
    agent: str | None
    members: list[str] | None
    heat: dict[str, float]
    """The current intensity of each of its markers, by type."""
    stressed: bool


class Sample(Struct, frozen=True):
    at: float
    weight: float
    trust: float


def agent_report(environment: Environment, name: str, standing: str, now: float) -> AgentReport:
    state, roster = environment.state, environment.roster
    declared, earned = roster.agent(name), state.trust.get(name, trust.NEW)
    score = trust.score_at(earned, now)
    return AgentReport(
        name=name,
        standing=standing,
        composite=roster.composites[name],
        trust=score,
        trust_tier=trust.tier_of(score)[1],
        violations=earned.violations,
        in_flight=in_flight(state, name, now),
        capacity=declared.capacity,
        learned_capacity=learned_capacity(state, name, now),
        skills=[_skill(environment, name, capability, now) for capability in roster.skills[name]],
    )


def region_reports(environment: Environment, now: float) -> list[RegionReport]:
    """Parents before children, as far as the roster implies them. The regions of single runs are left out."""
    state, roster = environment.state, environment.roster
    stressed = stressed_regions(roster, environment.standing, now)
    return [
        RegionReport(
            id=region.id,
            kind=region.kind,
            parent=region.parent,
            agent=region.about,
            members=None if region.members is None else sorted(region.members),
            heat={kind: m.current(now) for kind, m in state.markers.get(region.id, {}).items() if now <= m.expires},
            stressed=region.id in stressed,
        )
        for region in roster.regions.values()
    ]


def _skill(environment: Environment, agent: str, capability: str, now: float) -> Skill:
    synapse = environment.state.synapses.get((agent, capability), UNTRIED)
    standing = environment.standing(agent, capability)
    return Skill(
        capability=capability,
        region=work_region(capability, agent),
        weight=synapse.weight,
        successes=synapse.successes,
        failures=synapse.failures,
        band=BANDS[rank([standing], Blend(), now)[0][0]],
        sentinel_alert=synapse.sentinel.alert,
        sign_change_rate=synapse.sentinel.rate,
    )
