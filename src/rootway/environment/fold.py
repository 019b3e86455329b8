"""The fixed rule that turns facts into state. It reads nothing but the state and the fact."""

from collections.abc import Callable
from typing import Any, Final

from rootway.environment import facts, health, hearings, immune, outcomes, receptors
from rootway.environment.facts import Event, Fact
from rootway.environment.load import report_load
from rootway.environment.markers import shifted
from rootway.environment.state import State


def fold(state: State, fact: Fact) -> list[Event]:
    state.events = []
    _RULES[type(fact)](state, fact)
    return state.events


def _place(state: State, fact: facts.Placed) -> None:
    by = fact.deposit.by
    marker = state.deposit(fact.region, fact.about, fact.deposit, fact.at)
    _forget_standings(state, fact.region, fact.about)
    if by.author == "agent":
        immune.watch(state, fact, marker)
        hearings.hear(state, fact, marker)
    else:
        state.events.append(
            Event(fact.at, "placed", str(by), fact.about, fact.region, fact.deposit.type, marker.trace.intensity)
        )


def _remove(state: State, fact: facts.Removed) -> None:
    if (marker := state.marker(fact.region, fact.type, fact.at)) is None:
        return
    if fact.by.author == "operator":
        state.replace(fact.region, fact.type, None)
    else:
        state.weaken(fact.region, fact.type, fact.by, 0, fact.at)
    _forget_standings(state, fact.region, fact.about)
    state.events.append(Event(fact.at, "removed", str(fact.by), None, fact.region, fact.type, marker.current(fact.at)))


def _sweep(state: State, fact: facts.Swept) -> None:
    for region in fact.regions:
        for kind, marker in state.markers.get(region, {}).items():
            if fact.at > marker.expires:
                state.replace(region, kind, None)
                state.archive(region, marker, fact.at)
    for region in hearings.lapsed(state, fact.at):
        hearings.clear(state, region, fact.at)
    for key in [key for key, tally in state.tallies.items() if fact.at >= tally.until]:
        state.tallies.put(key, None)


def _restore(state: State, fact: facts.Restored) -> None:
    for region in list(state.markers):
        state.markers.put(region, None)
    for region, markers in fact.snapshot.markers.items():
        restored = {marker.trace.type: shifted(marker, fact.at - fact.snapshot.at) for marker in markers}
        state.markers.put(region, restored or None)
    state.standings.clear()
    state.events.append(Event(fact.at, "restored", str(fact.by), value=sum(map(len, fact.snapshot.markers.values()))))


def _report(state: State, fact: facts.Loaded) -> None:
    report_load(state, fact.agent, fact.load, fact.at)
    state.standings.pop(fact.agent, None)


def _forget_standings(state: State, region: str, about: str | None) -> None:
    if about is not None:
        state.standings.pop(about, None)
    elif region.startswith("team/"):
        state.standings.clear()


_RULES: Final[dict[type[Fact], Callable[[State, Any], None]]] = {
    facts.Started: outcomes.start,
    facts.Finished: outcomes.finish,
    facts.Loaded: _report,
    facts.Placed: _place,
    facts.Removed: _remove,
    facts.Swept: _sweep,
    facts.Restored: _restore,
    facts.Violated: immune.violate,
    facts.Released: immune.release,
    facts.Stressed: health.signal,
    facts.Fired: receptors.fire,
}
