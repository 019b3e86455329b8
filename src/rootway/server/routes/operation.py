"""Health, status, metrics, reloading, and the API's own description."""

import os
from importlib.metadata import version
from typing import Any, Literal

from msgspec import Struct

from rootway.contracts.decision import Mode
from rootway.contracts.rendering import timestamp
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.openapi import document
from rootway.server.pressure import Work
from rootway.server.replies import Reply

api = Api("Operation")


class Health(Struct):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    modes: tuple[Mode, ...] = ()


class ActiveMode(Struct):
    mode: Mode
    cause: str
    since: str


class Status(Struct):
    """Of the worker that answered."""

    version: str
    pid: int
    started: str
    state: str
    missions: int
    config_problem: str | None
    modes: list[ActiveMode]
    shedding: tuple[Work, ...]
    in_progress: int
    records_queued: int
    records_dropped: int


@api.route("GET", "/health", may="public")
async def health(call: Call) -> Health:
    """The process is alive."""
    return Health()


@api.route("GET", "/ready", may="any")
async def ready(call: Call) -> Readiness:
    """Turns can be taken: the store answered, and the server is not overloaded. Otherwise 503."""
    return Readiness(modes=call.runtime.modes.active)


@api.route("GET", "/v1/status", may="monitor")
def status(call: Call) -> Status:
    """The state in force, active degradation modes, and load."""
    server, runtime, problem = call.server, call.runtime, call.server.reloader.problem
    return Status(
        version("rootway"),
        os.getpid(),
        timestamp(server.started),
        runtime.live.effective.id,
        len(runtime.live.config.missions),
        problem if call.may("operate") else problem and "the edited config was refused",
        [ActiveMode(d.mode, d.cause, timestamp(d.since)) for d in runtime.modes.details()],
        server.pressure.shed,
        server.in_progress,
        runtime.recorder.queued,
        runtime.recorder.dropped,
    )


@api.route("POST", "/v1/reload", may="operate")
def reload(call: Call) -> Status:
    """Read the config again now. A broken one is refused with 422, and the old one stays."""
    call.server.reloader.reload()
    return status(call)


@api.route("GET", "/metrics", may="monitor", returns="text/plain")
def metrics(call: Call) -> Reply:
    """Prometheus metrics, summed over the workers."""
    return call.server.metrics.exposition()


@api.route("GET", "/openapi.json", may="any")
def openapi(call: Call) -> dict[str, Any]:
    """This document."""
    return document(call.server.endpoints)
