"""The facts that weights, trust and markers are folded from, and the events that folding them brings to light.

A fact carries all that its rule needs, so the ledger folds to the same state whatever the roster has become since.
"""

from typing import Literal

from msgspec import Struct

from rootway.contracts.choice import Ending
from rootway.environment.markers import Deposit, Marker, Placer

EventKind = Literal[
    "placed", "removed", "restored", "evaporated", "violation", "misleading", "sentinel", "stress", "reaction",
    "too_deep", "released", "accused", "rose", "quarantine_due",
]  # fmt: skip


class Report(Struct, frozen=True, array_like=True, gc=False):
    """How much work one process has in flight on an agent."""

    node: str
    in_flight: int
    capacity: int | None


class _Fact(Struct, frozen=True, array_like=True, tag_field="fact", gc=False):
    at: float


class Started(_Fact, frozen=True):
    agent: str
    capability: str
    load: Report
    first: bool
    """The turn's first attempt, and not a fall-through."""
    probe: bool


class Finished(_Fact, frozen=True):
    agent: str
    capability: str
    ending: Ending
    performance: float = 1.0
    seconds: float = 0.0
    mission: str | None = None
    decision: str | None = None
    load: Report | None = None
    alongside: int = 0
    """The tasks that the agent already had when it was given this one."""


class Loaded(_Fact, frozen=True):
    agent: str
    load: Report


class Placed(_Fact, frozen=True):
    region: str
    about: str | None
    deposit: Deposit


class Removed(_Fact, frozen=True):
    region: str
    type: str
    by: Placer
    """An operator removes the whole marker. Anyone else takes back only their own part."""
    about: str | None = None


class Swept(_Fact, frozen=True):
    regions: tuple[str, ...]


class MarkerSnapshot(Struct, frozen=True, forbid_unknown_fields=True):
    workspace: str
    at: float
    markers: dict[str, list[Marker]]


class Restored(_Fact, frozen=True):
    snapshot: MarkerSnapshot
    by: Placer


class Violated(_Fact, frozen=True):
    agent: str
    reason: Literal["flood", "false_praise", "reported"]
    by: Placer


class Released(_Fact, frozen=True):
    agent: str
    by: Placer


class Stressed(_Fact, frozen=True):
    region: str
    density: float


class Fired(_Fact, frozen=True):
    receptor: str
    region: str
    type: str
    depth: int
    cooldown: float
    agents: tuple[str, ...]
    """Who may do the reaction. For a while, whatever they place counts as a consequence of it."""
    too_deep: bool


Fact = Started | Finished | Loaded | Placed | Removed | Swept | Restored | Violated | Released | Stressed | Fired


class Event(Struct, frozen=True, gc=False):
    at: float
    kind: EventKind
    by: str
    agent: str | None = None
    region: str | None = None
    type: str | None = None
    value: float | None = None
    """A marker's intensity, an agent's violations, a rate, or a reaction's depth."""
    detail: str | None = None
