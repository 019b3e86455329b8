"""Work that waits, across restarts, for a worker that can do it. It is governed afresh each time it is tried."""

import asyncio
import time
from typing import TYPE_CHECKING, Final

import msgspec
from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.execution import Ask, Result, Sequel
from rootway.contracts.ids import time_of
from rootway.runtime.approvals import Held
from rootway.runtime.driver import Routed
from rootway.runtime.running.execution import Execution, Shelved
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.receipts import KEY_SECONDS, Claim
from rootway.store import content, deferred
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

_CLAIM_SECONDS: Final = 30.0
_SHORTEST_WAIT: Final = 1.0
_LONGEST_WAIT: Final = 300.0


class Deferrals:
    def __init__(self, delivery: "Delivery") -> None:
        self._delivery, self._runtime = delivery, delivery.runtime
        self._store = delivery.runtime.store

    def add(self, routed: Routed, ask: Ask, result: Result) -> Result:
        now, decision = time.time(), routed.decision
        gives_up = now + routed.live.config.delivery.defer_hours * 3600
        held = Held(routed.request or "", "", msgspec.msgpack.encode(Shelved(ask)))
        try:
            with self._store.texts.transaction() as transaction:
                content.put(transaction, Item.of(decision, "deferred", msgspec.msgpack.encode(held), gives_up))
            with self._store.facts.transaction() as transaction:
                self._runtime.recorder.write_now(transaction, routed.record)
                deferred.add(transaction, decision.id, now + (result.retry_after or _SHORTEST_WAIT), gives_up)
        except StoreError as error:
            return replace(result, status="failed", text=f"{result.text} It could not be deferred: {error}.")
        return replace(result, text=f"{result.text} The work is deferred, and will run when that changes.")

    def result_of(self, decision: str) -> Result | None:
        kept = content.get(self._store.texts, decision).get("sequel")
        return None if kept is None else msgspec.msgpack.decode(kept, type=Result)

    def start_due(self) -> None:
        now = time.time()
        for decision, due, gives_up in deferred.due(self._store.facts, now):
            if deferred.move(self._store.facts, decision, due, now + _CLAIM_SECONDS):
                self._delivery.in_background(self._try(decision, now + _CLAIM_SECONDS, gives_up))

    async def _try(self, decision: str, claimed_until: float, gives_up: float) -> None:
        key = self._delivery.receipts.hash("deferred", decision)

        async def work(claim: Claim) -> Result:
            result = await self._run(routed, held, claim)
            # Still deferred means that nothing was done, and the key is free for the next try.
            return (
                replace(result, status="failed", retry_after=result.retry_after or 0.0)
                if result.status == "deferred"
                else replace(result, retry_after=None)
            )

        prepared = await asyncio.to_thread(self._prepare, decision) if time.time() < gives_up else None
        if prepared is None:
            await asyncio.to_thread(self._end, decision, None)
            return
        routed, held = prepared
        result = await self._delivery.once(key, key, KEY_SECONDS, work, routed)
        if result.retry_after is None:
            await asyncio.to_thread(self._end, decision, result)
            return
        now = time.time()
        wait = min(_LONGEST_WAIT, max(_SHORTEST_WAIT, result.retry_after, (now - (time_of(decision) or now)) / 4))
        await asyncio.to_thread(deferred.move, self._store.facts, decision, claimed_until, now + wait)

    def _prepare(self, decision: str) -> tuple[Routed, Held] | None:
        """None when the request was forgotten or corrected since."""
        kept, record = content.get(self._store.texts, decision).get("deferred"), self._runtime.records.find(decision)
        self._runtime.notices.refresh()
        corrections = self._runtime.notices.corrections()
        if kept is None or record is None or any(c.decision == decision and c.mission != c.was for c in corrections):
            return None
        held = msgspec.msgpack.decode(kept, type=Held)
        return self._runtime.resume(record, held.request), held

    async def _run(self, routed: Routed, held: Held, claim: Claim) -> Result:
        work = msgspec.msgpack.decode(held.payload, type=Shelved)
        if routed.permit is None:
            return await self._delivery.without_permit(routed, work.ask)
        return await Execution(self._delivery, routed, routed.permit, work, Outlet(), claim).run(may_defer=False)

    def _end(self, decision: str, result: Result | None) -> None:
        if result is not None:
            item = Item.of(result.decision, "sequel", msgspec.msgpack.encode(result), time.time() + KEY_SECONDS)
            content.put(self._store.texts, item._replace(decision=decision))
        sequel = Sequel(result.status, result.decision.id) if result else Sequel("failed", None)
        self._runtime.recorder.attach(decision, "deferred", sequel)
        deferred.remove(self._store.facts, decision)
        content.drop(self._store.texts, decision, "deferred")
