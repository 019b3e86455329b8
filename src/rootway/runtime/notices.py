"""Keeps this process's authority and history level with the store's log of changes."""

import threading
import time
from collections.abc import Callable, Iterable
from typing import Final

import msgspec
from msgspec import Struct

from rootway.contracts.authority import Authority, Change
from rootway.contracts.ids import time_of
from rootway.contracts.record import Correction
from rootway.memory.history import History
from rootway.store import changes, ledger
from rootway.store.changes import Entry
from rootway.store.database import Database, Runner

_ROUTES_COUNTED: Final = 10_000


class Quarantine(Struct, frozen=True):
    """A range of history that nothing may be derived from. A later one for the same range can lift it."""

    since: float
    until: float
    by: str
    reason: str = ""
    lifted: bool = False


def apply_change(authority: Authority, entry: Entry) -> Authority:
    change = msgspec.json.decode(entry.body, type=Change)
    missions, agents = dict(authority.missions), dict(authority.agents)
    restrictions = missions if change.subject == "mission" else agents
    restrictions[change.name] = change.value
    if change.value in ("open", "active"):
        del restrictions[change.name]
    return Authority(entry.epoch, missions, agents)


class Notices:
    def __init__(self, db: Database) -> None:
        self.epoch = 0
        self.authority = Authority()
        self.history = History()
        self.corrected_to: dict[str, str] = {}
        """By decision. No quarantine applies to it, since it keeps corrected turns from the wrong workers."""
        self.quarantines: dict[tuple[float, float], Quarantine] = {}
        self._db = db
        self._holds_until = 0.0
        self._corrections: list[Correction] = []
        self._watchers: dict[str, Callable[[Entry], None]] = {}
        self._others: dict[str, list[Entry]] = {}
        """By kind, the entries that only a watcher understands."""
        self._lock = threading.Lock()

    def watch(self, kind: str, notice: Callable[[Entry], None]) -> None:
        """`notice` gets each entry of this kind, from the first on. It runs on a turn's path, so it only takes note."""
        with self._lock:
            self._watchers[kind] = notice
            for entry in self._others.get(kind, ()):
                notice(entry)

    def refresh(self, db: Runner | None = None) -> Authority:
        """The authority that holds now."""
        asked_at = time.monotonic()
        self.take_reading(changes.current_epoch(db or self._db), asked_at, db)
        return self.authority

    @property
    def is_current(self) -> bool:
        """No change can have been acknowledged, on any node, that is not known here."""
        beacon = self._db.beacon
        return time.monotonic() < self._holds_until if beacon is None else beacon[0] == self.epoch

    def stay_current(self) -> None:
        if time.monotonic() > self._holds_until - self._db.reading_holds / 2:
            self.refresh()

    def take_reading(self, epoch: int, asked_at: float, db: Runner | None = None) -> None:
        if epoch != self.epoch:
            self.catch_up(db)
        self._holds_until = asked_at + self._db.reading_holds

    def catch_up(self, db: Runner | None = None) -> None:
        entries = changes.since(db or self._db, self.epoch)
        with self._lock:
            entries = [entry for entry in entries if entry.epoch > self.epoch]
            known = len(self._corrections)
            for entry in entries:
                self._apply(entry)
            if any(entry.kind == "quarantine" for entry in entries):
                self.history = History(self.corrections())
            elif added := self._corrections[known:]:
                self.history = self.history.extended(filter(self._counts, added))
            # Last, so that whoever sees the new epoch also sees all that came with it.
            self.epoch = entries[-1].epoch if entries else self.epoch

    def rebuild(self) -> History:
        """Count the ledger's recent routes afresh, without what is quarantined."""
        routed = ledger.recently_routed(self._db, _ROUTES_COUNTED, list(self.quarantines))
        with self._lock:
            self.history = self.history.extended(routed=routed)
        return self.history

    def corrections(self) -> Iterable[Correction]:
        """Every correction outside the quarantined ranges, oldest first."""
        return list(filter(self._counts, self._corrections)) if self.quarantines else tuple(self._corrections)

    def is_quarantined(self, at: float) -> bool:
        return any(since <= at < until for since, until in self.quarantines)

    def publish(self, kind: str, subject: str, body: object) -> None:
        """Durably append a change, which every router on this store applies before its next turn."""
        with self._db.transaction() as transaction:
            changes.append(transaction, kind, subject, time.time(), body)
        self.catch_up()

    def _counts(self, correction: Correction) -> bool:
        return not self.quarantines or not (
            self.is_quarantined(correction.at) or self.is_quarantined(time_of(correction.origin) or 0)
        )

    def _apply(self, entry: Entry) -> None:
        if entry.kind == "authority":
            self.authority = apply_change(self.authority, entry)
        elif entry.kind == "correction":
            correction = msgspec.json.decode(entry.body, type=Correction)
            self._corrections.append(correction)
            self.corrected_to |= dict.fromkeys((correction.origin, correction.decision), correction.mission)
        elif entry.kind == "quarantine":
            quarantine = msgspec.json.decode(entry.body, type=Quarantine)
            ranges = self.quarantines | {(quarantine.since, quarantine.until): quarantine}
            self.quarantines = {span: held for span, held in ranges.items() if not held.lifted}
        else:
            self._others.setdefault(entry.kind, []).append(entry)
            if notice := self._watchers.get(entry.kind):
                notice(entry)
