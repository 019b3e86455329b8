"""One permitted decision, from its shape to its result."""

import asyncio
import time
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.chat import Usage
from rootway.contracts.errors import NotFoundError, StoreError
from rootway.contracts.execution import Ask, ModelStep, Result, Status, Trace
from rootway.contracts.turn import Turn
from rootway.contracts.work import Handoff
from rootway.engine.delivery.deliver import deliver, shape
from rootway.engine.delivery.job import Done, Job, Pause
from rootway.engine.delivery.tool_loop import NO_RECEIPT
from rootway.governance.permit import Permit
from rootway.runtime.approvals import Held
from rootway.runtime.checks import MAX_TURN_CHARACTERS
from rootway.runtime.driver import Routed
from rootway.runtime.running.driver import WorkDriver
from rootway.runtime.running.history import conversation
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.receipts import Claim

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery


class Shelved(Struct, frozen=True):
    """What held or deferred work needs in order to go on later."""

    ask: Ask
    pause: Pause | None = None


class Execution:
    """`claim` is the receipt that the caller holds already, for a key or an approval."""

    def __init__(
        self, delivery: "Delivery", routed: Routed, permit: Permit, work: Shelved, outlet: Outlet, claim: Claim | None
    ) -> None:
        self._delivery, self._runtime = delivery, delivery.runtime
        self._routed, self._permit, self._ask, self._pause = routed, permit, work.ask, work.pause
        self._emit, self._claim = outlet.emit, claim

    async def run(self, *, may_defer: bool = True) -> Result:
        routed, delivery, claim = self._routed, self._delivery, self._claim
        if routed.request is None:
            return Result("not_run", "That earlier request is no longer kept. Please send it again.", routed.decision)
        chat = await conversation(self._runtime, routed, self._permit, routed.request, self._ask.chat)
        key = claim.key if claim else routed.decision.id
        stream = self._emit is not None
        job = Job(
            routed.live.effective,
            routed.decision,
            self._permit,
            routed.request,
            chat,
            self._ask.capability,
            key,
            stream,
            self._pause,
            [],
        )
        with delivery.kit_for(routed.live) as kit:
            driver = WorkDriver(delivery, kit, self._emit, routed, claim)
            if claim or not (await driver.run(shape(job))).receipt:
                return await self._deliver(job, driver, may_defer)
            return await self._deliver_once(job, driver)

    async def _deliver_once(self, job: Job, driver: WorkDriver) -> Result:
        """A regenerate button sends no key, so the request itself is one."""
        routed, receipts = self._routed, self._delivery.receipts
        decision, who = routed.decision, routed.decision.principal
        # "Yes" is the same request only as an answer to the same thing.
        depends = self._ask.chat is None and decision.confidence.evidence_class == "contextual"
        answering = _last_other_exchange(job) if depends else None
        asked = (job.request, routed.record.fingerprint, self._ask, routed.record.intake.requested, answering)
        key = receipts.hash("request", who.id, who.user, decision.thread, asked)

        async def work(claim: Claim) -> Result:
            driver.claim = claim
            return await self._deliver(job, driver, True)

        seconds = routed.live.config.delivery.repeat_minutes * 60
        try:
            result = await self._delivery.once(key, key, seconds, work, routed)
        except StoreError as error:
            self._runtime.modes.fail("telemetry-reduced", str(error))
            result = Result("failed", NO_RECEIPT, decision)
            self._record(job, result.status, result.text, time.perf_counter())
        if result.repeated:
            self._record(job, "not_run", f"It repeated decision {result.decision.id}.", time.perf_counter())
        return result

    async def _deliver(self, job: Job, driver: WorkDriver, may_defer: bool) -> Result:
        began = time.perf_counter()
        try:
            done = await driver.run(deliver(job, job.shape or await driver.run(shape(job))))
        except BaseException:
            driver.release()
            sent = driver.claim is not None and driver.claim.receipt.state == "attempted"
            self._record(job, "unknown" if sent else "failed", "The caller left before the work had finished.", began)
            raise
        result = await self._conclude(job, done, may_defer)
        self._record(job, result.status, "" if done.status == "completed" else done.text, began)
        if result.status == "completed" and result.text:
            await self._runtime.store.facts.soon(self._runtime.observe, job.decision, result.text[:MAX_TURN_CHARACTERS])
        if done.answer and done.answer.handoff:
            return await self._hand_off(result, done.answer.handoff)
        return result

    async def _conclude(self, job: Job, done: Done, may_defer: bool) -> Result:
        result = _result(job, done)
        if done.pause:
            call = done.pause.calls[0]
            held = Held(
                job.request, f"{call.name}({call.arguments})", msgspec.msgpack.encode(Shelved(self._ask, done.pause))
            )
            return await self._delivery.hold(self._routed, held, call.name, result)
        if done.status == "deferred" and may_defer:
            return await asyncio.to_thread(self._delivery.deferrals.add, self._routed, self._ask, result)
        return result

    async def _hand_off(self, first: Result, handoff: Handoff) -> Result:
        """The next mission's work is a turn of its own, governed like any other and never read for directives."""
        decision, live = first.decision, self._routed.live
        try:
            mission = self._runtime.mission_named(handoff.mission, live)
        except NotFoundError:
            mission = None
        if mission is None or mission in live.effective.eligibility.unranked:
            second = Result("failed", f"{first.agent} handed work to a mission that it cannot reach.", decision)
        elif self._ask.depth >= live.config.delivery.handoffs:
            second = Result("failed", f"The work was handed on {self._ask.depth} times, which is the limit.", decision)
        else:
            turn = Turn(handoff.text, decision.thread, decision.principal, mission, decision.data, typed=False)
            second = await self._delivery.take_turn(turn, Ask(depth=self._ask.depth + 1), Outlet())
        text = "\n\n".join(filter(None, (first.text, second.text)))
        return replace(
            second,
            text=text,
            cost=first.cost + second.cost,
            had_effect=first.had_effect or second.had_effect,
            repeated=False,
        )

    def _record(self, job: Job, status: Status, reason: str, began: float) -> None:
        cost = sum(step.service.cost for step in job.steps if isinstance(step, ModelStep))
        trace = Trace(status, job.shape, tuple(job.steps), time.perf_counter() - began, cost, reason)
        self._runtime.recorder.attach(job.decision.id, "delivery", trace)


def _last_other_exchange(job: Job) -> str | None:
    messages = job.chat.messages
    others = [index for index, message in enumerate(messages) if message.role == "user" and message.text != job.request]
    return "\n".join(message.text for message in messages[others[-1] : others[-1] + 2]) if others else None


def _result(job: Job, done: Done) -> Result:
    services = [step.service for step in job.steps if isinstance(step, ModelStep)]
    answered = [service.attempts[-1] for service in services if service.delivered]
    usages = [attempt.usage for attempt in answered]
    usage = (
        usages[0]
        if len(usages) == 1
        else Usage(
            sum(u.input for u in usages),
            sum(u.output for u in usages),
            sum(u.reasoning for u in usages),
            sum(u.cached for u in usages),
            any(u.estimated for u in usages),
        )
    )
    return Result(
        done.status,
        done.text,
        job.decision,
        done.tool_calls,
        done.finish,
        usage,
        sum(service.cost for service in services),
        done.agent,
        f"{answered[-1].provider}/{answered[-1].model}" if answered else None,
        any(service.status == "degraded" for service in services),
        retry_after=done.retry_after,
        had_effect=job.acted or done.status == "unknown",
    )
