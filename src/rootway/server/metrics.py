"""Prometheus metrics. Labels come from the config and closed vocabularies, never from a request."""

import asyncio
import os
import time
from functools import cache
from typing import TYPE_CHECKING, Final, get_args

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector, mark_process_dead
from prometheus_client.process_collector import ProcessCollector

from rootway.contracts.decision import Decision, Mode
from rootway.contracts.providers import Attempt
from rootway.server.call import Call
from rootway.server.replies import Reply

if TYPE_CHECKING:
    from rootway.server.app import Server

SHARED_FOLDER: Final = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that names the folder through which workers share their numbers."""
_BUCKETS: Final = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)


class Metrics:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(name, about, labels, "rootway", registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(name, about, labels, "rootway", registry=registry, multiprocess_mode="livemax")

        seconds = Histogram(
            "rootway_request_seconds", "Time to the last byte.", ["route"], registry=registry, buckets=_BUCKETS
        )
        # Looking a child up by its labels costs more than counting.
        self._seconds = cache(seconds.labels)
        self._requests = cache(counter("requests", "Requests.", "route", "status").labels)
        self._decisions = cache(counter("decisions", "Decisions.", "mission", "disposition", "rung").labels)
        self._calls = cache(counter("model_calls", "Calls to models.", "provider", "model", "outcome").labels)
        self._tokens = cache(counter("tokens", "Tokens used.", "provider", "model", "kind").labels)
        self._cost = cache(counter("cost", "Spend, in the config's currency.", "provider", "model").labels)
        self._over_provisioned = cache(
            counter("over_provisioned_calls", "Calls to a model above the tier needed.", "provider", "model").labels
        )
        self._in_progress = Gauge(
            "rootway_requests_in_progress", "Requests in progress.", registry=registry, multiprocess_mode="livesum"
        )
        self._modes = gauge("mode", "1 while a degradation mode is active.", "mode")
        self._delay = gauge("loop_delay_seconds", "How late the event loop runs.")
        self._shed = gauge("shedding_level", "How many kinds of work are being shed, from 0 to 7.")
        self._queued = gauge("records_queued", "Entries that wait to be written.")
        self._dropped = gauge("records_dropped", "Entries that the recorder has dropped.")
        self._bad_markers = gauge("markers_refused", "Markers in agents' replies that were invalid or too many.")
        self._refused = gauge("config_refused", "1 while the config on disk is not the one in force.")

    def count(self, call: Call) -> None:
        self._requests(call.route, call.status).inc()
        self._seconds(call.route).observe(time.time() - call.started)
        if call.decision:
            self.count_decision(call.decision)

    def count_decision(self, decision: Decision) -> None:
        self._decisions(decision.mission or "", decision.disposition, decision.rung).inc()

    def count_attempt(self, attempt: Attempt) -> None:
        model = (attempt.provider, attempt.model)
        self._calls(*model, attempt.failure.kind if attempt.failure else "answered").inc()
        self._tokens(*model, "input").inc(max(0, attempt.usage.input))
        self._tokens(*model, "output").inc(max(0, attempt.usage.output))
        self._cost(*model).inc(max(0, attempt.cost))
        if attempt.over_provisioned:
            self._over_provisioned(*model).inc()

    async def watch(self) -> None:
        try:
            while True:
                self._sample()
                await asyncio.sleep(1)
        finally:
            if SHARED_FOLDER in os.environ:
                mark_process_dead(os.getpid())  # type: ignore[no-untyped-call]

    def exposition(self) -> Reply:
        self._sample()
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
        return Reply(generate_latest(registry), 200, [(b"content-type", CONTENT_TYPE_LATEST.encode())])

    def _sample(self) -> None:
        server, runtime = self._server, self._server.router.runtime
        self._in_progress.set(server.in_progress)
        self._delay.set(server.pressure.delay)
        self._shed.set(len(server.pressure.shed))
        self._queued.set(runtime.recorder.queued)
        self._dropped.set(runtime.recorder.dropped + runtime.colony.dropped_facts)
        self._bad_markers.set(runtime.colony.refused_markers)
        self._refused.set(server.reloader.problem is not None)
        for mode in get_args(Mode):
            self._modes.labels(mode).set(mode in runtime.modes.active)
