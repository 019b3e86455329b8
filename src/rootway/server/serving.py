"""Running the server: in this process, or in several that share a port and a state."""

import asyncio
import ctypes
import gc
import logging
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Final

import uvicorn
from msgspec import Struct

from rootway.contracts.errors import InputError, RootwayError
from rootway.contracts.turn import OPERATOR
from rootway.router import Router
from rootway.server.access import operator_secret
from rootway.server.app import Server
from rootway.server.connection import Connection
from rootway.server.listening import BACKLOG, address_of, for_each_worker, listen
from rootway.server.logs import JsonLog
from rootway.server.metrics import SHARED_FOLDER
from rootway.store import keys

_TRACE_ENDPOINTS: Final = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_KEEP_ALIVE: Final = 75
"""Seconds. Longer than load balancers keep an idle connection, so that they never send into a closing one."""


class Plan(Struct, frozen=True, kw_only=True):
    config: Path
    state: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    grace: int = 60
    """Seconds that requests in progress get to finish, at shutdown."""
    extensions: Sequence[Callable[[Server], None]] = ()
    """Each adds to every worker's server, so it must be importable by name."""


def serve(plan: Plan, announce: Callable[[str, str | None], None]) -> None:
    """Serve until a signal comes. `announce` gets the address, and the operator's key if this start made it.

    By then a signal gives a clean stop.
    """
    with (
        Router.from_file(plan.config, plan.state) as router,
        listen(plan.host, plan.port, plan.workers > 1) as listener,
    ):
        if plan.workers > 1 and router.runtime.store.in_memory:
            raise InputError("workers cannot share :memory:; give --state a folder or a PostgreSQL URL")
        _allow_many_connections()
        ready = partial(announce, address_of(listener), _first_key(router))
        if plan.workers == 1:
            _run_here(router, plan, listener, ready)
        else:
            router.close()
            _supervise(plan, listener, ready)


def configure(build: Callable[[], Server], grace: int, workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        build,
        factory=True,
        interface="asgi3",
        http=Connection,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        workers=workers,
        backlog=BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=grace,
        timeout_worker_healthcheck=60,
    )


def _first_key(router: Router) -> str | None:
    db = router.runtime.store.facts
    if operator_secret() or any(key.principal.oversees for key in keys.listing(db)):
        return None
    return keys.issue(db, OPERATOR, reads_text=True, id=keys.FIRST)[1]


def _run_here(router: Router, plan: Plan, listener: socket.socket, ready: Callable[[], None]) -> None:
    engine = uvicorn.Server(configure(partial(_equip, router, plan), plan.grace))
    # uvicorn raises the signal again once it has shut down, which would make a clean stop look like a kill.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: setattr(engine, "should_exit", True))
    ready()
    engine.run([listener])


def _supervise(plan: Plan, listener: socket.socket, ready: Callable[[], None]) -> None:
    from uvicorn.supervisors import Multiprocess

    with tempfile.TemporaryDirectory(prefix="rootway-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        supervisor = Multiprocess(
            configure(partial(_worker, plan), plan.grace, plan.workers), for_each_worker(listener)
        )
        ready()
        supervisor.run()


def _worker(plan: Plan) -> Server:
    try:
        router = Router.from_file(plan.config, plan.state)
    except RootwayError as error:
        sys.exit(f"Error: {error}")
    server = _equip(router, plan)
    server.jobs.append(partial(_follow_parent, os.getppid()))
    return server


def _equip(router: Router, plan: Plan) -> Server:
    log = JsonLog()
    logging.basicConfig(handlers=[log], force=True)
    logging.getLogger("rootway").setLevel(logging.INFO)
    server = Server(router)
    server.closing.callback(log.close)
    server.closing.callback(router.close)
    server.reporters.append(log.request)
    if any(map(os.environ.get, _TRACE_ENDPOINTS)):
        _trace(server)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: server.reloader.request())
    for extend in plan.extensions:
        extend(server)
    # What start-up loaded lives for good, and collecting garbage need not walk it while streams wait.
    gc.freeze()
    _give_back_freed_memory(router)
    return server


def _trace(server: Server) -> None:
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        from rootway.server.traces import Traces
    except ImportError:
        logging.getLogger("rootway").warning("an OTLP endpoint is set, but traces need rootway's `otel` extra")
    else:
        Traces(server, OTLPSpanExporter())


async def _follow_parent(parent: int) -> None:
    """A worker whose supervisor was killed would keep the port."""
    while os.getppid() == parent:
        await asyncio.sleep(0.5)
    signal.raise_signal(signal.SIGTERM)


def _allow_many_connections() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _give_back_freed_memory(router: Router) -> None:
    """glibc keeps what each thread has freed, so a busy server would seem to grow although it holds no more."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        router.runtime.upkeep.every(5, partial(trim, 0), first_after=5)
