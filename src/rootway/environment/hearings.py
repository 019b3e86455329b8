"""Hearings: how long the word of other agents may keep an agent from its work.

The router cannot tell two honest witnesses from two that collude. So a seconded warning is believed at once, but only
until the accused has done a task well or the hearing has lapsed. Their word is then set aside for much longer.
"""

from typing import Final

from msgspec.structs import replace

from rootway.environment.facts import Event, Finished, Placed
from rootway.environment.markers import IMMUNE, Marker, Voice, accuses, believed
from rootway.environment.regions import agent_region, work_region
from rootway.environment.state import State, Tally

HEARING_SECONDS: Final = 120.0
CLEARED_SECONDS: Final = 3600.0


def hear(state: State, fact: Placed, marker: Marker) -> None:
    """An agent has just added its voice to this marker."""
    if fact.about is None or not accuses(marker.voices[-1], fact.about):
        return
    if state.tally(("cleared", fact.region), fact.at):
        _set_aside(state, fact.region, fact.about)
    elif fact.region not in state.hearings and any(by is None for _, by in believed(marker, fact.about)):
        state.hearings.put(fact.region, (fact.about, fact.at))
        sources = ", ".join(voice.by.name for voice in marker.voices if accuses(voice, fact.about))
        state.events.append(
            Event(fact.at, "accused", str(IMMUNE), fact.about, fact.region, marker.trace.type, detail=sources)
        )


def answer(state: State, success: Finished) -> None:
    """Only work that was given after the warning answers it."""
    for region in agent_region(success.agent), work_region(success.capability, success.agent):
        if (hearing := state.hearings.get(region)) and success.at - success.seconds >= hearing[1]:
            clear(state, region, success.at)


def lapsed(state: State, now: float) -> list[str]:
    return [region for region, (_, opened) in state.hearings.items() if now >= opened + HEARING_SECONDS]


def clear(state: State, region: str, now: float) -> None:
    accused, _ = state.hearings[region]
    state.hearings.put(region, None)
    state.tallies.put(("cleared", region), Tally(1, now + CLEARED_SECONDS))
    _set_aside(state, region, accused)


def _set_aside(state: State, region: str, accused: str) -> None:
    def judged(voice: Voice) -> Voice:
        return replace(voice, set_aside=True) if accuses(voice, accused) else voice

    for kind, marker in state.markers.get(region, {}).items():
        state.replace(region, kind, replace(marker, voices=tuple(map(judged, marker.voices))))
    state.standings.pop(accused, None)
