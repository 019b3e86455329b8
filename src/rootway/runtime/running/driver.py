"""Answers the requests of `deliver` from the real world."""

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from rootway.contracts.chat import Emit
from rootway.contracts.errors import StoreError
from rootway.contracts.providers import CallResult, ModelCall, Plan
from rootway.contracts.work import WorkResult
from rootway.engine.delivery import requests
from rootway.engine.delivery.requests import Stage, Timed
from rootway.engine.requests import ReadAuthority
from rootway.environment import Work
from rootway.providers.selection import select
from rootway.runtime.driver import Routed
from rootway.runtime.running.kit import Kit
from rootway.runtime.running.receipts import Claim

if TYPE_CHECKING:
    from rootway.runtime.running.delivery import Delivery

T = TypeVar("T")


class ModelDriver:
    """Enough for thought, which only ever calls models."""

    def __init__(self, delivery: "Delivery", kit: Kit, emit: Emit | None = None) -> None:
        self.delivery, self.kit, self.emit = delivery, kit, emit

    async def run(self, stage: Stage[T]) -> T:
        answer: Any = None
        while True:
            try:
                request = stage.send(answer)
            except StopIteration as done:
                result: T = done.value
                return result
            if isinstance(request, ModelCall):
                answer = await self._call_model(request)
            elif isinstance(request, requests.PlanModels):
                answer = await self._plan(request)
            else:
                answer = await self.answer(request)

    async def answer(self, request: requests.Request) -> object:
        raise RuntimeError(f"thought may not ask for {type(request).__name__}")

    async def _plan(self, request: requests.PlanModels) -> Plan:
        fleet = self.delivery.fleet
        if not fleet.loaded:
            await asyncio.to_thread(self.delivery.load_fleet)
        return select(self.kit.catalog, request.need, request.request, fleet.health, fleet.spent, time.time())

    async def _call_model(self, call: ModelCall) -> CallResult:
        fleet = self.delivery.fleet
        fleet.begin(call.entry)
        result = await self.delivery.models.call(call, self.emit, partial(fleet.spend, call.entry.provider))
        fleet.record(result.attempt)
        return result


class WorkDriver(ModelDriver):
    def __init__(self, delivery: "Delivery", kit: Kit, emit: Emit | None, routed: Routed, claim: Claim | None) -> None:
        super().__init__(delivery, kit, emit)
        self.routed, self.claim = routed, claim
        self._work: Work | None = None

    def release(self) -> None:
        """An agent whose work was cut short takes no blame for it."""
        if self._work is not None:
            self._finish(requests.Release("excused"))

    async def answer(self, request: requests.Request) -> object:
        colony, routed = self.delivery.runtime.colony, self.routed
        match request:
            case requests.RankAgents(agents, capability, fallback, may_probe):
                mission = routed.permit.mission if routed.permit else ""
                return colony.choose(
                    mission, agents, capability=capability, fallback_capability=fallback, probe=may_probe
                )
            case requests.Engage(choice, agent):
                self._work = colony.begin(choice, agent, routed.decision.id)
                return colony.markers_for(self._work)
            case requests.Release():
                return self._finish(request)
            case requests.Dispatch():
                return await self._dispatch(request)
            case requests.Adjudicate(capabilities):
                return await self.delivery.thought.capability(routed, capabilities, self.kit)
            case requests.WriteReceipt() | ReadAuthority():
                return await self._ask_store(request)
        return await self._use_tools(request)

    def _finish(self, release: requests.Release) -> None:
        work, self._work = self._work, None
        if work is not None:
            self.delivery.runtime.colony.finish(work, release.ending, release.markers)

    async def _ask_store(self, request: requests.WriteReceipt | ReadAuthority) -> object:
        runtime = self.delivery.runtime
        try:
            if isinstance(request, ReadAuthority):
                return await runtime.store.facts.soon(runtime.notices.refresh)
            attempt = self.delivery.receipts.attempt
            return self.claim and await asyncio.to_thread(attempt, self.claim, self.routed, request.target)
        except StoreError as error:
            runtime.modes.fail("telemetry-reduced", str(error))
            return None

    async def _use_tools(self, request: requests.Request) -> object:
        toolbox = self.kit.toolbox
        match request:
            case requests.ListTools(sources):
                return await toolbox.list(sources)
            case requests.PrepareCall(agent):
                return await toolbox.direct(self.routed.live.config.agents[agent], self.routed.request or "")
            case requests.CheckCall(tool, arguments):
                return toolbox.check(tool, arguments)
            case requests.CallTool(tool, arguments, key):
                began = time.perf_counter()
                return Timed(await toolbox.call(tool, arguments, key), time.perf_counter() - began)
        raise RuntimeError(f"nothing answers {type(request).__name__}")

    async def _dispatch(self, request: requests.Dispatch) -> Timed:
        began, workers = time.perf_counter(), self.kit.workers
        if self.emit is None or self.routed.live.config.agents[request.agent].http:
            return Timed(await workers.run(request.agent, request.task), time.perf_counter() - began)
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        working: asyncio.Task[WorkResult] = asyncio.create_task(
            workers.run(request.agent, request.task, pieces.put_nowait)
        )
        working.add_done_callback(lambda _: pieces.put_nowait(None))
        streamed = False
        try:
            while (piece := await pieces.get()) is not None:
                streamed = streamed or bool(piece)
                await self.emit(piece)
        finally:
            working.cancel()
        return Timed(working.result(), time.perf_counter() - began, streamed)
