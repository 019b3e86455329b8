"""Markers, for agents with their own key and for the operator, over HTTP and as MCP tools."""

import time
from importlib.util import find_spec
from typing import Any

from msgspec import Struct, structs
from starlette.types import ASGIApp

from rootway.contracts.markers import MarkerAddress, MarkerView, Placement
from rootway.environment import Query
from rootway.environment.immune import RATE_SECONDS, TooManyMarkersError
from rootway.runtime.colony import Markers
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.errors import ApiError

api = Api("Markers")


class FoundMarkers(Struct):
    at: float
    """When the intensities were read. Each halves every `half_life` seconds from then."""
    markers: list[MarkerView]


def _markers(call: Call) -> Markers:
    """Payloads are meant for agents. Any other key sees them only if it may read text."""
    return call.router.colony.markers_as(call.principal, payloads=call.principal.role == "agent" or call.may("text"))


@api.route("GET", "/v1/markers", may="any")
def read_markers(call: Call, query: Query) -> FoundMarkers:
    """The live markers that this key may see, strongest first. For agents, operators and metrics keys."""
    found = _markers(call).read(**structs.asdict(query))
    return FoundMarkers(time.time(), found)


@api.route("POST", "/v1/markers", may="turn")
def place_marker(call: Call, body: Placement) -> MarkerView:
    """Place or reinforce a marker, as the agent or operator whose key this is."""
    try:
        return _markers(call).submit(body)
    except TooManyMarkersError as error:
        raise ApiError(429, "too_many_markers", str(error), retry_after=RATE_SECONDS) from None


@api.route("DELETE", "/v1/markers", may="turn")
def remove_marker(call: Call, query: MarkerAddress) -> MarkerAddress:
    """An operator removes the marker. An agent takes back its own part of it."""
    _markers(call).remove(query.type, query.region)
    return query


@api.route("GET", "/v1/markers/snapshot", may="operate")
def take_snapshot(call: Call) -> dict[str, Any]:
    """Every live marker, in the form that PUT takes back."""
    return call.router.colony.snapshot()


@api.route("PUT", "/v1/markers/snapshot", may="operate")
def restore_snapshot(call: Call, body: dict[str, Any]) -> FoundMarkers:
    """Replace every marker with those of a snapshot."""
    call.router.colony.restore(body, call.principal)
    return read_markers(call, Query())


@api.route("POST", "/mcp", may="turn", returns="application/json")
def serve_mcp(call: Call) -> ASGIApp:
    """The tools read_markers, place_marker and remove_marker, over MCP's Streamable HTTP."""
    markers = _markers(call)
    if not (call.header(b"content-type") or "").lower().startswith("application/json"):
        raise ApiError(400, "invalid_request", "send `Content-Type: application/json`")
    if find_spec("mcp") is None:
        raise ApiError(501, "extra_missing", "MCP needs rootway's `mcp` extra")
    from rootway.server.marker_tools import mcp_app

    return mcp_app(markers, call.server.in_thread)
