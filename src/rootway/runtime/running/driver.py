"""Answers the requests of `deliver` from the real world."""

import asyncio
import time
from collections.abc import Awaitable, Coroutine
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any, Final, TypeVar

from msgspec.structs import replace

from rootway.contracts.chat import Emit
from rootway.contracts.errors import StoreError
from rootway.contracts.providers import CallResult, ModelCall, Plan
from rootway.contracts.terms import DataClass
from rootway.contracts.work import WorkResult
from rootway.engine.delivery import requests
from rootway.engine.delivery.requests import Stage, Timed
from rootway.engine.requests import ReadAuthority
from rootway.environment import Work
from rootway.providers.selection import select
from rootway.runtime.driver import Routed
from rootway.runtime.running.claims import Claim
from rootway.runtime.running.kit import Kit

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

T = TypeVar("T")

NESTING: Final[ContextVar[tuple[int, DataClass]]] = ContextVar("nesting", default=(0, "any"))
"""The depth and the least protection of any turn that an agent or a tool in this process gives to a router itself."""


class ModelDriver:
    """Enough for thought, which only ever calls models. `patience` shortens every provider's timeout."""

    def __init__(self, delivery: "Delivery", kit: Kit, emit: Emit | None = None, patience: float | None = None) -> None:
        self.delivery, self.kit, self.emit, self._patience = delivery, kit, emit, patience

    async def run(self, stage: Stage[T]) -> T:
        answer: Any = None
        while True:
            try:
                request = stage.send(answer)
            except StopIteration as done:
                result: T = done.value
                return result
            answer = await self.answer(request)

    async def answer(self, request: requests.Request) -> object:
        if isinstance(request, ModelCall):
            return await self._call_model(request)
        if isinstance(request, requests.PlanModels):
            return await self._plan(request)
        raise RuntimeError(f"nothing answers {type(request).__name__}")

    async def _plan(self, request: requests.PlanModels) -> Plan:
        fleet = self.delivery.fleet
        if not fleet.loaded:
            await asyncio.to_thread(fleet.load)
        return select(self.kit.catalog, request.need, request.request, fleet.health, fleet.spent, time.time())

    async def _call_model(self, call: ModelCall) -> CallResult:
        fleet, entry = self.delivery.fleet, call.entry
        if self._patience and self._patience < entry.host.timeout:
            call = replace(call, entry=replace(entry, host=replace(entry.host, timeout=self._patience)))
        fleet.begin(call.entry)
        result = await self.delivery.models.call(call, self.emit, partial(fleet.spend, call.entry.provider))
        fleet.record(result.attempt)
        for notify in self.delivery.on_attempt:
            notify(result.attempt)
        return result


class WorkDriver(ModelDriver):
    def __init__(
        self, delivery: "Delivery", kit: Kit, emit: Emit | None, routed: Routed, claim: Claim | None, depth: int
    ) -> None:
        super().__init__(delivery, kit, emit)
        self.routed, self.claim, self._depth = routed, claim, depth
        self._work: Work | None = None

    def release(self) -> None:
        """An agent whose work was cut short takes no blame for it."""
        if self._work is not None:
            self._finish(requests.Release("excused"))

    async def answer(self, request: requests.Request) -> object:
        match request:
            case ModelCall() | requests.PlanModels():
                return await super().answer(request)
            case requests.Dispatch() | requests.CallTool():
                outer = NESTING.set((self._depth + 1, self.routed.decision.data))
                try:
                    return await self._act(request)
                finally:
                    NESTING.reset(outer)
            case requests.WriteReceipt() | ReadAuthority():
                return await self._ask_store(request)
            case requests.ListTools(sources):
                return await self._at_home(sources, self.kit.toolbox.list(sources))
            case requests.PrepareCall(name):
                config = self.routed.live.config
                preparing = self.kit.toolbox.direct(config.agents[name], self.routed.request or "")
                return await self._at_home(config.agents[name].tool_sources(config.tools), preparing)
            case requests.CheckCall(tool, arguments):
                return await asyncio.to_thread(self.kit.toolbox.check, tool, arguments)
        return await self._choose(request)

    def _at_home(self, sources: tuple[str, ...], work: Coroutine[Any, Any, T]) -> Awaitable[T]:
        """An MCP server is kept on the private loop, so that it is one process, which no caller's loop takes down."""
        tools = self.routed.live.config.tools
        if any(tools[name].mcp for name in sources):
            return asyncio.wrap_future(self.delivery.loop.submit(work))
        return work

    async def _choose(self, request: requests.Request) -> object:
        colony, routed = self.delivery.runtime.colony, self.routed
        match request:
            case requests.RankAgents(agents, capability, fallback, may_probe):
                await colony.load()
                mission = routed.permit.mission if routed.permit else ""
                return colony.choose(
                    mission, agents, capability=capability, fallback_capability=fallback, probe=may_probe
                )
            case requests.Engage(choice, agent):
                self._work = colony.begin(choice, agent, routed.decision.id)
                return await colony.markers_for(self._work)
            case requests.Release():
                self._finish(request)
            case requests.Adjudicate(capabilities):
                return await self.delivery.thought.capability(routed, capabilities, self.kit)
        return None

    def _finish(self, release: requests.Release) -> None:
        work, self._work = self._work, None
        if work is not None:
            self.delivery.runtime.colony.finish(work, release.ending, release.markers)

    async def _ask_store(self, request: requests.WriteReceipt | ReadAuthority) -> object:
        runtime = self.delivery.runtime
        try:
            if isinstance(request, ReadAuthority):
                return await runtime.store.facts.soon(runtime.notices.refresh)
            return self.claim and await self.delivery.receipts.attempt(self.claim, self.routed, request.target)
        except StoreError as error:
            runtime.modes.fail("telemetry-reduced", str(error))
            return None

    async def _act(self, request: requests.Dispatch | requests.CallTool) -> Timed:
        began, streamed = time.perf_counter(), False
        outcome: object
        if isinstance(request, requests.CallTool):
            call = self.kit.toolbox.call(request.tool, request.arguments, request.key)
            outcome = await self._at_home((request.tool.source,), call)
        elif self.emit is None or self.routed.live.config.agents[request.agent].http:
            outcome = await self.kit.workers.run(request.agent, request.task)
        else:
            outcome, streamed = await self._stream(request, self.emit)
        if self.claim:
            self.claim.heard(outcome)
        return Timed(outcome, time.perf_counter() - began, streamed)

    async def _stream(self, request: requests.Dispatch, emit: Emit) -> tuple[WorkResult, bool]:
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        working: asyncio.Task[WorkResult] = asyncio.create_task(
            self.kit.workers.run(request.agent, request.task, pieces.put_nowait)
        )
        working.add_done_callback(lambda _: pieces.put_nowait(None))
        streamed = False
        try:
            while (piece := await pieces.get()) is not None:
                streamed = streamed or bool(piece)
                await emit(piece)
        finally:
            working.cancel()
        return working.result(), streamed
