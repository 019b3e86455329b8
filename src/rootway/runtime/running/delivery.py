"""A turn from its text to its result, whatever its disposition."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Final

from msgspec.structs import replace

from rootway.adapters.http import Http
from rootway.adapters.models import Models
from rootway.contracts.chat import Emit
from rootway.contracts.errors import RootwayError, StoreError
from rootway.contracts.evidence import Evidence
from rootway.contracts.execution import Ask, Result
from rootway.contracts.providers import Attempt
from rootway.contracts.record import Intake
from rootway.contracts.thread import Visit
from rootway.contracts.turn import Turn
from rootway.engine.requests import AskModel
from rootway.memory.thread import thread_key
from rootway.runtime.approvals import Held
from rootway.runtime.checks import check_id, check_turn
from rootway.runtime.core import Runtime
from rootway.runtime.driver import Routed
from rootway.runtime.live import LiveState
from rootway.runtime.running.briefing import SEARCHED_A_TURN, depth_for
from rootway.runtime.running.caller_tools import take_results
from rootway.runtime.running.claims import Claim
from rootway.runtime.running.deferrals import Deferrals
from rootway.runtime.running.driver import NESTING
from rootway.runtime.running.earlier import Ahead, read_ahead
from rootway.runtime.running.execution import NOT_KEPT, Execution
from rootway.runtime.running.fleet import Fleet
from rootway.runtime.running.follow_ups import read_follow_up
from rootway.runtime.running.kit import Kits
from rootway.runtime.running.loop import PrivateLoop
from rootway.runtime.running.once import Once
from rootway.runtime.running.outlet import Outlet
from rootway.runtime.running.receipts import SWEEP_SECONDS, Receipts
from rootway.runtime.running.settling import Settling
from rootway.runtime.running.shelved import Shelved
from rootway.runtime.running.thought import Thought
from rootway.runtime.waiting import Waiter

_ONLY_THE_TURN: Final = Ask()

log = logging.getLogger("rootway")


class Delivery:
    """With `background`, this process also runs deferred work and the work that markers start."""

    def __init__(self, runtime: Runtime, *, background: bool = True) -> None:
        self.runtime = runtime
        self.loop = PrivateLoop()
        self.fleet = Fleet(runtime.store.facts, runtime.modes)
        self.receipts = Receipts(runtime)
        self.once = Once(self.receipts)
        self.deferrals, self.settling, self.thought = Deferrals(self), Settling(self), Thought(self)
        self.on_attempt: list[Callable[[Attempt], None]] = []
        """Told of every call to a model, for work or for thought."""
        self._http = Http()
        self.models = Models(self._http)
        self.kits = Kits(runtime, self._http)
        runtime.services = self
        runtime.upkeep.every(0.5, self.fleet.share)
        runtime.upkeep.every(0, self.receipts.close_late)
        runtime.upkeep.every(2, self.receipts.renew)
        if background:
            runtime.upkeep.every(0.5, self.deferrals.start_due)
            runtime.upkeep.every(SWEEP_SECONDS, self.receipts.sweep_in_turn, first_after=1)

    async def run(self, turn: Turn, ask: Ask = _ONLY_THE_TURN, emit: Emit | None = None) -> Result:
        """`emit` is given all of the result's text, unless the work failed or its outcome is unknown."""
        return await self.run_into(Outlet(emit), turn, ask)

    async def run_into(self, outlet: Outlet, turn: Turn, ask: Ask, ahead: Ahead | None = None) -> Result:
        """`ahead` is the thread as the caller has just read it for `turn.visit`."""
        depth, data = NESTING.get()
        if depth:
            ask, turn = replace(ask, depth=depth), turn if data == "any" else replace(turn, data=data)
        if ask.idempotency_key is None:
            return await self._finish(turn, await self.take_turn(turn, ask, outlet, ahead=ahead), outlet)
        check_id(ask.idempotency_key, "an idempotency key")
        who, receipts = turn.principal, self.receipts
        key = receipts.hash("key", who.id, who.user, ask.idempotency_key)
        digest = receipts.hash(turn.text.encode(errors="replace"), ask, ask.scope(turn.thread), turn.mission)
        result = await self.once.run(
            lambda: receipts.new_claim(key, "key", digest=digest),
            lambda claim: self.take_turn(turn, ask, outlet, claim),
        )
        return await self._finish(turn, result, outlet)

    async def _finish(self, turn: Turn, result: Result, outlet: Outlet) -> Result:
        # The thread may have moved on since the first result, and its next turn may follow this one up.
        if result.repeated and result.decision.data == "local_only" and turn.thread is not None:
            await asyncio.to_thread(self.runtime.heads.make_private, thread_key(turn.principal, turn.thread))
        return await outlet.close(result)

    async def take_turn(
        self, turn: Turn, ask: Ask, outlet: Outlet, claim: Claim | None = None, ahead: Ahead | None = None
    ) -> Result:
        is_unread = turn.thread and turn.visit is None and not self.runtime.store.facts.backend.embedded
        if is_unread and (ahead := await self._read_ahead(turn, ask)):
            turn = replace(turn, visit=Visit(ahead.place.now))
        routed = await self.runtime.decide(turn, executing=True)
        outlet.routed(routed.record)
        if routed.decision.disposition == "control":
            return await self.settling.obey(routed, outlet)
        if routed.record.intake.directives.command == "deny":
            await self.settling.deny_named(routed)
        if ask.depth > (limit := routed.live.config.delivery.handoffs):
            return Result("failed", f"The work was handed on {limit} times, which is the limit.", routed.decision)
        if ask.chat and routed.decision.disposition in ("routed", "authorization_required", "no_match"):
            routed = await take_results(self, routed, ask.chat, outlet)
        if routed.permit is None:
            return await self.without_permit(routed, ask)
        return await Execution(self, routed, routed.permit, Shelved(ask), outlet, ahead=ahead).run(claim)

    async def _read_ahead(self, turn: Turn, ask: Ask) -> Ahead | None:
        runtime, turns = self.runtime, 0 if ask.chat else self.runtime.live.config.delivery.history_turns
        depth = depth_for(ask.chat) if ask.chat else SEARCHED_A_TURN * turns
        try:
            return await runtime.store.facts.soon(read_ahead, runtime, check_turn(turn), depth, turns)
        except StoreError:
            return None  # Routing finds that too, and reports it.

    async def without_permit(self, routed: Routed, ask: Ask) -> Result:
        decision = routed.decision
        result = Result(
            "failed" if decision.disposition == "router_failure" else "not_run", decision.message or "", decision
        )
        if decision.disposition != "authorization_required":
            return result
        if routed.request is None:
            return replace(result, text=NOT_KEPT)
        if routed.previous:
            with suppress(StoreError):  # Holding it would fail too, and says why.
                routed, reply = await asyncio.to_thread(read_follow_up, self.runtime, routed)
                if reply:
                    return replace(result, text=reply)
        work = Shelved(replace(ask, idempotency_key=None))
        return await self.hold(routed, work.held(routed, routed.request or ""), None, result)

    async def hold(self, routed: Routed, held: Held, tool: str | None, result: Result) -> Result:
        try:
            approval, words = await asyncio.to_thread(self.runtime.approvals.hold, routed, held, tool)
        except StoreError as error:
            return replace(result, status="failed", text=f"This needs approval, which could not be asked for: {error}.")
        return replace(result, text=words, approval=approval.code)

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        async def logged() -> None:
            try:
                await work
            except RootwayError as error:
                log.warning("background work failed: %s", error)
            except Exception as error:
                # Only rootway's own messages are known to hold none of the user's text.
                log.error("background work failed: %s", type(error).__name__)

        self.loop.submit(logged())

    def close(self) -> None:
        self.runtime.colony.close()
        self.runtime.upkeep.stop()
        self.loop.close()
        self.kits.close()
        self._http.close()
        with suppress(StoreError):
            self.receipts.close_late()
            self.fleet.share()
        self.runtime.close()

    # What routing needs of delivery.

    async def ask_model(
        self, request: AskModel, text: str, intake: Intake, live: LiveState, waiter: Waiter
    ) -> Evidence | None:
        if NESTING.get()[1] == "local_only":
            request = replace(request, data="local_only")
        asking = self.thought.route(request, text, intake, live)
        return self.loop.wait(asking) if waiter.blocks else await asking

    def had_effect(self, decision: str) -> bool:
        return self.receipts.had_effect(decision)

    def spawn(self, turn: Turn) -> None:
        self.in_background(self.run(turn))
