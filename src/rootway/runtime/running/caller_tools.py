"""The results of the caller's own tools come in a new turn, which carries on the approved work that called them."""

import asyncio
import time
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

import msgspec

from rootway.contracts.chat import ChatRequest, ToolCall
from rootway.contracts.errors import StoreError
from rootway.contracts.units import MINUTE
from rootway.runtime.core import Runtime
from rootway.runtime.driver import Routed
from rootway.runtime.running.outlet import Outlet
from rootway.store import content
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery


class _Awaited(msgspec.Struct, frozen=True):
    request: str
    calls: list[str]
    until: float


def await_results(runtime: Runtime, routed: Routed, calls: tuple[ToolCall, ...]) -> None:
    """Approved or corrected work without effects has called the caller's own tools, and awaits their results."""
    until = time.time() + routed.live.config.approval_minutes * MINUTE
    body = msgspec.json.encode(_Awaited(routed.request or "", sorted(call.id for call in calls), until))
    with suppress(StoreError):
        content.put(runtime.store.texts, Item.of(routed.decision, "awaited", body, until))


async def take_results(delivery: "Delivery", routed: Routed, chat: ChatRequest, outlet: Outlet) -> Routed:
    """If this turn only brings those results, that request governed afresh; else the turn as it was."""
    answered = takewhile(lambda message: message.role != "assistant", reversed(chat.messages))
    calls = sorted(message.tool_call_id for message in answered if message.tool_call_id)
    if calls and routed.previous:
        with suppress(StoreError):
            if resumed := await asyncio.to_thread(_resume, delivery, routed, routed.previous, calls):
                outlet.decided(resumed.decision)
                return resumed
    return routed


def _resume(delivery: "Delivery", routed: Routed, previous: str, calls: list[str]) -> Routed | None:
    kept = delivery.runtime.texts.of(previous)
    if "instead" in kept:
        previous = kept["instead"].decode()
        kept = delivery.runtime.texts.of(previous)
    if "awaited" not in kept or (record := delivery.runtime.records.find(previous)) is None:
        return None
    awaited = msgspec.json.decode(kept["awaited"], type=_Awaited)
    if awaited.calls != calls or awaited.until < time.time() or record.decision.mission != routed.decision.mission:
        return None
    resumed = delivery.runtime.resume(record, awaited.request)
    delivery.receipts.link(routed.decision, resumed.decision.id)
    return resumed
