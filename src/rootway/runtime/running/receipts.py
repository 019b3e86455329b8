"""Effects that happen once: claiming a request's key, and giving a repeat the first result."""

import asyncio
import hmac
import os
import socket
import time
from typing import TYPE_CHECKING, Final

import msgspec
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError, StoreError
from rootway.contracts.execution import Receipt, ReceiptState, Result
from rootway.contracts.ids import decision_id
from rootway.contracts.turn import Principal
from rootway.runtime.driver import Routed
from rootway.store import content, receipts
from rootway.store.content import Item
from rootway.store.database import Runner

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

KEY_SECONDS: Final = 86_400.0
"""For how long a caller's key, an approval or an unknown outcome holds off a repeat."""
HOLD_SECONDS: Final = 15.0
_MOST_OPEN: Final = 10_000


class Claim:
    """A receipt that this process holds."""

    def __init__(self, receipt: Receipt, key: str, seconds: float) -> None:
        self.receipt, self.key, self.seconds = receipt, key, seconds


class Receipts:
    """Every method but `first_result` waits for the store."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._db = runtime.store.facts
        self._held: set[str] = set()

    def hash(self, *parts: object) -> str:
        return hmac.digest(self._runtime.store.fingerprint_key, msgspec.msgpack.encode(parts), "sha256")[:20].hex()

    def new_claim(self, key: str, digest: str, seconds: float, routed: Routed | None = None) -> Claim:
        now, decision = time.time(), routed and routed.decision
        holder = f"{os.getpid()}@{socket.gethostname()}"
        id, mission = decision_id(now, os.urandom(4)), decision.mission if decision else None
        receipt = Receipt(
            id, decision.id if decision else None, "planned", mission, "", now, digest, holder, now + HOLD_SECONDS
        )
        return Claim(receipt, key, seconds)

    def take(self, claim: Claim, transaction: Runner | None = None) -> Receipt | None:
        """Hold the claim's key, or else return the receipt that has it. Nothing is sent on the strength of this."""
        other = receipts.claim(transaction or self._db, claim.receipt, claim.key)
        if other is None:
            self._held.add(claim.receipt.id)
        return other

    def attempt(self, claim: Claim, routed: Routed, target: str) -> bool:
        """On disk, with its decision, before anything is sent."""
        targets = ", ".join(filter(None, (claim.receipt.targets, target)))
        about = {"decision": routed.decision.id, "mission": routed.decision.mission}
        receipt = replace(
            claim.receipt, state="attempted", targets=targets, held_until=time.time() + HOLD_SECONDS, **about
        )
        with self._db.transaction() as transaction:
            self._runtime.recorder.write_now(transaction, routed.record)
            ours = receipts.attempt(transaction, receipt)
        if ours:
            claim.receipt = receipt
        return ours

    def finish(self, claim: Claim, result: Result | None) -> None:
        """`result` is None when the work was cut short. If this fails, the receipt lapses into unknown."""
        state = _state_after(claim.receipt, result)
        until = time.time() + (KEY_SECONDS if state == "unknown" else claim.seconds)
        receipt = replace(claim.receipt, state=state)
        try:
            if result is not None:
                decision = result.decision
                receipt = replace(
                    receipt, decision=receipt.decision or decision.id, mission=receipt.mission or decision.mission
                )
                if state != "failed":
                    item = Item.of(decision, f"result:{receipt.id}", msgspec.msgpack.encode(result), until)
                    content.put(self._runtime.store.texts, item._replace(decision=receipt.decision or ""))
            with self._db.session(durable=bool(receipt.targets)) as session:
                receipts.finish(session, receipt, until)
        except StoreError as error:
            self._runtime.modes.fail("telemetry-reduced", f"a receipt could not be closed: {error}")
        self._held.discard(receipt.id)

    def drop(self, claim: Claim) -> None:
        """The transaction that took it was rolled back."""
        self._held.discard(claim.receipt.id)

    async def first_result(self, key: str) -> Result | None:
        """Wait for the work that holds this key. None when it came to nothing, so that the key is free again."""
        pause = 0.002
        while (receipt := await self._db.soon(self._current, key)) and receipt.state in ("planned", "attempted"):
            await asyncio.sleep(pause)
            pause = min(2 * pause, 0.1)
        if receipt is None or receipt.state == "failed":
            return None
        return await asyncio.to_thread(self._result_of, receipt)

    def had_effect(self, decision: str) -> bool:
        return any(r.targets and r.state != "failed" for r in receipts.of_decision(self._db, decision))

    def newest(self, state: ReceiptState | None = "unknown", limit: int = 100) -> list[Receipt]:
        self.sweep()
        return receipts.newest(self._db, state, limit)

    def settle(self, decision: str, state: ReceiptState, by: Principal) -> None:
        """Record what an operator found out. After `failed`, the request may be sent again."""
        if not by.oversees:
            raise NotPermittedError("only an operator settles an unknown outcome")
        if state not in ("confirmed", "failed"):
            raise InputError("an unknown outcome is settled as confirmed or as failed")
        self.sweep()
        with self._db.transaction() as transaction:
            if not receipts.settle(transaction, decision, state, by.id):
                raise NotFoundError(
                    f"decision {decision} has no unknown outcome; `rootway receipts` lists those that do"
                )

    def renew(self) -> None:
        if held := self._held.copy():
            with self._db.transaction(durable=False) as transaction:
                for id in sorted(held):
                    receipts.renew(transaction, id, time.time() + HOLD_SECONDS)

    def sweep(self) -> None:
        """Close the receipts whose holders are gone."""
        for state in ("planned", "attempted"):
            for receipt in receipts.newest(self._db, state, _MOST_OPEN):
                self._abandon_if_orphaned(receipt)
        receipts.drop_spent(self._db, time.time())

    def _current(self, key: str) -> Receipt | None:
        receipt = receipts.by_key(self._db, key)
        if receipt and receipt.state in ("planned", "attempted") and self._abandon_if_orphaned(receipt):
            return receipts.by_key(self._db, key)
        return receipt

    def _abandon_if_orphaned(self, receipt: Receipt) -> bool:
        """A wrong guess is safe: a planned receipt can then no longer be attempted, and unknown is never retried."""
        now = time.time()
        if receipt.id in self._held or (receipt.held_until > now and not _has_exited(receipt.holder)):
            return False
        receipts.abandon(self._db, receipt, now + KEY_SECONDS)
        return True

    def _result_of(self, receipt: Receipt) -> Result:
        kept = content.get(self._runtime.store.texts, receipt.decision or "").get(f"result:{receipt.id}")
        if kept is not None and receipt.settled_by is None:
            return replace(msgspec.msgpack.decode(kept, type=Result), repeated=True)
        record = self._runtime.records.find(receipt.decision or "")
        if record is None:
            raise NotFoundError("this request was handled before, but its record is no longer kept")
        if receipt.state == "unknown":
            text = (
                "This request was sent before, and it is not known whether it took effect. It has not been sent again."
            )
            return Result("unknown", text, record.decision, repeated=True, had_effect=True)
        text = "This request was carried out before. Its answer is no longer kept."
        return Result("completed", text, record.decision, repeated=True, had_effect=bool(receipt.targets))


def _state_after(receipt: Receipt, result: Result | None) -> ReceiptState:
    """`failed` means that nothing happened, and frees the key."""
    if result is None:
        return "unknown" if receipt.state == "attempted" else "failed"
    if result.status == "unknown":
        return "unknown"
    nothing_done = result.status == "failed" and not result.had_effect
    return "failed" if nothing_done else "confirmed"


def _has_exited(holder: str) -> bool:
    pid, _, machine = holder.partition("@")
    if machine != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return False
