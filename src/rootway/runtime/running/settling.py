"""Control turns, and running a held request once it is approved."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from rootway.contracts.authority import Approval
from rootway.contracts.errors import NotFoundError, NotPermittedError, StoreError
from rootway.contracts.execution import Result
from rootway.contracts.turn import Principal
from rootway.runtime.approvals import Held, SettledError
from rootway.runtime.driver import Routed
from rootway.runtime.running.execution import Execution, Shelved
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.receipts import KEY_SECONDS, Claim
from rootway.store.database import Runner

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery


class Settling:
    def __init__(self, delivery: "Delivery") -> None:
        self._delivery, self._runtime = delivery, delivery.runtime

    async def approve(self, id_or_code: str, by: Principal, outlet: Outlet | None = None) -> Result:
        """Run the held request once, under a new decision. Approving it again gives that same result."""
        approval = await asyncio.to_thread(self._runtime.approvals.get, id_or_code, by)
        outlet = outlet or Outlet()
        return await outlet.close(await self._redeem(approval, by, outlet))

    def deny(self, id_or_code: str, by: Principal) -> Approval:
        return self._runtime.approvals.deny(self._runtime.approvals.get(id_or_code, by), by)

    async def deny_named(self, routed: Routed) -> None:
        with suppress(SettledError, NotFoundError, NotPermittedError):
            await asyncio.to_thread(self._deny_named, routed)

    async def obey(self, routed: Routed, outlet: Outlet) -> Result:
        decision = routed.decision
        try:
            if decision.message is not None:
                return Result("not_run", decision.message, decision)
            if decision.control == "approve":
                return await self._redeem(await asyncio.to_thread(self._named, routed), decision.principal, outlet)
            reply = self._deny_named if decision.control == "deny" else self._why
            return Result("not_run", await asyncio.to_thread(reply, routed), decision)
        except (SettledError, NotFoundError, NotPermittedError) as error:
            return Result("not_run", f"Nothing was done: {error}.", decision)
        except StoreError as error:
            return Result("failed", f"Nothing was done: {error}.", decision)

    def _named(self, routed: Routed) -> Approval:
        if approval := self._runtime.approvals.named_by(routed):
            return approval
        raise NotFoundError("no such request waits for approval in this conversation")

    def _deny_named(self, routed: Routed) -> str:
        denied = self._runtime.approvals.deny(self._named(routed), routed.decision.principal)
        return f"Request {denied.code} is denied, and will not run."

    def _why(self, routed: Routed) -> str:
        from rootway.runtime.account import account_of

        decision = routed.decision
        if decision.follows is None:
            return "There is no earlier turn in this conversation to explain."
        return account_of(self._runtime, self._runtime.records.get(decision.follows, decision.principal)).explain()

    async def _redeem(self, approval: Approval, by: Principal, outlet: Outlet) -> Result:
        delivery, receipts = self._delivery, self._delivery.receipts
        key = receipts.hash("approval", approval.id)
        claims: list[Claim] = []

        def plan(transaction: Runner, routed: Routed, _: Held) -> None:
            claims.append(receipts.new_claim(key, key, KEY_SECONDS, routed))
            receipts.take(claims[0], transaction)

        try:
            routed, held = await asyncio.to_thread(self._runtime.approvals.redeem, approval, by, plan)
        except SettledError as error:
            if error.approval.status != "approved":
                raise
            return await receipts.first_result(key) or await asyncio.to_thread(self._came_to_nothing, error.approval)
        except BaseException:
            for claim in claims:
                receipts.drop(claim)
            raise
        outlet.decided(routed.decision)
        if routed.permit is None:
            return Result("not_run", routed.decision.message or "", routed.decision)
        work = msgspec.msgpack.decode(held.payload, type=Shelved)
        return await delivery.under(
            claims[0], Execution(delivery, routed, routed.permit, work, outlet, claims[0]).run()
        )

    def _came_to_nothing(self, approval: Approval) -> Result:
        decision = self._runtime.records.get(approval.redeemed_as or approval.id, approval.principal).decision
        text = f"Request {approval.code} was approved, but its work failed without any effect. Ask again to retry it."
        return Result("failed", text, decision, repeated=True)
