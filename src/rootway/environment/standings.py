"""Gathers what the ranking needs to know of one agent. It reads that agent's regions and no others."""

from rootway.agents import trust
from rootway.agents.ranking import PULL, STRAINED, above_until, band_ends
from rootway.contracts.choice import Standing
from rootway.environment.load import leads
from rootway.environment.markers import HEALTH, OUTCOMES, believed
from rootway.environment.outcomes import NO_FORM
from rootway.environment.regions import Roster, agent_region, work_region
from rootway.environment.state import State


def standing_of(state: State, roster: Roster, agent: str, capability: str, node: str) -> Standing:
    known = state.standings.setdefault(agent, {})
    if capability not in known:
        known[capability] = _gather(state, roster, agent, capability, node)
    return known[capability]


def _gather(state: State, roster: Roster, agent: str, capability: str, node: str) -> Standing:
    traces, held_until = [], 0.0
    regions: list[tuple[str, str | None]] = [(work_region(capability, agent), agent), (agent_region(agent), agent)]
    for region, about in regions + [(team, None) for team in roster.teams.get(agent, ())]:
        for marker in state.markers.get(region, {}).values():
            for trace, by in believed(marker, about):
                traces.append(trace)
                disprovable = by in (OUTCOMES, HEALTH) or (by is None and about is not None)
                if PULL[trace.type] < 0 and not disprovable:
                    held_until = max(held_until, above_until(trace, STRAINED))
    return Standing(
        agent,
        roster.composites[agent],
        state.hebbian.weight(agent, capability),
        state.trust.get(agent, trust.NEW),
        tuple(traces),
        *band_ends(traces),
        held_until,
        state.forms.get((agent, capability), NO_FORM).probe_due(leads(state, agent, node)),
    )
