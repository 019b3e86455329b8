"""A copy of the live markers, and the checks that one must pass before it is restored."""

import math

from rootway.agents.checks import in_range
from rootway.contracts.errors import InputError
from rootway.contracts.markers import FOREVER, Placement
from rootway.environment.facts import MarkerSnapshot
from rootway.environment.markers import LONE_AGENT_CAP, MAX_VOICES, Marker
from rootway.environment.placement import converted, deposit_for
from rootway.environment.regions import Roster
from rootway.environment.state import State


def snapshot_of(state: State, workspace: str, now: float) -> MarkerSnapshot:
    live = {
        region: [m for m in markers.values() if now <= m.expires] for region, markers in state.markers.copy().items()
    }
    return MarkerSnapshot(workspace, now, {region: markers for region, markers in live.items() if markers})


def checked_snapshot(raw: object, roster: Roster) -> MarkerSnapshot:
    """From a `MarkerSnapshot` or its JSON. Regions that the roster no longer has are left out."""
    snapshot = converted(raw, MarkerSnapshot, "a snapshot of markers")
    _check_time(snapshot.at)
    kept = {region: markers for region, markers in snapshot.markers.items() if roster.find(region)}
    for markers in kept.values():
        for marker in markers:
            _check_marker(marker)
    return MarkerSnapshot(snapshot.workspace, snapshot.at, kept)


def _check_marker(marker: Marker) -> None:
    in_range("the number of a marker's sources", len(marker.voices), 1, MAX_VOICES)
    in_range("reinforcements", marker.reinforcements, 0, 2**62)
    for moment in marker.placed_at, marker.reinforced_at or 0:
        _check_time(moment)
    for trace in marker.trace, *(voice.trace for voice in marker.voices):
        _check_time(trace.at)
        in_range("intensity", trace.intensity)
        in_range("half_life", trace.half_life, 0.01, FOREVER)
        if trace.type != marker.trace.type:
            raise InputError("the parts of a marker in this snapshot differ in type")
    for voice in marker.voices:
        in_range("intensity", voice.trace.intensity, 0, LONE_AGENT_CAP if voice.by.author == "agent" else 1)
        permanent = voice.trace.half_life == FOREVER
        placement = Placement(
            type=voice.trace.type,
            half_life=None if permanent else voice.trace.half_life,
            permanent=permanent,
            payload=voice.payload or {},
            tags=voice.tags,
        )
        deposit_for(placement, voice.by)


def _check_time(moment: float) -> None:
    if not math.isfinite(moment) or abs(moment) > 1e12:
        raise InputError(f"a time in this snapshot is {moment}, which is not a number of seconds")
