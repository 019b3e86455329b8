"""Work that an agent hands on. It is a turn of its own, governed like any other and never read for directives."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError, StoreError
from rootway.contracts.execution import Ask, Result
from rootway.contracts.thread import Orders, Snapshot, Visit
from rootway.contracts.turn import Turn
from rootway.contracts.work import Handoff
from rootway.memory.thread import thread_key
from rootway.runtime.core import Runtime
from rootway.runtime.driver import Routed
from rootway.runtime.running.outlet import Outlet

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery


async def hand_off(delivery: "Delivery", routed: Routed, ask: Ask, first: Result, handoff: Handoff) -> Result:
    """The result of both turns together. `routed`, `ask` and `first` are the first one's."""
    second = await _next_turn(delivery, routed, ask, first, handoff)
    if second.had_effect and not first.had_effect:
        with suppress(StoreError):
            await asyncio.to_thread(delivery.receipts.link, first.decision, second.decision.id)
    return replace(
        second,
        text="\n\n".join(filter(None, (first.text, second.text))),
        cost=first.cost + second.cost,
        had_effect=first.had_effect or second.had_effect,
        repeated=second.repeated and not first.had_effect,
    )


async def _next_turn(delivery: "Delivery", routed: Routed, ask: Ask, first: Result, handoff: Handoff) -> Result:
    decision, runtime = first.decision, delivery.runtime
    reason = f"{first.agent} handed on work that is too long, or for a mission that it cannot reach."
    try:
        mission, snapshot = runtime.mission_named(handoff.mission, routed.live), await _thread(runtime, routed)
        if mission in snapshot.orders.excluded:
            reason = f"{first.agent} handed the work on, but you have kept {mission} out of this."
        elif mission not in routed.live.effective.eligibility.unranked:
            who, visit = decision.principal, Visit(snapshot)
            turn = Turn(handoff.text, decision.thread, who, mission, decision.data, typed=False, visit=visit)
            return await delivery.take_turn(turn, Ask(depth=ask.depth + 1, thread_guessed=ask.thread_guessed), Outlet())
    except (NotFoundError, InputError):
        pass
    except StoreError as error:
        reason = f"The work could not be handed on: {error}."
    return Result("failed", reason, decision)


async def _thread(runtime: Runtime, routed: Routed) -> Snapshot:
    """With the exclusions that the first turn was under. Work that was resumed is under the thread's."""
    decision = routed.decision
    key = decision.thread and thread_key(decision.principal, decision.thread)
    snapshot = await runtime.store.facts.soon(runtime.open_thread, key)
    if routed.record.intake.resumption:
        return snapshot
    excluded = next((item.missions for item in decision.evidence if item.source == "exclusion"), ())
    return replace(snapshot, orders=Orders(excluded=excluded))
