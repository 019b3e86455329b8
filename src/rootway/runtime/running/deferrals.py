"""Work that waits, across restarts, for a worker that can do it. It is governed afresh each time it is tried."""

import asyncio
import time
from typing import TYPE_CHECKING, Final

import msgspec
from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.execution import Result, Sequel
from rootway.contracts.ids import time_of
from rootway.contracts.terms import GENERAL
from rootway.contracts.units import HOUR
from rootway.runtime.approvals import Held
from rootway.runtime.driver import Routed
from rootway.runtime.running.claims import KEY_SECONDS, Claim
from rootway.runtime.running.execution import Execution
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.shelved import Shelved
from rootway.store import content, deferred
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

_CLAIM_SECONDS: Final = 30.0
_SHORTEST_WAIT: Final = 1.0
_LONGEST_WAIT: Final = 300.0


class _DroppedError(Exception):
    """The work ran out of time, or its request was forgotten or corrected."""


class Deferrals:
    def __init__(self, delivery: "Delivery") -> None:
        self._delivery, self._runtime = delivery, delivery.runtime
        self._store = delivery.runtime.store

    def add(self, routed: Routed, work: Shelved, result: Result) -> Result:
        now, decision = time.time(), routed.decision
        gives_up = now + routed.live.config.delivery.defer_hours * HOUR
        held = work.held(routed, "")
        try:
            with self._store.texts.transaction() as transaction:
                content.put(transaction, Item.of(decision, "deferred", msgspec.msgpack.encode(held), gives_up))
            with self._store.facts.transaction() as transaction:
                self._runtime.recorder.write_now(transaction, routed.record)
                deferred.add(transaction, decision.id, now + _wait(decision.id, result, now), gives_up)
        except StoreError as error:
            return replace(result, status="failed", text=f"{result.text} It could not be deferred: {error}.")
        return replace(result, text=f"{result.text} The work is deferred, and will be tried again by itself.")

    def result_of(self, decision: str) -> Result | None:
        kept = content.get(self._store.texts, decision).get("sequel")
        return None if kept is None else msgspec.msgpack.decode(kept, type=Result)

    def start_due(self) -> None:
        now = time.time()
        for decision, due, gives_up in deferred.due(self._store.facts, now):
            if deferred.move(self._store.facts, decision, due, now + _CLAIM_SECONDS):
                self._delivery.in_background(self._try(decision, now + _CLAIM_SECONDS, gives_up))

    async def _try(self, decision: str, claimed_until: float, gives_up: float) -> None:
        """Slow work falls due again while it runs. That second try waits on the key, and finds the same result."""
        delivery = self._delivery

        async def work(claim: Claim) -> Result:
            routed, shelved = await asyncio.to_thread(self._prepare, decision, gives_up)
            if routed.permit is None:
                return await delivery.without_permit(routed, shelved.ask)
            return await Execution(delivery, routed, routed.permit, shelved, Outlet(), may_defer=False).run(claim)

        key = delivery.receipts.hash("deferred", decision)
        try:
            result = await delivery.once.run(lambda: delivery.receipts.new_claim(key, "deferral"), work)
        except _DroppedError:
            await asyncio.to_thread(self._end, decision, None)
            return
        if result.status == "deferred":
            due = (now := time.time()) + _wait(decision, result, now)
            await asyncio.to_thread(deferred.move, self._store.facts, decision, claimed_until, due)
        else:
            await asyncio.to_thread(self._end, decision, replace(result, repeated=False))

    def _prepare(self, decision: str, gives_up: float) -> tuple[Routed, Shelved]:
        kept, record = content.get(self._store.texts, decision).get("deferred"), self._runtime.records.find(decision)
        self._runtime.notices.refresh()
        if kept is None or record is None or time.time() >= gives_up:
            raise _DroppedError
        mission = record.decision.mission or GENERAL
        if self._runtime.notices.corrected_to.get(decision, mission) != mission:
            raise _DroppedError
        held = msgspec.msgpack.decode(kept, type=Held)
        routed = self._runtime.resume(record, held.request)
        self._delivery.receipts.link(record.decision, routed.decision.id)
        return routed, Shelved.of(held)

    def _end(self, decision: str, result: Result | None) -> None:
        if result is not None and self.result_of(decision) is None:
            item = Item.of(result.decision, "sequel", msgspec.msgpack.encode(result), time.time() + KEY_SECONDS)
            content.put(self._store.texts, replace(item, decision=decision))
        if deferred.remove(self._store.facts, decision):
            sequel = Sequel(result.status, result.decision.id) if result else Sequel("failed", None)
            self._runtime.recorder.attach(decision, "deferred", sequel)
        content.drop(self._store.texts, decision, "deferred")


def _wait(decision: str, result: Result, now: float) -> float:
    """Longer, the longer that the work has waited already."""
    waited = now - (time_of(decision) or now)
    return min(_LONGEST_WAIT, max(_SHORTEST_WAIT, result.retry_after or 0.0, waited / 4))
