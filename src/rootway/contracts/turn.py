"""A turn as it enters the router, and who sent it."""

from msgspec import Struct

from rootway.contracts.terms import DataClass, Role


class Principal(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A key's holder. `user` is the end user behind a shared key; `groups` are for the Cedar policy."""

    id: str
    role: Role = "user"
    user: str | None = None
    groups: tuple[str, ...] = ()


OPERATOR = Principal("operator", "operator")


class Turn(Struct, frozen=True, gc=False):
    text: str
    thread: str | None = None
    principal: Principal = OPERATOR
    mission: str | None = None
    """A mission that the caller's program asked for. A typed assignment beats it."""
    data: DataClass = "any"
    """The least protection that the turn gets, whatever it is routed to."""
    typed: bool = True
    """False for words that are not the operator's own, which are never read for directives."""
