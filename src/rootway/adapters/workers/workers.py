"""Gives a task to an agent, once. Whether it may have the task is decided before it gets here."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Final, Protocol

from rootway.adapters.failures import FailedError, import_extra
from rootway.adapters.http import Http
from rootway.adapters.pool import Adapter, Pool
from rootway.adapters.workers.endpoint import EndpointWorker
from rootway.adapters.workers.python import PythonWorker
from rootway.adapters.workers.replies import OnText
from rootway.contracts.work import Task, WorkResult
from rootway.contracts.workers import Agent

_RUN_BY_THE_ENGINE: Final = "instructions", "tool"


class Worker(Adapter, Protocol):
    async def run(self, task: Task, on_text: OnText | None) -> WorkResult: ...


class Workers(Pool[Worker]):
    def __init__(self, agents: Mapping[str, Agent], folder: Path, http: Http) -> None:
        super().__init__((name for name, agent in agents.items() if agent.kind not in _RUN_BY_THE_ENGINE), self._new)
        self._agents = agents
        self._folder = folder
        self._http = http

    async def run(self, name: str, task: Task, on_text: OnText | None = None) -> WorkResult:
        """`on_text` gets all of an answer's text as it comes, in one piece or in many."""
        try:
            return await (await self._get(name)).run(task, on_text)
        except FailedError as error:
            return error.failure

    async def _new(self, name: str) -> Worker:
        agent = self._agents[name]
        if agent.python is not None:
            return PythonWorker(agent.python, self._folder, agent.timeout)
        if agent.http is not None:
            return EndpointWorker(agent.http, agent.key_env, agent.timeout, self._http)
        # The SDK's deprecated tracing is on by default and copies errors, which may quote the user, into spans.
        os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
        a2a = await import_extra("rootway.adapters.workers.a2a", "a2a")
        worker: Worker = a2a.A2AWorker(agent.a2a, agent.key_env, agent.timeout)
        return worker
