"""The colony's work off the path: exchanging facts, acting on what they bring to light, and sweeping."""

import logging
import threading
import time
from typing import TYPE_CHECKING, Final

import msgspec
from msgspec.structs import astuple

from rootway.agents import trust
from rootway.contracts.config import Config
from rootway.contracts.errors import RootwayError, StoreError
from rootway.contracts.turn import Principal, Turn
from rootway.contracts.units import DAY
from rootway.environment import Query, Roster
from rootway.environment.facts import Event, Finished, Released, Violated
from rootway.environment.markers import IMMUNE
from rootway.environment.receptors import reactions
from rootway.runtime.colony.ledger import Batch, SharedLedger
from rootway.runtime.colony.payloads import Payloads
from rootway.store import leases
from rootway.store.colony import ColonyStore
from rootway.store.notes import NoteStore
from rootway.store.statements import Row

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

EXCHANGE_SECONDS: Final = 0.2
SAMPLE_SECONDS: Final = 2
_SHORTEST_PAUSE: Final = 0.01
_PAUSE_AMONG_WORKERS: Final = 0.02
_FACTS_IN_MEMORY_SECONDS: Final = 60
_FACTS_WORTH_SAVING: Final = 500
_IMMUNE_LAYER: Final = Principal(str(IMMUNE), "operator")

log = logging.getLogger("rootway")


class Keeper:
    def __init__(self, runtime: "Runtime", config: Config) -> None:
        self.runtime = runtime
        self.config = config
        self.store = ColonyStore(runtime.store.facts, config.colony.workspace)
        self.ledger = SharedLedger(self.store, Roster.of(config))
        self.payloads = Payloads(NoteStore(runtime.store.texts))
        self.lock, self.environment = self.ledger.lock, self.ledger.environment
        self.exchanging = threading.RLock()
        self.started = False
        self._thread = threading.Thread(target=self._run, name="rootway-colony", daemon=True)
        self._wake = threading.Event()
        self._closing = False
        self._reacts = True
        self._events: list[Row] = []
        self._samples: dict[tuple[str, str, int], tuple[float, float]] = {}
        self._to_quarantine: set[str] = set()

    def start(self) -> None:
        """Load the state. Without a store, agents are ranked as if they were new until it is back."""
        with self.exchanging:
            if not self.started:
                try:
                    self.ledger.exchange()
                except StoreError as error:
                    log.warning("agents are ranked without their history for now: %s", error)
                self.started = True
                self._thread.start()

    def restricted(self) -> dict[str, str]:
        """The agents that governance has quarantined or suspended, as of now."""
        return self.runtime.notices.refresh().agents

    def hurry(self) -> None:
        self._wake.set()

    def sync(self, *, durable: bool = False) -> None:
        """Write this process's facts and read everyone else's."""
        if not self.started:
            self.start()
        with self.exchanging:
            if self.config.retention.text_days:
                self.payloads.write()
            # A batch left from a failure goes first, then the open one, then the reactions that those gave rise to.
            for _ in range(3):
                retried = self.ledger.has_closed_batch
                batch = self.ledger.exchange(durable=durable)
                if not ((batch and self._digest(batch)) or retried):
                    break
            self._quarantine()
            if self._events or self._samples:
                self.store.add_derived(self._events, [(*key, *sample) for key, sample in self._samples.items()])
                self._events, self._samples = [], {}

    def sweep(self) -> None:
        now = time.time()
        faded = self.environment.faded(now)
        with self.lock:
            self.environment.sweep(now, faded)

    def close(self) -> None:
        """Called once while delivery can still take reactions, and again for the work that has ended since."""
        with self.exchanging:
            self._closing = self.started = True
        if self._thread.is_alive():
            self._wake.set()
            self._thread.join()
        try:
            if self.ledger.has_unwritten or self._events or self._samples:
                self.sync()
            self.ledger.checkpoint(_FACTS_WORTH_SAVING)
        except StoreError as error:
            log.warning("the agents' last outcomes could not be recorded: %s", error)
        self._reacts = False

    def _run(self) -> None:
        swept, failing, pause, heard = time.time(), False, EXCHANGE_SECONDS, self.ledger.heard
        while not self._closing:
            # When an agent has failed here, it is likely failing elsewhere too, so the next few looks come sooner.
            pause = _SHORTEST_PAUSE if self._wake.wait(pause) else min(2 * pause, EXCHANGE_SECONDS)
            self._wake.clear()
            try:
                if abs(time.time() - swept) >= self.config.colony.sweep_seconds:
                    swept = time.time()
                    self.sweep()
                    self._prune(swept)
                with self.exchanging:
                    self.sync()
                    self.ledger.checkpoint()
                failing = False
                # Workers on one machine keep each other's load fresh for as long as they are busy.
                if heard != (heard := self.ledger.heard) and self.runtime.store.facts.backend.embedded:
                    pause = min(pause, _PAUSE_AMONG_WORKERS)
            except Exception as error:  # If this thread ended, nothing more would be recorded or shared.
                if not failing:
                    log.warning("the colony cannot reach its ledger, and will keep trying: %s", error)
                failing = True

    def _prune(self, now: float) -> None:
        days, job = self.config.retention.record_days, f"colony:{self.store.workspace}"
        if self.runtime.store.in_memory:
            self.ledger.prune(now - _FACTS_IN_MEMORY_SECONDS, now - DAY)
        elif not leases.claim(self.runtime.store.facts, job, now, self.config.colony.sweep_seconds):
            return
        elif days:
            self.ledger.prune(now - days * DAY, now - days * DAY)
        self.payloads.store.expire(now)

    def _digest(self, batch: Batch) -> bool:
        """Only the process that wrote a batch acts on its events, so each is acted on once. True if it made facts."""
        fired = False
        for position, event in enumerate(batch.events):
            if event.kind == "rose":
                fired |= self._reacts and self._fire(event)
            elif event.kind == "quarantine_due" and event.agent:
                self._to_quarantine.add(event.agent)
            else:
                self._events.append((batch.seq, position, *astuple(event)))
                self._announce(event)
        self._sample(batch)
        return fired

    def _fire(self, rise: Event) -> bool:
        with self.lock:
            facts = list(reactions(self.environment.state, self.environment.roster, rise))
            for fact in facts:
                self.environment.apply(fact)
        return bool(facts)

    def _announce(self, event: Event) -> None:
        if event.kind in ("stress", "violation", "misleading", "accused", "too_deep"):
            log.warning("colony signal: %s, %s", event.kind, event.agent or event.region)
        elif event.kind == "reaction":
            try:
                self._react(event)
            except RootwayError as error:
                log.warning("the receptor %s could not start its work: %s", event.detail, error)

    def _react(self, event: Event) -> None:
        receptor = self.config.colony.receptors.get(event.detail or "")
        if receptor is None or event.region is None or event.type is None:
            return
        with self.lock:
            views = self.environment.query(Query(region=event.region, nested=False, type=event.type), IMMUNE, event.at)
        local = self.config.missions[receptor.mission].data == "local_only"
        seen = {"type": event.type, "region": event.region}
        marker = self.payloads.opened(views[0], event.at, private_too=local) if views else seen
        text = f"{receptor.text}\n\n{msgspec.json.encode(marker).decode()}"
        self.runtime.services.spawn(Turn(text, None, Principal(event.by, "agent"), receptor.mission, typed=False))

    def _sample(self, batch: Batch) -> None:
        changed: dict[tuple[str, str], float] = {}
        for fact in batch.facts:
            if isinstance(fact, Finished):
                changed[fact.agent, fact.capability] = fact.at
            elif isinstance(fact, Violated | Released):
                skills = self.environment.roster.skills.get(fact.agent, ())
                changed |= {(fact.agent, capability): fact.at for capability in skills}
        with self.lock:
            state = self.environment.state
            for (agent, capability), at in changed.items():
                score = trust.score_at(state.trust.get(agent, trust.NEW), at)
                second = int(at // SAMPLE_SECONDS) * SAMPLE_SECONDS
                self._samples[agent, capability, second] = state.hebbian.weight(agent, capability), score

    def _quarantine(self) -> None:
        for agent in sorted(self._to_quarantine):
            if agent in self.config.agents and agent not in self.restricted():
                self.runtime.set_agent(agent, "quarantined", _IMMUNE_LAYER, "a third violation")
            self._to_quarantine.discard(agent)
