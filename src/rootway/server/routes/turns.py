"""Routing and running a turn, and the work that then waits for a human."""

from typing import Annotated, Any, Final

from msgspec import Meta, Struct

from rootway.contracts.authority import Approval, ApprovalStatus
from rootway.contracts.errors import InputError
from rootway.contracts.execution import Ask, Receipt, ReceiptState, Result
from rootway.contracts.rendering import timestamp
from rootway.contracts.turn import Turn
from rootway.runtime.checks import check_text
from rootway.runtime.running.outlet import Outlet
from rootway.server import shapes
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.leaving import WhileClientWaits
from rootway.server.replies import Reply

api = Api("Turns")

MAX_BATCH: Final = 1000


class TurnRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    text: str
    thread: str | None = None
    mission: str | None = None
    user: str | None = None
    typed: Annotated[bool, Meta(description="False for words that are not the user's own.")] = True


class RunRequest(TurnRequest, kw_only=True):
    capability: str | None = None


class Batch(Struct, forbid_unknown_fields=True):
    texts: Annotated[list[str], Meta(min_length=1, max_length=MAX_BATCH)]
    user: str | None = None


class ShownApproval(Struct):
    """`request` is exactly what would run. It is null for a key that may not read text."""

    id: str
    code: str
    status: ApprovalStatus
    mission: str
    tool: str | None
    principal: str
    user: str | None
    thread: str | None
    at: str
    expires: str
    redeemed_as: str | None
    request: str | None


class Approvals(Struct):
    approvals: list[ShownApproval]


class ReceiptFilter(Struct, forbid_unknown_fields=True):
    state: ReceiptState = "unknown"
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 100


class Receipts(Struct):
    receipts: list[Receipt]


class Finding(Struct, forbid_unknown_fields=True):
    state: Annotated[ReceiptState, Meta(description="`confirmed` or `failed`.")]


@api.route("POST", "/v1/route", may="turn", returns=shapes.DECISION)
async def route(call: Call, body: TurnRequest) -> dict[str, Any]:
    """Decide and record. Dispatches nothing."""
    decision = (await call.runtime.decide(_turn(call, body))).decision
    call.decided(decision)
    return decision.to_dict()


@api.route("POST", "/v1/route/batch", may="turn", returns=shapes.BATCH)
async def route_batch(call: Call, body: Batch) -> Reply:
    """Decide and record up to 1,000 turns that share no thread. Each counts as a request towards the key's rate."""
    principal, server = call.speak_for(body.user), call.server
    if len(body.texts) > call.key.rate:
        raise InputError(f"this key may make {call.key.rate:,} requests a minute, so a batch may hold no more turns")
    for text in body.texts:
        check_text(text)
    server.keys.charge(call.key, len(body.texts), paid=1)

    def route_all() -> Reply:
        decisions = call.router.route_many(body.texts, principal=principal)
        for decision in decisions:
            server.metrics.count_decision(decision)
        return Reply.json({"decisions": [decision.to_dict() for decision in decisions]})

    # One at a time, so that batches never take all the threads, which the operator's controls need too.
    async with server.batching:
        return await server.in_thread(route_all)


@api.route("POST", "/v1/run", may="turn", returns=shapes.RESULT)
async def run(call: Call, body: RunRequest) -> dict[str, Any]:
    """Decide, and do the work. The response is 200 for every disposition and status."""
    ask = Ask(capability=body.capability, idempotency_key=call.header(b"idempotency-key"))
    with WhileClientWaits(call):
        result = await call.router.delivery.run_into(Outlet(on_decision=call.decided), _turn(call, body), ask)
    return _shown_result(call, result)


@api.route("GET", "/v1/approvals", may="judge")
def list_approvals(call: Call) -> Approvals:
    """The requests that wait for an approval."""
    return Approvals([_shown(call, approval) for approval in call.router.approvals(by=call.principal)])


@api.route("GET", "/v1/approvals/{id}", may="turn")
def get_approval(call: Call, id: str) -> ShownApproval:
    """One request for approval, by its decision's id or its code."""
    return _shown(call, call.runtime.approvals.get(id, call.principal))


@api.route("POST", "/v1/approvals/{id}/approve", may="judge", returns=shapes.RESULT)
async def approve(call: Call, id: str) -> dict[str, Any]:
    """Run the held request once. Approving it again gives the same result."""
    return _shown_result(call, await call.router.aapprove(id, by=call.principal))


@api.route("POST", "/v1/approvals/{id}/deny", may="judge")
def deny(call: Call, id: str) -> ShownApproval:
    """Refuse the held request."""
    return _shown(call, call.router.deny(id, by=call.principal))


@api.route("GET", "/v1/decisions/{id}/result", may="turn", returns=shapes.RESULT | None)
def deferred_result(call: Call, id: str) -> dict[str, Any] | None:
    """What came of deferred work; null while it waits."""
    call.runtime.records.get(id, call.principal)
    result = call.router.deferred_result(id)
    return _without_others_text(call, result) if result else None


@api.route("GET", "/v1/receipts", may="operate")
def list_receipts(call: Call, query: ReceiptFilter) -> Receipts:
    """The newest receipts: by default, those whose outcome an operator has to find out."""
    return Receipts(call.router.receipts(query.state, query.limit))


@api.route("POST", "/v1/decisions/{id}/settle", may="operate")
def settle(call: Call, id: str, body: Finding) -> Finding:
    """Say what an unknown outcome turned out to be. After `failed`, the request may be sent again."""
    call.runtime.records.get(id, call.principal)
    call.router.settle(id, body.state, by=call.principal)
    return body


def _turn(call: Call, body: TurnRequest) -> Turn:
    thread = call.thread if body.thread is None else body.thread
    return Turn(body.text, thread, call.speak_for(body.user), body.mission, "any", body.typed)


def _shown_result(call: Call, result: Result) -> dict[str, Any]:
    call.conclude(result)
    return _without_others_text(call, result)


def _without_others_text(call: Call, result: Result) -> dict[str, Any]:
    readable = call.may("text") or call.principal.is_same(result.decision.principal)
    return result.to_dict() if readable else result.to_dict() | {"text": "", "tool_calls": []}


def _shown(call: Call, approval: Approval) -> ShownApproval:
    held = call.runtime.approvals.held(approval) if call.may("text") else None
    return ShownApproval(
        approval.id,
        approval.code,
        approval.status,
        approval.mission,
        approval.tool,
        approval.principal.id,
        approval.principal.user,
        approval.thread,
        timestamp(approval.at),
        timestamp(approval.expires),
        approval.redeemed_as,
        held.shown if held else None,
    )
