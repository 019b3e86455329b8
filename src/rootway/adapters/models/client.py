"""Carries out a `ModelCall`, in whichever wire format its provider speaks."""

import asyncio
import time
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from rootway.adapters.failures import FailedError
from rootway.adapters.http import Http
from rootway.adapters.keys import key_in
from rootway.adapters.models.draft import Draft, conclude
from rootway.adapters.models.requests import fitted
from rootway.adapters.models.wires import WIRES, address
from rootway.contracts.chat import ChatRequest, Emit, Reply, Usage
from rootway.contracts.errors import InputError
from rootway.contracts.failures import ModelFailure
from rootway.contracts.providers import Attempt, CallResult, Entry, ModelCall, Provider
from rootway.providers.cost import measure, price, text_tokens


class Models:
    def __init__(self, http: Http) -> None:
        self._http = http

    async def call(
        self, call: ModelCall, emit: Emit | None = None, on_abandon: Callable[[float], None] | None = None
    ) -> CallResult:
        """Send once. A provider's fault is returned, never raised; cancelling this drops the upstream connection.

        When `call.stream` is set and there is a reply, all of its text has gone to `emit`. If the caller leaves
        part way, `on_abandon` is told the cost so far: otherwise hanging up early would evade every ceiling.
        """
        entry, draft, started = call.entry, Draft(), time.monotonic()
        try:
            outcome = await self._attempt(call, draft, emit if call.stream else None)
        except BaseException:
            if on_abandon and (cost := _cost(entry, _usage(draft, call.request))):
                on_abandon(cost)
            raise
        reply, failure = (outcome, None) if isinstance(outcome, Reply) else (None, outcome)
        usage = reply.usage if reply else _usage(draft, call.request)
        cost = _cost(entry, usage)
        seconds = time.monotonic() - started
        attempt = Attempt(
            entry.provider, entry.model, time.time(), seconds, usage, cost, failure, call.over_provisioned
        )
        return CallResult(attempt, reply)

    async def _attempt(self, call: ModelCall, draft: Draft, emit: Emit | None) -> Reply | ModelFailure:
        from rootway.adapters.models.exchange import HttpExchange

        entry, host, output = call.entry, call.entry.host, call.request.output
        if isinstance(headers := _headers(host), ModelFailure):
            return headers
        if isinstance(body := await asyncio.to_thread(_body, call) if output else _body(call), ModelFailure):
            return body
        # JSON is held back until it has been validated, so that a bad reply can still fall through.
        exchange = HttpExchange(WIRES[host.api], host, draft, None if output else emit)
        await exchange.run(
            self._http, address(host.api, host.url, entry.model, call.stream), body, headers, call.stream
        )
        outcome = conclude(draft, entry, _usage(draft, call.request))
        if output and isinstance(outcome, Reply) and not outcome.tool_calls:
            from rootway.adapters.models.structured import validated

            outcome = await asyncio.to_thread(validated, outcome, output)
        if isinstance(outcome, ModelFailure):
            return replace(outcome, streamed=exchange.streamed)
        if emit is not None and (text := outcome.text if output else exchange.unsent()):
            await emit(text)
        return outcome


def _headers(host: Provider) -> dict[str, str] | ModelFailure:
    try:
        return {"Content-Type": "application/json", **WIRES[host.api].headers(key_in(host.key_env))}
    except FailedError as error:
        return ModelFailure("missing_key", str(error))


def _body(call: ModelCall) -> bytes | ModelFailure:
    entry, output = call.entry, call.request.output
    try:
        if output and output.schema is not None:
            from rootway.adapters.json_schema import check_schema

            check_schema(output.schema)
        return msgspec.json.encode(WIRES[entry.host.api].body(entry, fitted(call.request, entry), call.stream))
    except InputError as error:
        return ModelFailure("invalid_request", str(error))
    except (TypeError, ValueError, OverflowError, RecursionError):
        return ModelFailure("invalid_request", "the request cannot be written as JSON in UTF-8")


def _cost(entry: Entry, usage: Usage) -> float:
    return price(entry.traits.cost, usage.input, usage.output)


def _usage(draft: Draft, request: ChatRequest) -> Usage:
    """The provider's count, or an estimate when it wrote something and gave no final count: that is billed too."""
    counted = draft.usage or Usage()
    if not draft.tokens or (draft.usage and draft.ending):
        return counted
    written = "".join(draft.text) + "".join(piece for call in draft.calls for piece in call.arguments)
    output = max(counted.output, draft.tokens, text_tokens(written))
    return Usage(counted.input or measure(request)[0], output, estimated=True)
