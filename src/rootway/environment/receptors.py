"""Receptors: which rising markers start work, how often, and how long a chain of reactions may grow."""

from collections.abc import Iterator
from typing import Final

from rootway.environment.facts import Event, Fired
from rootway.environment.placement import matches
from rootway.environment.regions import Roster
from rootway.environment.state import State, Tally

CHAIN_SECONDS: Final = 300.0
"""For this long after a reaction, what its agents place is taken to follow from it."""


def reactions(state: State, roster: Roster, rise: Event) -> Iterator[Fired]:
    if not (rise.region and rise.type and (region := roster.find(rise.region))):
        return
    around = {outer.id for outer in roster.lineage(region)}
    for name, receptor in roster.settings.receptors.items():
        if (
            matches(receptor.marker, rise.type)
            and receptor.region in around
            and (rise.value or 0.0) >= receptor.min_intensity
            and not state.tally((f"receptor:{name}", rise.region), rise.at)
        ):
            depth = 1 + (state.tally(("depth", rise.agent), rise.at) if rise.agent and rise.by != "operator" else 0)
            agents = tuple(roster.missions[receptor.mission])
            too_deep = depth > roster.settings.max_depth
            yield Fired(rise.at, name, rise.region, rise.type, depth, receptor.cooldown, agents, too_deep)


def fire(state: State, fact: Fired) -> None:
    if not state.first_in(fact.cooldown, (f"receptor:{fact.receptor}", fact.region), fact.at):
        return
    for agent in () if fact.too_deep else fact.agents:
        depth = max(fact.depth, state.tally(("depth", agent), fact.at))
        state.tallies.put(("depth", agent), Tally(depth, fact.at + CHAIN_SECONDS))
    state.events.append(
        Event(
            fact.at,
            "too_deep" if fact.too_deep else "reaction",
            f"receptor:{fact.receptor}",
            region=fact.region,
            type=fact.type,
            value=fact.depth,
            detail=fact.receptor,
        )
    )
