"""Gathers the conversation that a worker is given."""

import asyncio
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Image, Message
from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError, StoreError
from rootway.contracts.record import Exchange
from rootway.governance.permit import Permit
from rootway.runtime.driver import Routed
from rootway.runtime.texts import may_be_unwritten
from rootway.runtime.upkeep import TICK
from rootway.shaping.context import Sight, visible_messages
from rootway.shaping.shape import duty_of
from rootway.store import content, ledger

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime


def turn_index(chat: ChatRequest) -> int:
    for index in range(len(chat.messages) - 1, -1, -1):
        if chat.messages[index].role == "user":
            return index
    raise InputError("the conversation has no user message")


async def conversation(
    runtime: "Runtime", routed: Routed, permit: Permit, request: str, chat: ChatRequest | None, origin: str | None
) -> ChatRequest:
    """Without the caller's own messages, the history is the thread's as the router kept it."""
    if chat is None:
        turns = routed.live.config.delivery.history_turns
        exchanges = await _exchanges(runtime, routed, 3 * turns) if turns else []
        sight = _sight(runtime, routed, permit)
        seen = [exchange.id for exchange in exchanges if sight.covers(exchange)][:turns]
        earlier = await runtime.store.facts.soon(_kept_messages, runtime, seen) if seen else []
        return ChatRequest((*earlier, Message("user", request)))
    at = turn_index(chat)
    earlier, turn = list(chat.messages[:at]), chat.messages[at]
    if any(message.role != "system" for message in earlier):
        exchanges = await _exchanges(runtime, routed, 2 * len(earlier) + 20)
        exchanges = [exchange for exchange in exchanges if origin is None or exchange.id < origin]
        matching = (earlier, exchanges, _sight(runtime, routed, permit), runtime.fingerprint)
        earlier = await runtime.store.facts.soon(visible_messages, *matching, lambda id: _carried_request(runtime, id))
    if routed.decision.follows or routed.record.intake.directives.command:
        images = () if isinstance(turn.content, str) else tuple(p for p in turn.content if isinstance(p, Image))
        turn = Message("user", (request, *images) if images else request)
    return replace(chat, messages=(*earlier, turn, *chat.messages[at + 1 :]))


async def newest_other_turn(runtime: "Runtime", routed: Routed, after: str) -> str | None:
    """The thread's latest decision since `after` that gave this mission different words."""
    for exchange in await _exchanges(runtime, routed, 20):
        ours = exchange.disposition == "routed" and exchange.mission == routed.decision.mission
        if ours and exchange.id > after and exchange.fingerprint != routed.record.fingerprint:
            return exchange.id
    return None


def _sight(runtime: "Runtime", routed: Routed, permit: Permit) -> Sight:
    state, config = routed.live.effective, routed.live.config
    referred = [
        mission
        for mission in routed.record.intake.directives.references
        if state.governor.rule(permit.principal, mission, runtime.notices.authority, directed=True).verdict == "allowed"
    ]
    stays_local = permit.data == "local_only" or (
        all(config.providers[name].local for name in permit.providers)
        and all(config.agents[name].local for name in permit.agents)
        and all(config.tools[name].local for name in permit.tools)
    )
    has_private = state.eligibility.private or (config.general and config.general.data == "local_only")
    return Sight(frozenset((permit.mission, *referred)), permit.data == "local_only", stays_local or not has_private)


async def _exchanges(runtime: "Runtime", routed: Routed, limit: int) -> list[Exchange]:
    """The thread's earlier turns, newest first. Another worker may need a moment to write the last one."""
    decision, previous = routed.decision, routed.previous
    if decision.thread is None or (previous is None and routed.record.intake.resumption is None):
        return []
    while True:
        found = await runtime.store.facts.soon(_read_exchanges, runtime, decision, limit)
        if previous is None or not may_be_unwritten(previous) or any(exchange.id == previous for exchange in found):
            return found
        await asyncio.sleep(TICK / 4)


def _read_exchanges(runtime: "Runtime", decision: Decision, limit: int) -> list[Exchange]:
    thread, asker = decision.thread or "", decision.principal
    queued = [
        ledger.exchange_of(record)
        for record in runtime.recorder.unwritten_records()
        if record.decision.thread == thread
        and (record.decision.principal.id, record.decision.principal.user) == (asker.id, asker.user)
    ]
    try:
        stored = ledger.exchanges(runtime.store.facts, asker, thread, limit)
    except StoreError as error:
        runtime.modes.fail("reduced-context", str(error))
        stored = []
    earlier = {exchange for exchange in (*queued, *stored) if exchange.id != decision.id}
    return sorted((_as_corrected(runtime, exchange) for exchange in earlier), key=lambda e: e.id, reverse=True)


def _as_corrected(runtime: "Runtime", exchange: Exchange) -> Exchange:
    """A corrected turn leaves its old mission's history, and takes on its new mission's protection."""
    mission = runtime.notices.corrected_to.get(exchange.id)
    if mission is None:
        return exchange
    private = exchange.private or duty_of(runtime.live.config, mission).data == "local_only"
    return exchange._replace(mission=mission, disposition="routed", private=int(private))


def _kept_messages(runtime: "Runtime", newest_first: list[str]) -> list[Message]:
    kept: dict[str, dict[str, bytes]] = {id: {} for id in reversed(newest_first)}
    for item in runtime.recorder.unwritten_texts():
        if item.decision in kept:
            kept[item.decision][item.kind] = item.body
    try:
        for id, kind, body in content.get_readable(runtime.store.texts, newest_first):
            kept[id][kind] = body
    except StoreError as error:
        runtime.modes.fail("reduced-context", str(error))
    messages = []
    for texts in kept.values():
        if "reply" in texts and (request := texts.get("request", texts.get("turn"))) is not None:
            messages += [Message("user", request.decode()), Message("assistant", texts["reply"].decode())]
    return messages


def _carried_request(runtime: "Runtime", decision: str) -> str | None:
    try:
        request = runtime.texts.of(decision).get("request")
    except StoreError:
        return None
    return None if request is None else request.decode()
