"""A turn as it enters the router, and who sent it."""

from typing import TYPE_CHECKING

from msgspec import Struct

from rootway.contracts.evidence import Evidence
from rootway.contracts.legacy import Mandate
from rootway.contracts.terms import DataClass, Role

if TYPE_CHECKING:
    from rootway.contracts.thread import Visit


class Principal(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A key's holder. `user` is the end user behind a shared key; `groups` are for the Cedar policy."""

    id: str
    role: Role = "user"
    user: str | None = None
    groups: tuple[str, ...] = ()

    @property
    def oversees(self) -> bool:
        """Acts for the whole deployment. An end user does not, whoever's key their front end holds."""
        return self.role == "operator" and self.user is None

    def is_same(self, other: "Principal") -> bool:
        """The same end user of the same holder, whatever roles and groups their keys carry."""
        return self.id == other.id and self.user == other.user

    def may_see(self, asker: "Principal") -> bool:
        return self.oversees or self.is_same(asker)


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
    legacy: Evidence | None = None
    """The choice of the router that rootway is replacing, where that one has the authority."""
    mandate: Mandate | None = None
    visit: "Visit | None" = None
    is_traffic: bool = True
    """False in a batch or a test, whose results must not depend on the order of its turns."""

    @property
    def may_direct(self) -> bool:
        """Whether the text is read for directives. An agent's never is."""
        return self.principal.role != "agent" if self.typed else False
