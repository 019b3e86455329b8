"""The permit, without which nothing is dispatched."""

from msgspec import Struct

from rootway.contracts.terms import DataClass
from rootway.contracts.turn import Principal


class Permit(Struct, frozen=True, gc=False):
    """The ceiling on one decision's work. Later stages may use less of it, and can never add to it."""

    decision: str
    principal: Principal
    mission: str
    """A mission's name, or `general`."""
    data: DataClass
    approved: bool
    agents: frozenset[str]
    providers: frozenset[str]
    tools: frozenset[str]
