"""One permitted decision, from its shape to its result."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.execution import DeliveryTrace, ModelStep, Result, Status
from rootway.contracts.units import MINUTE
from rootway.engine.delivery.deliver import deliver, shape
from rootway.engine.delivery.job import Done, Job
from rootway.engine.delivery.tool_loop import NO_RECEIPT
from rootway.governance.permit import Permit
from rootway.runtime.checks import MAX_TURN_CHARACTERS
from rootway.runtime.driver import Routed
from rootway.runtime.running.briefing import Briefing
from rootway.runtime.running.caller_tools import await_results
from rootway.runtime.running.claims import Claim
from rootway.runtime.running.driver import WorkDriver
from rootway.runtime.running.earlier import Ahead
from rootway.runtime.running.handoffs import hand_off
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.shelved import Shelved
from rootway.store import ledger

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

NOT_KEPT: Final = "That earlier request is no longer kept. Please send it again."


class Execution:
    def __init__(
        self,
        delivery: "Delivery",
        routed: Routed,
        permit: Permit,
        work: Shelved,
        outlet: Outlet,
        *,
        may_defer: bool = True,
        ahead: Ahead | None = None,
    ) -> None:
        self._delivery, self._runtime = delivery, delivery.runtime
        self._routed, self._permit, self._work, self._ask = routed, permit, work, work.ask
        self._outlet, self._may_defer = outlet, may_defer
        self._briefing = Briefing(self._runtime, routed, permit, ahead)

    async def run(self, claim: Claim | None) -> Result:
        """`claim` is the one that the caller holds already, for a key, an approval or deferred work."""
        routed, delivery = self._routed, self._delivery
        if routed.request is None:
            return Result("not_run", NOT_KEPT, routed.decision)
        job = Job(
            routed.live.effective,
            routed.decision,
            self._permit,
            routed.request,
            await self._briefing.conversation(routed.request, self._ask.chat, self._work.origin),
            self._ask.capability,
            claim.key if claim else routed.decision.id,
            self._outlet.emit is not None,
            self._work.pause,
            [],
        )
        with delivery.kits.of(routed.live) as kit:
            driver = WorkDriver(delivery, kit, self._outlet.emit, routed, claim, self._ask.depth)
            if (await driver.run(shape(job))).receipt and claim is None:
                return await self._deliver_once(job, driver)
            return await self._deliver(job, driver)

    async def _deliver_once(self, job: Job, driver: WorkDriver) -> Result:
        receipts, began = self._delivery.receipts, time.perf_counter()
        key, seconds = self._derived_key(job), job.state.config.delivery.repeat_minutes * MINUTE

        def new_claim() -> Claim:
            driver.claim = receipts.new_claim(key, "request", seconds=seconds)
            driver.claim.for_decision(job.decision)
            return driver.claim

        run = partial(self._delivery.once.run, new_claim, lambda _: self._deliver(job, driver))
        try:
            result = await run()
            if not job.steps and result.repeated and (since := await self._other_request_since(result)):
                await receipts.supersede(key, since)
                result = await run()
        except StoreError as error:
            self._runtime.modes.fail("telemetry-reduced", str(error))
            self._record(job, "failed", NO_RECEIPT, began)
            return Result("failed", NO_RECEIPT, job.decision)
        if not job.steps and result.repeated:
            self._record(job, "not_run", f"It repeated decision {result.decision.id}.", began)
            with suppress(StoreError):
                await asyncio.to_thread(receipts.link, job.decision, result.decision.id)
            result = await self._shielded(result)
            await self._observe(job, result)
        return result

    def _derived_key(self, job: Job) -> str:
        """A regenerate button sends no key, so the request itself is one."""
        record, ask, who = self._routed.record, self._ask, job.decision.principal
        # A front end may put the clock in its system prompt, or regenerate with other settings.
        said = [message for message in ask.chat.messages if message.role != "system"] if ask.chat else ()
        asked = job.request, record.fingerprint, said, ask.capability, ask.depth, record.intake.requested
        return self._delivery.receipts.hash("request", who.id, who.user, ask.scope(job.decision.thread), asked)

    async def _other_request_since(self, first: Result) -> str | None:
        """On, off and on again are three requests. Where the caller sends its own history, that shows it."""
        return None if self._ask.chat else await self._briefing.newest_other_turn(after=first.decision.id)

    async def _deliver(self, job: Job, driver: WorkDriver) -> Result:
        began = time.perf_counter()
        try:
            done = await driver.run(deliver(job))
        except BaseException as error:
            driver.release()
            status: Status = "unknown" if driver.claim and driver.claim.in_doubt else "failed"
            cause = type(error).__name__ if isinstance(error, Exception) else "the caller left"
            self._record(job, status, f"The work was cut short: {cause}.", began)
            raise
        result = await self._conclude(job, done)
        self._record(job, result.status, "" if done.status == "completed" else done.text, began)
        await self._observe(job, result)
        if done.answer and done.answer.handoff:
            both = await hand_off(self._delivery, self._routed, self._ask, result, done.answer.handoff)
            return await self._shielded(both)
        return result

    async def _conclude(self, job: Job, done: Done) -> Result:
        result, delivery = job.result(done), self._delivery
        if done.status == "failed" and _only_seems_private(job):
            advice = (
                f"The turn resembles or follows a local_only one; start it with @{job.permit.mission} if it is not."
            )
            return replace(result, text=f"{result.text} {advice}")
        if done.pause:
            call = done.pause.calls[0]
            held = replace(self._work, pause=done.pause).held(self._routed, f"{call.name}({call.arguments})")
            return await delivery.hold(self._routed, held, call.name, result)
        if done.status == "deferred" and self._may_defer:
            return await asyncio.to_thread(delivery.deferrals.add, self._routed, self._work, result)
        if done.tool_calls and job.decision.follows and job.shape and job.shape.effects == "none":
            await asyncio.to_thread(await_results, self._runtime, self._routed, done.tool_calls)
        return result

    async def _observe(self, job: Job, result: Result) -> None:
        # After a failure that had an effect, "try again" must reach a worker together with what was already done.
        if result.text and (result.status == "completed" or (result.had_effect and not result.approval)):
            runtime, reply = self._runtime, result.text[:MAX_TURN_CHARACTERS]
            if runtime.store.facts.backend.embedded:
                await runtime.store.facts.soon(runtime.observe, job.decision, reply)
            else:
                runtime.observe(job.decision, reply)  # For a server it only queues.

    async def _shielded(self, result: Result) -> Result:
        """A private answer to a turn that was not private makes that exchange so, before anyone can resend it."""
        if result.decision.data == "local_only" and self._permit.data == "any":
            try:
                await asyncio.to_thread(self._conceal)
            except StoreError as error:
                text = f"The answer is local_only, and is withheld because that could not be recorded: {error}."
                return replace(result, status="failed", text=text, tool_calls=())
        return result

    def _conceal(self) -> None:
        with self._runtime.store.facts.transaction() as transaction:
            self._runtime.recorder.write_now(transaction, self._routed.record)
            ledger.conceal(transaction, self._routed.decision.id)

    def _record(self, job: Job, status: Status, reason: str, began: float) -> None:
        trace = DeliveryTrace(status, job.shape, tuple(job.steps), time.perf_counter() - began, job.cost, reason)
        self._runtime.recorder.attach(job.decision.id, "delivery", trace)


def _only_seems_private(job: Job) -> bool:
    """Nothing local could take work that is local_only by inference alone."""
    mission = job.state.config.missions.get(job.permit.mission)
    untried = all(isinstance(step, ModelStep) and not step.service.attempts for step in job.steps)
    return untried and job.permit.data == "local_only" and mission is not None and mission.data == "any"
