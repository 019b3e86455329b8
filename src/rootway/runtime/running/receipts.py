"""The life of a receipt: planned, attempted, and then confirmed, failed or unknown."""

import asyncio
import hmac
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final, get_args

import msgspec
from msgspec.structs import replace

from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError, NotFoundError, NotPermittedError, StoreError
from rootway.contracts.execution import Receipt, ReceiptState, Result
from rootway.contracts.turn import Principal
from rootway.runtime.driver import Routed
from rootway.runtime.ids import new_id
from rootway.runtime.running.claims import KEY_SECONDS, Claim, Purpose
from rootway.store import content, leases, receipts
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

HOLD_SECONDS: Final = 15.0
SWEEP_SECONDS: Final = 30.0
_OPEN: Final[tuple[ReceiptState, ...]] = ("planned", "attempted")
_MOST_OPEN: Final = 10_000


class Receipts:
    """The methods that are not async wait for the store."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._db, self._texts = runtime.store.facts, runtime.store.texts
        self._held: set[str] = set()
        self._unclosed: dict[str, tuple[Receipt, Item | None, float]] = {}
        self._place = f"{socket.gethostname()}/{secrets.token_hex(4)}"

    def hash(self, *parts: object) -> str:
        return hmac.digest(self._runtime.store.fingerprint_key, msgspec.json.encode(parts), "sha256")[:20].hex()

    def new_claim(self, key: str, purpose: Purpose, *, digest: str = "", seconds: float = KEY_SECONDS) -> Claim:
        now = time.time()
        receipt = Receipt(new_id(now), None, "planned", None, "", now, digest, self._holder(), now + HOLD_SECONDS)
        return Claim(receipt, key, purpose, seconds)

    @contextmanager
    def renewing(self, claim: Claim) -> Iterator[None]:
        """Outside this, a receipt of ours that is still open counts as abandoned, so none can stay held."""
        self._held.add(claim.receipt.id)
        try:
            yield
        finally:
            self._held.discard(claim.receipt.id)

    async def take(self, claim: Claim) -> Receipt | None:
        """Hold the claim's key, or else return the receipt that has it. Nothing is sent on the strength of this."""
        return await self._db.soon(receipts.claim, self._db, claim.receipt, claim.key)

    async def supersede(self, key: str, before: str) -> None:
        """Free a key that a confirmed decision older than `before` holds. An unknown outcome keeps its key."""
        await self._db.soon(receipts.free, self._db, key, before)

    async def attempt(self, claim: Claim, routed: Routed, target: str) -> bool:
        """On disk, with its decision, before anything is sent."""
        before = claim.for_decision(routed.decision)
        targets = ", ".join(filter(None, (before.targets, target)))
        receipt = replace(before, state="attempted", targets=targets, held_until=time.time() + HOLD_SECONDS)

        def write() -> bool:
            with self._db.transaction() as transaction:
                self._runtime.recorder.write_now(transaction, routed.record)
                return receipts.attempt(transaction, receipt)

        if ours := await asyncio.to_thread(write):
            claim.receipt, claim.in_doubt = receipt, True
        return ours

    async def close(self, claim: Claim, result: Result | None) -> None:
        """What the store cannot take now waits here. If it is lost, an attempted receipt lapses into unknown."""
        state = claim.verdict(result)
        until = time.time() + (KEY_SECONDS if state == "unknown" else claim.seconds)
        receipt = replace(claim.for_decision(result.decision) if result else claim.receipt, state=state)
        item = None
        if result and state != "failed":
            item = Item.of(result.decision, f"result:{receipt.id}", msgspec.msgpack.encode(result), until)
            item = replace(item, decision=receipt.decision or "")
        try:
            if item:
                await self._texts.soon(self._keep_result, receipt, item)
            await self._db.soon(self._finish, receipt, item, until)
        except StoreError as error:
            self._runtime.modes.fail("telemetry-reduced", f"a receipt could not be closed: {error}")
            if receipt.targets or len(self._unclosed) < _MOST_OPEN:
                self._unclosed[receipt.id] = receipt, item, until

    def close_late(self) -> None:
        for id, (receipt, item, until) in self._unclosed.copy().items():
            if item:
                self._keep_result(receipt, item)
            self._finish(receipt, item, until)
            self._unclosed.pop(id, None)

    async def first_result(self, key: str) -> Result | None:
        """Wait for the work that holds this key. None when it came to nothing, so that the key is free again."""
        pause = 0.002
        while (receipt := await self._db.soon(self._current, key)) and receipt.state in _OPEN:
            await asyncio.sleep(pause)
            pause = min(2 * pause, 0.1)
        if receipt is None or receipt.state == "failed":
            return None
        return await asyncio.to_thread(self._result_of, receipt)

    def link(self, decision: Decision, instead: str) -> None:
        """Note that a decision's work was done under another. It lasts as long as the text that a rerun needs."""
        content.put(self._texts, Item.of(decision, "instead", instead.encode()))

    def had_effect(self, decision: str) -> bool:
        if any(r.targets and r.state != "failed" for r in receipts.of_decision(self._db, decision)):
            return True
        instead = content.get(self._texts, decision).get("instead")
        return instead is not None and self.had_effect(instead.decode())

    def newest(self, state: ReceiptState | None = "unknown", limit: int = 100) -> list[Receipt]:
        if state not in (None, *get_args(ReceiptState)):
            raise InputError(f"a receipt's state is one of {', '.join(get_args(ReceiptState))}")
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
        for state in _OPEN:
            for receipt in receipts.newest(self._db, state, _MOST_OPEN):
                self._abandon_if_orphaned(receipt)

    def sweep_in_turn(self) -> None:
        if leases.claim(self._db, "receipts", time.time(), SWEEP_SECONDS):
            self.sweep()

    def _keep_result(self, receipt: Receipt, item: Item) -> None:
        with self._texts.session(durable=bool(receipt.targets)) as session:
            content.put(session, item)

    def _finish(self, receipt: Receipt, result: Item | None, until: float) -> None:
        """The end of sent work is synced once: a receipt that a power cut reopens is closed from its result."""
        with self._db.session(durable=bool(receipt.targets) and result is None) as session:
            if receipt.state == "failed" and not receipt.targets:
                receipts.remove(session, receipt.id)
            else:
                receipts.finish(session, receipt, until)

    def _holder(self) -> str:
        return f"{os.getpid()}@{self._place}"

    def _current(self, key: str) -> Receipt | None:
        receipt = receipts.by_key(self._db, key)
        if receipt and receipt.state in _OPEN and self._abandon_if_orphaned(receipt):
            return receipts.by_key(self._db, key)
        return receipt

    def _abandon_if_orphaned(self, receipt: Receipt) -> bool:
        """A wrong guess is safe: a planned receipt can then no longer be attempted, and unknown is never retried."""
        now = time.time()
        if receipt.holder == self._holder():
            gone = receipt.id not in self._held and receipt.id not in self._unclosed
        else:
            gone = receipt.held_until <= now or _has_exited(receipt.holder)
        if gone and self._was_answered(receipt):
            receipts.finish(self._db, replace(receipt, state="confirmed"), now + KEY_SECONDS)
        elif gone:
            receipts.abandon(self._db, receipt, now + KEY_SECONDS)
        return gone

    def _was_answered(self, receipt: Receipt) -> bool:
        """Its holder died between storing the result and closing the receipt."""
        kept = content.get(self._texts, receipt.decision or "").get(f"result:{receipt.id}")
        return kept is not None and msgspec.msgpack.decode(kept, type=Result).status != "unknown"

    def _result_of(self, receipt: Receipt) -> Result:
        kept = content.get(self._texts, receipt.decision or "")
        if (first := kept.get(f"result:{receipt.id}")) and receipt.settled_by is None:
            result = msgspec.msgpack.decode(kept.get("sequel", first), type=Result)
            return replace(result, repeated=True, cost=0.0)
        record = self._runtime.records.find(receipt.decision or "")
        if record is None:
            raise NotFoundError("this request was handled before, but its record is no longer kept")
        if receipt.state == "unknown":
            text = (
                "This request was sent before, and it is not known whether it took effect. "
                "It was not sent again; an operator can settle it with `rootway receipts`."
            )
            return Result("unknown", text, record.decision, repeated=True, had_effect=True)
        text = "This request was acted on before, and was not sent again. No answer to it is kept."
        return Result("completed", text, record.decision, repeated=True, had_effect=bool(receipt.targets))


def _has_exited(holder: str) -> bool:
    pid, _, machine = holder.rpartition("/")[0].partition("@")
    if machine != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return False
