"""Everything that is folded from the facts, and the few ways in which a marker in it changes."""

from typing import Any, Final

from msgspec import Struct

from rootway.agents.hebbian import HebbianWeightManager, Synapse
from rootway.agents.probing import Form, Turns
from rootway.agents.table import Table
from rootway.contracts.choice import Standing, Trust
from rootway.environment.facts import Event
from rootway.environment.markers import Deposit, Marker, Placer, deposited, weakened

RULES_VERSION: Final = 2
"""A checkpoint made under other rules is set aside, and the facts are folded again."""


class Load(Struct, frozen=True, array_like=True, gc=False):
    nodes: dict[str, tuple[int, float]] = {}
    """Tasks in flight from each process, and when it said so."""
    learned_capacity: int | None = None
    learned_at: float = 0.0


class Claim(Struct, frozen=True, array_like=True, gc=False):
    """An agent's strong word about an agent, which the next outcomes will bear out or not."""

    by: str
    region: str
    type: str
    contradicted: int = 0


class Tally(Struct, frozen=True, array_like=True, gc=False):
    """A count that lapses."""

    count: int
    until: float


class Checkpoint(Struct, frozen=True):
    markers: dict[str, dict[str, Marker]] = {}
    synapses: dict[tuple[str, str], Synapse] = {}
    forms: dict[tuple[str, str], Form] = {}
    trust: dict[str, Trust] = {}
    turns: dict[str, Turns] = {}
    error_rates: dict[str, float] = {}
    loads: dict[str, Load] = {}
    claims: dict[str, tuple[Claim, ...]] = {}
    tallies: dict[tuple[str, str], Tally] = {}
    hearings: dict[str, tuple[str, float]] = {}
    """By region: the agent that stands accused, and since when."""


class State:
    def __init__(self, saved: Checkpoint | None = None) -> None:
        saved = saved or Checkpoint()
        self.hebbian = HebbianWeightManager()
        self.synapses = self.hebbian.synapses
        self.synapses.update(saved.synapses)
        self.markers = Table(saved.markers)
        self.forms = Table(saved.forms)
        self.trust = Table(saved.trust)
        self.turns = Table(saved.turns)
        self.error_rates = Table(saved.error_rates)
        self.loads = Table(saved.loads)
        self.claims = Table(saved.claims)
        self.tallies = Table(saved.tallies)
        self.hearings = Table(saved.hearings)
        self.standings: dict[str, dict[str, Standing]] = {}
        """A cache by agent and capability. A rule that changes an agent's standing drops the agent from it."""
        self.events: list[Event] = []

    def tables(self) -> list[Table[Any, Any]]:
        return [getattr(self, name) for name in Checkpoint.__struct_fields__]

    def checkpoint(self) -> Checkpoint:
        tables: list[Any] = [dict(table) for table in self.tables()]
        return Checkpoint(*tables)

    def marker(self, region: str, kind: str, now: float) -> Marker | None:
        markers = self.markers.get(region)
        marker = markers.get(kind) if markers else None
        return marker if marker and now <= marker.expires else None

    def deposit(self, region: str, about: str | None, deposit: Deposit, now: float) -> Marker:
        markers = self.markers.get(region, {})
        old = markers.get(deposit.type)
        if old and now > old.expires:
            self.archive(region, old, now)
            old = None
        marker = deposited(old, deposit, now)
        self.markers.put(region, {**markers, deposit.type: marker})
        cause = deposit.by.name if deposit.by.author == "agent" else about
        self.events.append(Event(now, "rose", deposit.by.author, cause, region, deposit.type, marker.trace.intensity))
        return marker

    def weaken(self, region: str, kind: str, by: Placer, share: float, now: float) -> None:
        if (marker := self.marker(region, kind, now)) and (voice := marker.voice_of(by)):
            self.replace(region, kind, left := weakened(marker, voice, share, now))
            if left is None and share:
                self.archive(region, marker, now)

    def replace(self, region: str, kind: str, marker: Marker | None) -> None:
        markers = {other: kept for other, kept in self.markers.get(region, {}).items() if other != kind}
        if marker:
            markers[kind] = marker
        self.markers.put(region, markers or None)

    def archive(self, region: str, marker: Marker, now: float) -> None:
        trace, sources = marker.trace, ", ".join(str(voice.by) for voice in marker.voices)
        at = min(now, marker.expires)
        self.events.append(
            Event(at, "evaporated", str(marker.placed_by), None, region, trace.type, trace.intensity, sources)
        )

    def tally(self, key: tuple[str, str], now: float) -> int:
        tally = self.tallies.get(key)
        return tally.count if tally and now < tally.until else 0

    def first_in(self, seconds: float, key: tuple[str, str], now: float) -> bool:
        """True once in each span of `seconds`, however many processes ask."""
        if self.tally(key, now):
            return False
        self.tallies.put(key, Tally(1, now + seconds))
        return True
