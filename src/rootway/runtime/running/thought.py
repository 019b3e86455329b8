"""Questions that the router itself puts to a model. They go through the same provider stack as any work."""

import asyncio
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Emit
from rootway.contracts.config import Config
from rootway.contracts.evidence import Evidence
from rootway.contracts.execution import ModelReasoning, ModelStep
from rootway.contracts.providers import Need, Served, Service
from rootway.contracts.record import Intake
from rootway.contracts.terms import DataClass
from rootway.contracts.thread import Head
from rootway.contracts.turn import Principal
from rootway.engine.delivery.requests import Stage
from rootway.engine.delivery.tool_loop import serve
from rootway.engine.requests import AskModel
from rootway.routing.policy import Budget
from rootway.routing.questions import ModelQuestion, Option, ask
from rootway.runtime.driver import Routed
from rootway.runtime.live import LiveState
from rootway.runtime.running.driver import ModelDriver
from rootway.runtime.running.kit import Kit

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

SHAPING_BUDGET: Final = Budget("deliberative", candidates=20, passes=1, context_characters=2000, seconds=10.0, cost=0.1)
"""Shaping's own: it owes nothing to what routing has spent."""
_UNRELATED_BELOW: Final = 0.15
_SHARE_OF_ONE_CALL: Final = 0.6
"""Of the budget's time. A model that hangs then fails in time for the next to answer, and for health to learn of it."""


class Thought:
    def __init__(self, delivery: "Delivery") -> None:
        self._delivery = delivery
        self._runtime = delivery.runtime

    async def route(self, request: AskModel, text: str, intake: Intake, live: LiveState) -> Evidence | None:
        if not request.candidates:
            return None
        missions = live.config.missions
        options = tuple(
            Option(name, missions[name].description, missions[name].examples) for name in request.candidates
        )
        recent = await self._last_exchange(request, intake.snapshot.head, live)
        question = ModelQuestion(request.kind, text, options, request.current, recent)
        providers = live.governor.providers_for_thought(intake.principal, self._runtime.notices.authority, request.data)
        return await self._adjudicate(intake.id, question, request.budget, request.data, providers, live)

    async def capability(self, routed: Routed, capabilities: tuple[str, ...], kit: Kit) -> str | None:
        """By a model where the config allows one, and otherwise by the encoder."""
        live, permit, budget = routed.live, routed.permit, SHAPING_BUDGET
        text = (routed.request or "")[: budget.context_characters]
        options = tuple(Option(name, _described(name, live.config)) for name in capabilities)
        if live.config.reasoning is None or permit is None or len(options) > budget.candidates:
            return await asyncio.to_thread(_nearest, text, options, kit)
        question = ModelQuestion("capability", text, options)
        evidence = await self._adjudicate(permit.decision, question, budget, permit.data, permit.providers, live)
        return evidence.missions[0] if evidence and evidence.missions else None

    async def assist(self, principal: Principal, chat: ChatRequest, data: DataClass, emit: Emit | None) -> Served:
        """A request that is no turn, such as a front end's for a title: the lightest model, and no tools."""
        runtime = self._runtime
        await runtime.store.facts.soon(runtime.notices.refresh)
        need = Need(
            "light", data, runtime.live.governor.providers_for_thought(principal, runtime.notices.authority, data)
        )
        with self._delivery.kits.of(runtime.live) as kit:
            request = replace(chat, tools=(), tool_choice="auto", forced_tool=None)
            return await ModelDriver(self._delivery, kit, emit).run(serve(need, request, emit is not None))

    async def _last_exchange(self, request: AskModel, head: Head, live: LiveState) -> tuple[str, ...]:
        """The thread's last turn and its reply. A private one is shown only to a local model."""
        if not (request.current and request.budget.lookups and head.last_work):
            return ()
        mission = self._runtime.notices.corrected_to.get(head.last_work, head.last_mission)
        if (head.private or mission in live.governor.local_only) and request.data != "local_only":
            return ()
        kept = await asyncio.to_thread(self._runtime.texts.of, head.last_work)
        return tuple(kept[kind].decode() for kind in ("turn", "reply") if kind in kept)

    async def _adjudicate(
        self,
        decision: str,
        question: ModelQuestion,
        budget: Budget,
        data: DataClass,
        providers: frozenset[str],
        live: LiveState,
    ) -> Evidence | None:
        reasoning = live.config.reasoning or ModelReasoning()
        ceiling = budget.cost if reasoning.ceiling is None else reasoning.ceiling
        need = Need(reasoning.needs, data, providers, ceiling=ceiling)
        services: list[Service] = []
        try:
            with self._delivery.kits.of(live) as kit:
                driver = ModelDriver(self._delivery, kit, patience=budget.seconds * _SHARE_OF_ONE_CALL)
                async with asyncio.timeout(budget.seconds):
                    return await driver.run(_passes(question, budget, need, services))
        except TimeoutError:
            return None
        finally:
            if services:
                self._runtime.recorder.attach(decision, "thought", tuple(map(ModelStep, services)))


def _passes(question: ModelQuestion, budget: Budget, need: Need, services: list[Service]) -> Stage[Evidence | None]:
    asking, said = ask(question, budget.passes), None
    while True:
        try:
            request = asking.send(said)
        except StopIteration as done:
            evidence: Evidence | None = done.value
            return evidence
        served = yield from serve(need, request)
        services.append(served.service)
        need = replace(need, ceiling=(need.ceiling or 0.0) - served.service.cost)
        said = served.reply.text if served.reply else None


def _described(capability: str, config: Config) -> str:
    return " ".join(agent.description for agent in config.agents.values() if capability in agent.capabilities).strip()


def _nearest(text: str, options: tuple[Option, ...], kit: Kit) -> str | None:
    vectors = kit.vectors_of(tuple(f"{option.name.replace('_', ' ')}. {option.description}" for option in options))
    if vectors is None or kit.live.encoder is None:
        return None
    closeness = vectors @ kit.live.encoder.encode([text])[0]
    return options[int(closeness.argmax())].name if closeness.max() >= _UNRELATED_BELOW else None
