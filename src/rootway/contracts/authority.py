"""Changes to authority made while the router runs, and requests that wait for an approval."""

from typing import Literal

from msgspec import Struct

from rootway.contracts.terms import Access, DataClass
from rootway.contracts.turn import Principal

AgentStanding = Literal["active", "quarantined", "suspended"]
ApprovalStatus = Literal["pending", "approved", "denied", "cancelled", "expired"]


class Change(Struct, frozen=True):
    """One entry of the append-only log from which `Authority` is folded. `open` and `active` lift an earlier one."""

    subject: Literal["mission", "agent"]
    name: str
    value: Access | AgentStanding
    by: str
    at: float
    reason: str = ""


class Authority(Struct, frozen=True, eq=False):
    """Restrictions on top of the config, as of the change numbered `epoch`. They can only tighten it."""

    epoch: int = 0
    missions: dict[str, str] = {}
    agents: dict[str, str] = {}


class Eligibility(Struct, frozen=True):
    """What routing may know of governance before it ranks. It is never grounds for acting."""

    unranked: frozenset[str]
    private: frozenset[str]
    access: dict[str, Access]


class Approval(Struct, frozen=True):
    """A held request. Its id is that of the decision which held it; its text is in the content store."""

    id: str
    code: str
    principal: Principal
    thread: str | None
    mission: str
    data: DataClass
    directed: bool
    digest: str
    """Keyed hash of exactly what was asked."""
    at: float
    expires: float
    tool: str | None = None
    covers_mission: bool = True
    """False when only a tool call was held, in a mission that had needed no approval."""
    status: ApprovalStatus = "pending"
    settled_by: str | None = None
    redeemed_as: str | None = None
    """The decision under which the request ran."""
