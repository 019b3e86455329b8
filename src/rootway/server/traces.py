"""OpenTelemetry spans, made after the response from what the request recorded. None holds text."""

from typing import TYPE_CHECKING, Any, Final

from opentelemetry import propagate, trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.trace import SpanKind, StatusCode

from rootway.contracts.providers import Attempt
from rootway.server.call import CURRENT, Call

if TYPE_CHECKING:
    from rootway.server.app import Server

_NANOS: Final = 1e9
_CARRIED: Final = ("traceparent", "tracestate")


class Traces:
    def __init__(self, server: "Server", exporter: SpanExporter) -> None:
        self.provider = provider = TracerProvider(resource=_resource())
        provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = provider.get_tracer("rootway")
        server.reporters.append(self._report)
        server.router.delivery.on_attempt.append(_note)
        server.closing.callback(provider.shutdown)

    def _report(self, call: Call) -> None:
        if call.route == "/health" or "telemetry" in call.server.pressure.shed:
            return
        method, decision = call.scope["method"], call.decision
        carried = {name: call.headers.get(name.encode(), b"").decode("latin-1") for name in _CARRIED}
        attributes = {"http.request.method": method, "http.route": call.route, "http.response.status_code": call.status}
        span = self._tracer.start_span(
            f"{method} {call.route}",
            propagate.extract(carried),
            SpanKind.SERVER,
            attributes,
            start_time=int(call.started * _NANOS),
        )
        if decision:
            span.set_attributes(
                {
                    "rootway.decision": decision.id,
                    "rootway.mission": decision.mission or "",
                    "rootway.disposition": decision.disposition,
                    "rootway.rung": decision.rung,
                    "rootway.confidence": decision.confidence.grade,
                    "rootway.data": decision.data,
                }
            )
        for attempt in call.attempts:
            self._report_attempt(attempt, trace.set_span_in_context(span))
        if call.error:
            span.set_attribute("error.type", call.error)
            span.set_status(StatusCode.UNSET if 400 <= call.status < 500 else StatusCode.ERROR)
        span.end()

    def _report_attempt(self, attempt: Attempt, parent: Context) -> None:
        attributes: dict[str, Any] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": attempt.provider,
            "gen_ai.request.model": attempt.model,
            "gen_ai.usage.input_tokens": attempt.usage.input,
            "gen_ai.usage.output_tokens": attempt.usage.output,
        }
        began = int((attempt.at - attempt.seconds) * _NANOS)
        span = self._tracer.start_span(f"chat {attempt.model}", parent, SpanKind.CLIENT, attributes, start_time=began)
        if attempt.failure:
            span.set_attribute("error.type", attempt.failure.kind)
            span.set_status(StatusCode.ERROR)
        span.end(int(attempt.at * _NANOS))


def _note(attempt: Attempt) -> None:
    if call := CURRENT.get():
        call.attempts.append(attempt)


def _resource() -> Resource:
    found = Resource.create()
    unnamed = str(found.attributes["service.name"]).startswith("unknown_service")
    return found.merge(Resource({"service.name": "rootway"})) if unnamed else found
