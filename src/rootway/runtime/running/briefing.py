"""Gathers the conversation that a worker is given."""

from itertools import chain
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Message
from rootway.contracts.providers import Provider
from rootway.contracts.record import Exchange
from rootway.contracts.workers import Agent, Tool
from rootway.governance.permit import Permit
from rootway.runtime.driver import Routed
from rootway.runtime.running.earlier import Ahead, EarlierTurns
from rootway.shaping.context import Sight, as_protected_now, visible_messages

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

SEARCHED_A_TURN: Final = 3
"""Exchanges that are looked at for each of `history_turns`, since some are other missions'."""


def depth_for(chat: ChatRequest) -> int:
    """How many exchanges a resent history is matched against. Each regenerated reply has one of its own."""
    return 2 * len(chat.messages) + 20


class Briefing:
    def __init__(self, runtime: "Runtime", routed: Routed, permit: Permit, ahead: Ahead | None) -> None:
        self._runtime, self._routed, self._permit = runtime, routed, permit
        self._earlier = EarlierTurns(runtime, routed, ahead)

    async def conversation(self, request: str, chat: ChatRequest | None, origin: str | None) -> ChatRequest:
        """Without the caller's own messages, the history is the thread's as the router kept it."""
        if chat is None:
            return ChatRequest((*await self._kept(), Message("user", request)))
        routed, at = self._routed, chat.turn_index()
        earlier, turn = list(chat.messages[:at]), chat.messages[at]
        if any(message.role != "system" for message in earlier):
            exchanges = [e for e in await self._exchanges(depth_for(chat)) if origin is None or e.id < origin]
            carried = await self._earlier.texts([exchange.id for exchange in exchanges if exchange.carried])
            requests = {id: texts["request"].decode() for id, texts in carried.items() if "request" in texts}
            earlier = visible_messages(earlier, exchanges, self._sight(), self._runtime.fingerprint, requests.get)
        if routed.decision.follows or routed.record.intake.directives.command:
            turn = turn.reworded(request)
        return replace(chat, messages=(*earlier, turn, *chat.messages[at + 1 :]))

    async def newest_other_turn(self, after: str) -> str | None:
        """The thread's latest decision since `after` that gave this mission different words."""
        routed = self._routed
        for exchange in self._as_now(await EarlierTurns(self._runtime, routed).exchanges(20)):
            ours = exchange.disposition == "routed" and exchange.mission == routed.decision.mission
            if ours and exchange.id > after and exchange.fingerprint != routed.record.fingerprint:
                return exchange.id
        return None

    async def _kept(self) -> list[Message]:
        turns = self._routed.live.config.delivery.history_turns
        if not (turns and (exchanges := await self._exchanges(SEARCHED_A_TURN * turns))):
            return []
        sight, messages = self._sight(), []
        seen = [exchange.id for exchange in exchanges if sight.covers(exchange)][:turns]
        for texts in (await self._earlier.dialogue(seen[::-1])).values():
            if "reply" in texts and (request := texts.get("request", texts.get("turn"))) is not None:
                messages += [Message("user", request.decode()), Message("assistant", texts["reply"].decode())]
        return messages

    async def _exchanges(self, depth: int) -> list[Exchange]:
        return self._as_now(await self._earlier.exchanges(depth))

    def _as_now(self, exchanges: list[Exchange]) -> list[Exchange]:
        corrected_to, private = self._runtime.notices.corrected_to, self._routed.live.governor.local_only
        if not (corrected_to or private):
            return exchanges
        return [as_protected_now(exchange, corrected_to, private) for exchange in exchanges]

    def _sight(self) -> Sight:
        live, permit, authority = self._routed.live, self._permit, self._runtime.notices.authority
        config = live.config
        referred = [
            mission
            for mission in self._routed.record.intake.directives.references
            if live.governor.rule(permit.principal, mission, authority, directed=True).verdict == "allowed"
        ]
        # A reply may quote what it was shown, and go on from there to any worker of the roster.
        workers: chain[Provider | Agent | Tool] = chain(
            config.providers.values(), config.agents.values(), config.tools.values()
        )
        is_private = permit.data == "local_only"
        unrecognised = is_private or not live.governor.local_only or all(worker.local for worker in workers)
        return Sight(frozenset((permit.mission, *referred)), is_private, unrecognised)
