"""Control turns, and running a held request once it is approved."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from rootway.contracts.authority import Approval
from rootway.contracts.decision import Decision
from rootway.contracts.errors import NotFoundError, NotPermittedError, StoreError
from rootway.contracts.execution import Result
from rootway.contracts.turn import Principal
from rootway.runtime.approvals import Held, SettledError
from rootway.runtime.driver import Routed
from rootway.runtime.running.claims import Claim
from rootway.runtime.running.execution import Execution
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.shelved import Shelved
from rootway.store import receipts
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
        delivery = self._delivery
        claim = delivery.receipts.new_claim(delivery.receipts.hash("approval", approval.id), "key")

        def plan(transaction: Runner, routed: Routed, _: Held) -> None:
            receipts.claim(transaction, claim.for_decision(routed.decision), claim.key)

        async def work(claim: Claim) -> Result | Decision:
            routed, held = await asyncio.to_thread(self._runtime.approvals.redeem, approval, by, plan)
            outlet.decided(routed.decision)
            if routed.permit is None:
                return routed.decision
            return await Execution(delivery, routed, routed.permit, Shelved.of(held), outlet).run(claim)

        try:
            outcome = await delivery.once.under(claim, work)
        except SettledError as error:
            if error.approval.status != "approved":
                raise
            first = await delivery.receipts.first_result(claim.key)
            return first or await asyncio.to_thread(self._came_to_nothing, error.approval)
        return outcome if isinstance(outcome, Result) else Result("not_run", outcome.message or "", outcome)

    def _came_to_nothing(self, approval: Approval) -> Result:
        decision = self._runtime.records.get(approval.redeemed_as or approval.id, approval.principal).decision
        text = f"Request {approval.code} was approved before. It had no effect, and no answer is kept: ask again."
        return Result("failed", text, decision, repeated=True)
