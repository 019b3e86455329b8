"""What one live router holds: its state, its store and its background work."""

import hashlib
import os
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Final, Protocol, get_args

from rootway.config import LoadedConfig
from rootway.config.problems import quoted, suggest
from rootway.contracts.authority import AgentStanding, Change
from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError, RootwayError
from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Intake, Record, Resumption
from rootway.contracts.terms import GENERAL, Access
from rootway.contracts.thread import NEW_THREAD, Head, Snapshot
from rootway.contracts.turn import Principal, Turn
from rootway.engine.requests import AskModel
from rootway.engine.state import EffectiveState
from rootway.memory.thread import thread_key
from rootway.routing.continuity import asks_something
from rootway.runtime.approvals import Approvals
from rootway.runtime.checks import check_id, check_principal, check_seconds, check_text
from rootway.runtime.colony import Colony
from rootway.runtime.corrections import Corrections
from rootway.runtime.driver import Routed, route_turn
from rootway.runtime.heads import Heads
from rootway.runtime.live import Artifacts, LiveState, Parts
from rootway.runtime.modes import Modes
from rootway.runtime.notices import Notices, Quarantine
from rootway.runtime.recorder import Recorder
from rootway.runtime.records import Records
from rootway.runtime.resuming import resume, was_directed
from rootway.runtime.retention import Pruner
from rootway.runtime.texts import Texts
from rootway.runtime.upkeep import Upkeep
from rootway.runtime.waiting import INLINE, OnLoop, Waiter, finish
from rootway.store import approvals
from rootway.store.store import Store

_RUNTIMES: Final[weakref.WeakSet["Runtime"]] = weakref.WeakSet()


class Services(Protocol):
    """What routing needs of delivery."""

    def ask_model(
        self, request: AskModel, text: str, intake: Intake, live: LiveState, waiter: Waiter
    ) -> Awaitable[Evidence | None]:
        """When `waiter.blocks`, this must block and never suspend."""

    def had_effect(self, decision: str) -> bool: ...

    def spawn(self, turn: Turn) -> None:
        """Start governed work in the background, from any thread."""


class Runtime:
    services: Services

    def __init__(
        self,
        loaded: LoadedConfig,
        state: str | os.PathLike[str],
        parts: Parts,
        artifacts: Artifacts,
        *,
        lazy: bool = False,
        quiet: bool = False,
    ) -> None:
        """A `lazy` runtime loads its models when it first needs them. A `quiet` one logs no change of mode."""
        self._on_late_build = self._adopt if lazy else None
        live = LiveState(loaded, parts, artifacts, self._on_late_build)
        self.store = store = Store(state)
        self.modes = Modes(quiet)
        self.recorder = Recorder(store, self.modes)
        self.heads = Heads(store.facts, self.modes)
        self.notices = Notices(store.facts)
        self.records, self.texts = Records(self), Texts(self)
        self.corrections, self.approvals = Corrections(self), Approvals(self)
        self.colony = Colony(self, live.config)
        self.texts.on_forget.append(self.colony.forget)
        self.on_loop = OnLoop(store.facts)
        self.route_turn: Callable[[Runtime, Turn, Waiter, bool], Coroutine[Any, Any, Routed]] = route_turn
        """A migration puts its switch here."""
        self.state_for: Callable[[LiveState, Turn, Head], LiveState] | None = None
        """Set while a part has limited authority: it gives some turns a state with that part in it."""
        self.on_trial: LiveState | None = None
        """That state."""
        self.on_close: list[Callable[[], None]] = []
        self.shedding = False
        """Set under pressure: turns settle without the encoder or a model."""
        self._keyed_hash = hashlib.blake2b(key=store.fingerprint_key, digest_size=12)
        self._swapping = threading.Lock()
        self._swap(live)
        self.notices.catch_up()
        self.notices.rebuild()
        self.upkeep = Upkeep()
        pruner = Pruner(store)
        self.upkeep.every(0, self.recorder.flush)
        self.upkeep.every(0, lambda: pruner.step(self.live.config.retention))
        self.upkeep.every(0, self.heads.catch_up)
        # The beacon says nothing more once its file has been replaced.
        self.upkeep.every(0.5, self.notices.refresh, first_after=0.5)
        self.upkeep.every(0.5, store.checkpoint, first_after=0.5)
        self.upkeep.every(300, self.notices.rebuild, first_after=300)
        _RUNTIMES.add(self)

    def load(self) -> None:
        """Stop being lazy: build this state now, and each later one before it is swapped in."""
        with self._swapping:
            self._on_late_build = None
            self.live.reader.prepare()
            _ = self.live.effective  # It is built when it is first read.

    def route(self, turn: Turn, executing: bool = False) -> Routed:
        return finish(self.route_turn(self, turn, INLINE, executing))

    def decide(self, turn: Turn, executing: bool = False) -> Coroutine[Any, Any, Routed]:
        return self.route_turn(self, turn, self.on_loop, executing)

    def resume(self, earlier: Record, request: str) -> Routed:
        """Govern deferred work afresh, as a new decision. It keeps an approval that it had. Waits for the store."""
        before, approved = earlier.decision, bool(earlier.intake.resumption and earlier.intake.resumption.approved)
        resumption = Resumption(before.id, before.mission or GENERAL, was_directed(earlier), approved)
        routed = resume(self, resumption, before.principal, before.thread, before.data, request, self.notices.refresh())
        self.recorder.add(routed.record)
        self.texts.add(routed.decision, "request", request)
        return routed

    def observe(self, decision: Decision, reply: str) -> None:
        """Keep the reply to a decision. May wait for the store, and is safe to start twice."""
        check_text(reply, "a reply")
        if decision.thread is not None and asks_something(reply):
            self.heads.mark_asked(thread_key(decision.principal, decision.thread), decision.id)
        self.texts.add(decision, "reply", reply)

    def open_thread(self, key: str | None) -> Snapshot:
        """The thread's snapshot, with authority and history brought up to date in the same round trip."""
        if key is None:
            self.notices.refresh()
            return NEW_THREAD
        asked_at = time.monotonic()
        epoch, snapshot = self.heads.read(key)
        self.notices.take_reading(epoch, asked_at)
        return snapshot

    def had_effect(self, decision: str) -> bool:
        approval = approvals.get(self.store.facts, decision, time.time())
        ran_as = [approval.redeemed_as] if approval and approval.redeemed_as else []
        earlier = record.decision.follows if (record := self.records.find(decision)) else None
        return any(map(self.services.had_effect, (decision, *ran_as))) or bool(earlier and self.had_effect(earlier))

    def fingerprint(self, text: str) -> bytes:
        """Keyed, and blind to case, spacing and the closing punctuation."""
        digest = self._keyed_hash.copy()
        digest.update(" ".join(text.casefold().split()).rstrip(" .!?").encode("utf-8", "replace"))
        return digest.digest()

    def mission_named(self, name: object, live: LiveState | None = None) -> str:
        live = live or self.live
        check_id(name, "a mission's name")
        name = str(name)
        if mission := name if name in live.config.missions else live.reader.resolve(name):
            return mission
        raise NotFoundError(f"no mission is named {quoted(name)}; {suggest(name, live.config.missions)}")

    def gate(self, mission: str, access: Access, by: Principal, reason: str = "") -> None:
        """Tighten a mission's access on every router of this store, from its next turn on. `open` lifts the gate."""
        self._change(Change("mission", self.mission_named(mission), access, by.id, time.time(), reason), by)

    def set_agent(self, agent: str, standing: AgentStanding, by: Principal, reason: str = "") -> None:
        if agent not in self.live.config.agents:
            raise NotFoundError(f"no agent is named {agent!r}")
        self._change(Change("agent", agent, standing, by.id, time.time(), reason), by)

    def quarantine(self, span: Quarantine) -> None:
        check_text(span.reason, "a reason")
        check_seconds(span.since, "since")
        check_seconds(span.until, "until")
        if span.since >= span.until:
            raise InputError("a quarantine must start before it ends")
        self.notices.publish("quarantine", "", span)
        self.recorder.flush()
        self.notices.rebuild()

    def replace_state(
        self, loaded: LoadedConfig | None = None, artifacts: Artifacts | None = None, parts: Parts | None = None
    ) -> LiveState:
        """Build a new state aside and swap it in whole. If it cannot be built, the old one stays."""
        with self._swapping:
            before = self.live
            sources = (loaded or before.loaded, parts or before.parts, artifacts or before.artifacts)
            self._swap(LiveState(*sources, self._on_late_build))
            return self.live

    def close(self) -> None:
        _RUNTIMES.discard(self)
        for close in self.on_close:
            close()
        self.colony.close()
        self.upkeep.stop()
        self.recorder.flush()
        with suppress(RootwayError):
            self.heads.catch_up()
        self.store.close()

    def _change(self, change: Change, by: Principal) -> None:
        check_principal(by)
        check_text(change.reason, "a reason")
        if not by.oversees:
            raise NotPermittedError("only an operator changes what missions and agents may do")
        allowed = get_args(Access if change.subject == "mission" else AgentStanding)
        if change.value not in allowed:
            raise InputError(f"{change.value!r} is not one of {', '.join(allowed)}")
        self.notices.publish("authority", change.name, change)

    def _swap(self, live: LiveState) -> None:
        self.colony.configure(live.config)
        if self._on_late_build is None:
            self._adopt(live.effective, live.encoder_problem)
        self.live = live

    def _adopt(self, effective: EffectiveState, encoder_problem: str | None) -> None:
        self.recorder.add_state(effective)
        if encoder_problem:
            self.modes.fail("no-routing-reasoning", encoder_problem, "loading")
        else:
            self.modes.clear("no-routing-reasoning", "loading")


def _restart_in_child() -> None:
    for runtime in _RUNTIMES:
        for database in runtime.store.databases:
            database.forget_connections()
        runtime.recorder.writing = threading.Lock()
        runtime.colony.after_fork()
        runtime.upkeep.start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_restart_in_child)
