"""Gives each turn to the router that has the authority. Either choice crosses the one commit boundary."""

import hmac
import threading
import time
from functools import partial
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.errors import StoreError
from rootway.contracts.legacy import Legacy, Mandate
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.contracts.text import well_formed
from rootway.contracts.thread import NEW_THREAD, Snapshot
from rootway.contracts.turn import Turn
from rootway.migration.errors import FallbackLoopError, ShadowSideEffectError
from rootway.migration.handover import Handover
from rootway.migration.legacy import LegacyRouter, Reply, wait
from rootway.migration.observer import Observer, Sighting
from rootway.migration.plan import InForce, Stop, reached
from rootway.migration.shadow import PREDICTING, Scene, predict, workload_of
from rootway.runtime.checks import check_turn
from rootway.runtime.core import Runtime
from rootway.runtime.driver import LONG_TURN, Routed, route_turn
from rootway.runtime.live import LiveState
from rootway.runtime.waiting import INLINE, Waiter

_OUR_OWN_FAULTS: Final = (("scorer",), ("engine",))
"""Never `authority` or `durability`: no other router may act where governance could not be asked."""
_LAPS: Final = 4
"""While a loop is known, a turn that finds so many of its like waiting is taken to be going round it."""


class Switch:
    def __init__(self, handover: Handover, observer: Observer, secret: bytes) -> None:
        self._handover, self._observer = handover, observer
        self._mark = hmac.digest(secret, b"fallback loop", "sha256")[:16].hex()
        """Every router of the state knows it, and no user does."""
        self._legacies: dict[str, LegacyRouter] = {}
        self._newest: LegacyRouter | None = None
        self._lock = threading.Lock()

    def legacy_of(self, live: LiveState, section: Legacy) -> LegacyRouter:
        """One that a reload has replaced stays open, for the turns that still wait on it."""
        if (legacy := self._newest) is None or legacy.section is not section:
            with self._lock:
                if (key := repr(section)) not in self._legacies:
                    self._legacies[key] = LegacyRouter(section, live.loaded.path.parent)
                self._newest = legacy = self._legacies[key]
                legacy.section = section
        return legacy

    def close(self) -> None:
        for legacy in self._legacies.values():
            legacy.close()

    async def route(self, runtime: Runtime, turn: Turn, waiter: Waiter, executing: bool) -> Routed:
        live = runtime.live
        if live.config.legacy is None:
            return await route_turn(runtime, turn, waiter, executing)
        key, legacy = check_turn(turn), self.legacy_of(live, live.config.legacy)
        if legacy.is_calling or self._mark in turn.text:
            loop = Stop("fallback_loop", "the legacy router sent a turn back to the router that had asked it")
            await waiter.compute(self._handover.stop, loop)
            raise FallbackLoopError(loop.detail)
        if PREDICTING.get():
            effect = Stop("shadow_side_effect", "a replaced part sent the router a turn while it ran in shadow")
            await waiter.compute(self._handover.stop, effect)
            raise ShadowSideEffectError(effect.detail)
        try:
            snapshot, in_force = await waiter.store(self._open, runtime, key)
        except StoreError:
            snapshot, in_force = NEW_THREAD, self._handover.last_known  # Commit finds that out for itself.
        if turn.visit and turn.visit.snapshot:
            snapshot = turn.visit.snapshot  # Chats that begin alike share a row.
        if not turn.text.isascii():
            turn = replace(turn, text=well_formed(turn.text))
        if echoes := legacy.waiting_with(turn.text):
            if not (in_force.stop and in_force.stop.condition == "fallback_loop"):
                legacy.trace(turn.text, self._mark, live.config)
            elif echoes >= _LAPS:
                raise FallbackLoopError(in_force.stop.detail)
        attempt = _Attempt(runtime, live, turn, waiter, executing, legacy, self._handover)
        routed, reply, compares = await attempt.run(snapshot, in_force)
        if compares:
            record, notices = routed.record, runtime.notices
            scene = Scene.of(turn, record, routed.live, notices.history, notices.authority)
            if record.findings.epoch == notices.authority.epoch:
                self._observer.add(Sighting(scene, record, legacy, reply), runtime.shedding)
        return routed

    def _open(self, runtime: Runtime, key: str | None) -> tuple[Snapshot, InForce]:
        return runtime.open_thread(key), self._handover.as_noticed()


class _Attempt(Struct, gc=False):
    _runtime: Runtime
    _live: LiveState
    _turn: Turn
    _waiter: Waiter
    _executing: bool
    _legacy: LegacyRouter
    _handover: Handover

    async def run(self, snapshot: Snapshot, in_force: InForce) -> tuple[Routed, Reply | None, bool]:
        """The decision, the legacy router's reply if that decided, and whether the other router is to be asked."""
        turn, mandate = self._turn, in_force.mandate(None)
        if in_force.common and mandate.owner == "rootway":
            return await self._by_rootway(mandate, in_force)
        said, request = NO_DIRECTIVES, turn.text
        if turn.may_direct:
            waiter = self._waiter if len(turn.text) > LONG_TURN else INLINE
            said, request = await waiter.compute(self._live.reader.read, turn.text)
        if turn.mission or snapshot.orders.standing in self._live.config.missions or _is_for_us(said, snapshot):
            return await self._commit(replace(mandate, owner="rootway")), None, False
        if in_force.common in (None, "advisory"):
            mandate = await self._classed(snapshot, in_force)
        if mandate.owner == "rootway":
            return await self._by_rootway(mandate, in_force)
        # A command in front of the request, such as /deny, is still rootway's to carry out.
        routed, reply = await self._by_legacy(mandate, request if said.command else turn.text, bool(said.command))
        return routed, reply, reached(mandate.stage, "shadow") and not said.command

    async def _classed(self, snapshot: Snapshot, in_force: InForce) -> Mandate:
        runtime, turn, notices = self._runtime, self._turn, self._runtime.notices
        fingerprint = runtime.fingerprint(turn.text) if notices.history.corrections else b""
        share = traffic.share if (traffic := self._live.traffic_of(turn.principal.id)) else None
        scene = Scene(turn, time.time(), fingerprint, snapshot, self._live, notices.history, notices.authority, share)
        ours = await self._waiter.compute(partial(predict, scene, reasons=not runtime.shedding))
        mandate = in_force.mandate(workload_of(ours))
        if mandate.stage == "advisory" and (ours.mission or ours.disposition == "no_match"):
            return replace(mandate, advice=ours.mission or GENERAL)
        return mandate

    async def _by_rootway(self, mandate: Mandate, in_force: InForce) -> tuple[Routed, None, bool]:
        routed, modes = await self._commit(mandate), self._runtime.modes
        decision, said = routed.decision, routed.record.intake.directives
        if not in_force.may_ask_legacy or not is_plain_request(routed.record):
            return routed, None, False
        if decision.disposition != "router_failure":
            modes.succeed("legacy-router-fallback")
            return routed, None, mandate.stage == "limited"
        if decision.ruling.reasons not in _OUR_OWN_FAULTS or said.assignment or said.exclusions:
            return routed, None, False
        if routed.permit:
            risk = Stop("duplicate_dispatch_risk", f"decision {decision.id} failed, and yet had a permit", decision.id)
            await self._waiter.compute(self._handover.stop, risk)
            return routed, None, False
        # Without a permit, nothing has been dispatched. Whatever this attempt gives is final.
        modes.fail("legacy-router-fallback", f"the {decision.ruling.reasons[0]} failed on decision {decision.id}")
        again, _ = await self._by_legacy(replace(mandate, owner="legacy", replaces=decision.id), self._turn.text, False)
        return again, None, False

    async def _by_legacy(self, mandate: Mandate, text: str, typed: bool) -> tuple[Routed, Reply]:
        reply = await wait(self._legacy.start(text, self._live.config), self._waiter.blocks)
        return await self._commit(mandate, typed=typed, legacy=reply.evidence()), reply

    async def _commit(self, mandate: Mandate, **changes: object) -> Routed:
        turn = replace(self._turn, mandate=replace(mandate, typed=self._turn.typed), **changes)
        return await route_turn(self._runtime, turn, self._waiter, self._executing)


def _is_for_us(said: Directives, snapshot: Snapshot) -> bool:
    """A slash command, or the answer to what rootway asked. The legacy router knows nothing of either."""
    if said.command:
        return not (said.has_request and (said.command == "deny" or said.release))
    head = snapshot.head
    if snapshot.held and snapshot.held == head.latest and said.answer:
        return True
    return head.question is not None and (bool(said.answer) or said.choice is not None or not said.has_request)


def is_plain_request(record: Record) -> bool:
    """Whether the legacy router could stand in: the turn holds no order that it would not understand."""
    decision, intake = record.decision, record.intake
    said = intake.directives
    orders = said.command or said.correction or said.standing or said.release or said.thread_exclusions
    told = intake.requested or intake.snapshot.orders != NEW_THREAD.orders
    return not (decision.control or decision.follows or orders or told)
