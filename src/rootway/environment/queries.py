"""Reading markers, as far as the reader may."""

import heapq
from collections.abc import Collection, Iterator
from typing import Final

from msgspec import Struct

from rootway.agents.checks import in_range
from rootway.contracts.errors import NotPermittedError
from rootway.contracts.markers import FOREVER, WORKSPACE, MarkerView
from rootway.environment.markers import IMMUNE, Deposit, Marker, Placer, deposited, view_of
from rootway.environment.placement import check_pattern, matches
from rootway.environment.regions import Region, Roster, agent_region
from rootway.environment.state import State

MAX_RESULTS: Final = 10_000

_QUARANTINE: Final = Deposit(IMMUNE, "danger.quarantined", FOREVER, 1.0)


class Query(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    region: str = WORKSPACE
    nested: bool = True
    """Also look in the regions inside it."""
    type: str = "*"
    tag: str | None = None
    placed_by: str | None = None
    min_intensity: float = 0.0
    limit: int = 200


def search(
    state: State, roster: Roster, query: Query, reader: Placer, now: float, quarantined: Collection[str]
) -> list[MarkerView]:
    """The strongest first."""
    check_pattern(query.type)
    in_range("min_intensity", query.min_intensity)
    in_range("limit", query.limit, 1, MAX_RESULTS)
    top = roster.region(query.region)
    if not top.open_to(reader, placing=False):
        raise NotPermittedError(f"{reader} may not read the markers of {top.id}")
    barred = {agent_region(name): deposited(None, _QUARANTINE, now) for name in quarantined}
    regions = _inside(state, roster, top) if query.nested else [top]
    found = (
        (-level, region.id, marker.trace.type, marker, region)
        for region in regions
        if region.open_to(reader, placing=False)
        for marker in (*state.markers.get(region.id, {}).values(), barred.get(region.id))
        if marker and _wanted(marker, query, now) and (level := marker.current(now)) >= query.min_intensity
    )
    return [view_of(marker, region.id, region.about, now) for *_, marker, region in heapq.nsmallest(query.limit, found)]


def _inside(state: State, roster: Roster, top: Region) -> Iterator[Region]:
    regions = roster.within(top)
    yield from regions
    if missions := {region.id for region in regions if region.kind == "mission"}:
        for id in list(state.markers):
            if id.rpartition("/run/")[0] in missions and (run := roster.find(id)) and run.kind == "run":
                yield run


def _wanted(marker: Marker, query: Query, now: float) -> bool:
    return (
        now <= marker.expires
        and matches(query.type, marker.trace.type)
        and (query.tag is None or any(query.tag in voice.tags for voice in marker.voices))
        and (query.placed_by is None or any(str(voice.by) == query.placed_by for voice in marker.voices))
    )
