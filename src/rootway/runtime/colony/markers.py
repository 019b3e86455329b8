"""Reading and placing markers, as one principal."""

import time
from typing import Any

from msgspec.structs import replace

from rootway.contracts.errors import NotPermittedError
from rootway.contracts.markers import WORKSPACE, MarkerView, Placement
from rootway.contracts.turn import Principal
from rootway.contracts.units import DAY
from rootway.environment import Placer, Query
from rootway.environment.placement import as_placement, converted, deposit_for
from rootway.runtime.colony.keeper import Keeper
from rootway.runtime.colony.payloads import ANY_TURN

_UNSTORED_SECONDS = 3600


def _as_reader(principal: Principal) -> Placer:
    return Placer("agent" if principal.role == "agent" else "operator", principal.id)


def _as_placer(principal: Principal) -> Placer:
    if principal.role == "metrics":
        raise NotPermittedError("only an agent or an operator may change markers")
    return _as_reader(principal)


def deposit(keeper: Keeper, placement: Placement, by: Placer, decision: str | None) -> MarkerView:
    """Place a marker whose payload goes to the content store."""
    now, payload = time.time(), deposit_for(placement, by).payload
    reference = keeper.payloads.reference() if payload else {}
    with keeper.lock:
        view = keeper.environment.place(replace(placement, payload=reference), by, now)
        if payload:
            private = by.author == "agent" and keeper.config.agents[by.name].local
            keeper.payloads.hold(reference, payload, decision, payload_expiry(keeper, now), private)
    return view


def payload_expiry(keeper: Keeper, now: float) -> float:
    return now + (keeper.config.retention.text_days * DAY or _UNSTORED_SECONDS)


class Markers:
    """An agent's principal has the agent's name as its id. A change is in the ledger before its call returns."""

    def __init__(self, keeper: Keeper, principal: Principal, *, payloads: bool = True) -> None:
        if not (principal.oversees or principal.role in ("agent", "metrics")):
            raise NotPermittedError("markers are for agents and operators")
        self._keeper = keeper
        self._principal = principal
        self._shows_payloads = payloads and principal.role != "metrics"

    def place(self, type: str, region: str | None = None, **details: Any) -> MarkerView:
        """`details` are the other fields of a `Placement`: intensity, half_life, payload, tags and so on."""
        return self.submit({"type": type, "region": region, **details})

    def submit(self, placement: object) -> MarkerView:
        """Place a `Placement`, or the JSON object that stands for one."""
        checked, by = as_placement(placement), _as_placer(self._admitted())
        try:
            view = deposit(self._keeper, checked, by, ANY_TURN if by.author == "agent" else None)
        finally:
            self._keeper.sync(durable=by.author == "operator")
        return self._opened(view)

    def remove(self, type: str, region: str | None = None) -> None:
        """An operator removes the marker. An agent takes back its own part of it."""
        keeper, by = self._keeper, _as_placer(self._admitted())
        with keeper.lock:
            keeper.environment.remove(region, type, by, time.time())
        keeper.sync(durable=True)

    def read(self, region: str = WORKSPACE, **filters: Any) -> list[MarkerView]:
        """The strongest first. `filters` are nested, type, tag, placed_by, min_intensity and limit."""
        query = converted({"region": region, **filters}, Query, "a query for markers")
        keeper, reader = self._keeper, _as_reader(self._admitted())
        quarantined = [name for name, standing in keeper.restricted().items() if standing == "quarantined"]
        return [self._opened(view) for view in keeper.environment.query(query, reader, time.time(), quarantined)]

    def _admitted(self) -> Principal:
        keeper, principal = self._keeper, self._principal
        if principal.role == "agent":
            if principal.id not in keeper.config.agents:
                raise NotPermittedError(f"the roster has no agent {principal.id!r}, whose key this is")
            if standing := keeper.restricted().get(principal.id):
                raise NotPermittedError(f"{principal.id} is {standing}")
        keeper.sync()
        return principal

    def _opened(self, view: MarkerView) -> MarkerView:
        keeper, principal = self._keeper, self._principal
        if not self._shows_payloads:
            return replace(view, payload={})
        private_too = principal.role == "operator" or keeper.config.agents[principal.id].local
        return keeper.payloads.opened(view, time.time(), private_too=private_too)
