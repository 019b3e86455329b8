"""The live snapshots of provider health and spend, exchanged with the store off the path."""

import threading
import time
from contextlib import suppress

import msgspec

from rootway.contracts.errors import StoreError
from rootway.contracts.providers import Attempt, Entry, Health, ProviderStanding, Spent
from rootway.providers import health
from rootway.runtime.modes import Modes
from rootway.store import fleet
from rootway.store.database import Database

Standings = dict[tuple[str, str], ProviderStanding]


class Fleet:
    def __init__(self, db: Database, modes: Modes) -> None:
        self.health = Health()
        self.spent = Spent()
        self.loaded = False
        self._db = db
        self._modes = modes
        self._shared: Standings = {}
        self._unshared_spend: dict[str, float] = {}
        self._lock = threading.Lock()
        self._exchanging = threading.RLock()

    def begin(self, entry: Entry) -> None:
        with self._lock:
            self.health = health.begin(self.health, entry, time.time())

    def record(self, attempt: Attempt) -> None:
        with self._lock:
            before, self.health = self.health, health.fold(self.health, attempt)
        if self.health is not before:
            self._show_mode()
        if attempt.cost:
            self.spend(attempt.provider, attempt.cost)

    def spend(self, provider: str, cost: float) -> None:
        with self._lock:
            added = {provider: cost}
            self._unshared_spend = _sum(self._unshared_spend, added)
            self.spent = Spent(_sum(self.spent.day, added), _sum(self.spent.month, added))

    def load(self) -> None:
        """Before the first call to a model. Turns that arrive together all wait, or they would miss what was spent."""
        with self._exchanging:
            if not self.loaded:
                with suppress(StoreError):
                    self._exchange()
                self.loaded = True

    def share(self) -> None:
        if self.loaded:
            self._exchange()

    def _exchange(self) -> None:
        """Write what changed here and take up what changed elsewhere. For each standing, the last writer wins."""
        with self._exchanging:
            mine, spend = _flat(self.health), dict(self._unshared_spend)
            changed = sorted(key for key in {*mine, *self._shared} if mine.get(key) != self._shared.get(key))
            day = time.strftime("%Y-%m-%d", time.gmtime())
            if changed or spend:
                with self._db.transaction(durable=False) as transaction:
                    for key in changed:
                        fleet.put_standing(transaction, *key, msgspec.json.encode(mine[key]) if key in mine else None)
                    for provider, amount in sorted(spend.items()):
                        fleet.add_spend(transaction, day, provider, amount)
                        fleet.add_spend(transaction, day[:7], provider, amount)
                with self._lock:
                    self._unshared_spend = _sum(self._unshared_spend, {name: -cost for name, cost in spend.items()})
            self._take_up(mine, fleet.spend(self._db, day), fleet.spend(self._db, day[:7]))

    def _take_up(self, written: Standings, day: dict[str, float], month: dict[str, float]) -> None:
        self._shared = {
            key: msgspec.json.decode(body, type=ProviderStanding) for key, body in fleet.standings(self._db).items()
        }
        with self._lock:
            now = _flat(self.health)
            keys = {*now, *self._shared}
            chosen = {key: (self._shared if now.get(key) == written.get(key) else now).get(key) for key in keys}
            merged = {key: standing for key, standing in chosen.items() if standing is not None}
            if merged != now:
                self.health = Health(self.health.version + 1, _of(merged, "provider"), _of(merged, "model"))
            self.spent = Spent(_sum(day, self._unshared_spend), _sum(month, self._unshared_spend))
        if merged != now:
            self._show_mode()

    def _show_mode(self) -> None:
        down = sorted(name for (_, name), standing in _flat(self.health).items() if standing.down_since is not None)
        if down:
            self._modes.fail("provider-degraded", f"cooling down or recovering: {', '.join(down)}")
        else:
            self._modes.clear("provider-degraded")


def _flat(snapshot: Health) -> Standings:
    scopes = (("provider", snapshot.providers), ("model", snapshot.models))
    return {(scope, name): standing for scope, standings in scopes for name, standing in standings.items()}


def _of(standings: Standings, scope: str) -> dict[str, ProviderStanding]:
    return {name: standing for (kind, name), standing in standings.items() if kind == scope}


def _sum(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    totals = {name: first.get(name, 0.0) + second.get(name, 0.0) for name in {*first, *second}}
    return {name: total for name, total in totals.items() if total > 1e-12}
