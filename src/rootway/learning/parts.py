"""Where each replaceable part stands on the ladder, and what a router may therefore run."""

import dataclasses
import time
from collections.abc import Callable
from typing import Any, Final, get_args

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.config import Config
from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.turn import OPERATOR, Principal
from rootway.evaluation import Packet, ladder, suites
from rootway.evaluation.ladder import LEVELS, Component, Fate, Level
from rootway.evaluation.suites.harness import Slot
from rootway.learning.artifacts import PARTS
from rootway.learning.controller import Controller
from rootway.runtime.live import Parts

_AUTHORITY: Final[tuple[Level, ...]] = ("limited_authority", "production_authority")
_SLOTS: Final[dict[Slot, tuple[str, Callable[[Any], suites.SuiteReport]]]] = {
    "scorer": ("scorer", suites.check_scorer),
    "encoder": ("encoder", suites.check_encoder),
    "confidence_policy": ("policy", suites.check_policy),
    "provider_selector": ("selector", suites.check_selector),
}
"""For each slot, its field of `Parts` and its contract suite."""


class Entry(Struct, frozen=True):
    component: Component
    runs_as: str
    """The digest of what a router is given. It differs for a scorer, whose suite checks what builds it."""


Entries = dict[str, Entry]


class Ladder:
    """The parts of one state, by name. A new version of a part needs a new name, and starts at the bottom."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    def components(self) -> list[Component]:
        return [entry.component for entry in self._read()[1].values()]

    def enter(
        self, slot: Slot, name: str, part: Any, config: Config, *, origin: str = "", by: Principal = OPERATOR
    ) -> Component:
        """From now on, this slot of this state takes only parts that have earned authority."""
        if slot not in _SLOTS:
            raise InputError(f"{slot!r} is not one of the slots: {', '.join(_SLOTS)}")
        version, entries = self._read()
        component = Component(slot=slot, name=name, digest=suites.part_digest(part), origin=origin)
        if taken := [other for other, e in entries.items() if other == name or e.component.digest == component.digest]:
            raise InputError(f"this name or this version is on the ladder already, as {taken[0]}")
        entry = Entry(component, suites.part_digest(part(config) if slot == "scorer" else part))
        self._controller.restrict(PARTS, entries | {name: entry}, against=version, by=by, reason=f"{name} is entered")
        return component

    def promote(
        self, name: str, part: Any, packet: Packet | None = None, *, reason: str, by: Principal = OPERATOR
    ) -> Component:
        """One level up. The contract suite is run here, on `part`."""
        version, entries = self._read()
        before = _named(entries, name).component
        after = ladder.promote(before, _SLOTS[before.slot][1](part), packet, by=by, reason=reason, now=time.time())
        if packet is None or after.level not in _AUTHORITY:
            self._controller.restrict(PARTS, _with(entries, after), against=version, by=by, reason=reason)
        else:
            proposal = self._controller.propose(PARTS, _with(entries, after), packet, against=version, by=by)
            self._controller.activate(proposal.id, by=by, reason=reason)
        return after

    def demote(self, name: str, level: Level, *, reason: str, by: Principal = OPERATOR) -> Component:
        version, entries = self._read()
        after = ladder.demote(_named(entries, name).component, level, by=by, reason=reason, now=time.time())
        self._controller.restrict(PARTS, _with(entries, after), against=version, by=by, reason=reason)
        return after

    def record_fate(self, name: str, fate: Fate, defect: str | None = None, *, by: Principal = OPERATOR) -> Component:
        """What became of a part, and the class of defect found. No gate reads it."""
        if fate not in get_args(Fate):
            raise InputError(f"{fate!r} is not one of {', '.join(get_args(Fate))}")
        version, entries = self._read()
        after = replace(_named(entries, name).component, fate=fate, defect=defect)
        self._controller.restrict(PARTS, _with(entries, after), against=version, by=by, reason=f"{name} was {fate}")
        return after

    def withdraw_since(self, version: int, *, reason: str, by: Principal = OPERATOR) -> bool:
        """Demote each part that has gained authority since this version of the ladder. Says whether there was any."""
        current, entries = self._read()
        address = self._controller.history(PARTS)[version - 1].value if version else None
        then = self._controller.read(address, Entries) if address else {}
        after = entries
        for name, entry in entries.items():
            had = max("shadow", then[name].component.level if name in then else "shadow", key=LEVELS.index)
            if LEVELS.index(entry.component.level) > LEVELS.index(had):
                after = _with(after, ladder.demote(entry.component, had, by=by, reason=reason, now=time.time()))
        if after is not entries:
            self._controller.restrict(PARTS, after, against=current, by=by, reason=reason)
        return after is not entries

    def permitted(self, parts: Parts, level: Level) -> Parts:
        """`parts`, with the built-in one in each slot of the ladder where the given one has not reached `level`."""
        entries, enough = self._read()[1].values(), LEVELS[LEVELS.index(level) :]
        earned = {(e.component.slot, e.runs_as) for e in entries if e.component.level in enough}
        fields = {entry.component.slot: _SLOTS[entry.component.slot][0] for entry in entries}
        barred = (
            field
            for slot, field in fields.items()
            if (part := getattr(parts, field)) and (slot, suites.part_digest(part)) not in earned
        )
        return dataclasses.replace(parts, **dict.fromkeys(barred))

    def _read(self) -> tuple[int, Entries]:
        current = self._controller.current(PARTS)
        if current is None:
            return 0, {}
        return current.version, self._controller.read(current.value, Entries) if current.value else {}


def _named(entries: Entries, name: str) -> Entry:
    if name not in entries:
        raise NotFoundError(f"no part is named {name!r}; `rootway parts` lists them")
    return entries[name]


def _with(entries: Entries, component: Component) -> Entries:
    return entries | {component.name: replace(entries[component.name], component=component)}
