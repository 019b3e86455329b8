"""What `decide` asks of its driver. An answer of None means that the part failed or had nothing to add."""

from msgspec import Struct

from rootway.contracts.evidence import Evidence
from rootway.contracts.terms import DataClass
from rootway.contracts.thread import Orders
from rootway.routing.policy import Budget
from rootway.routing.questions import QuestionKind


class Score(Struct, frozen=True, gc=False):
    """Read the request's words, with a score for each of `also`. Answer: `Scored`."""

    also: tuple[str, ...]


class Scored(Struct, frozen=True, gc=False):
    evidence: tuple[Evidence, ...]
    """The lexical result, and then any rule or hint."""
    private: float
    second: str | None


class Recall(Struct, frozen=True):
    """Where was this very turn said to belong, among these? Answer: `Evidence`."""

    candidates: frozenset[str]


class BreakTie(Struct, frozen=True):
    """Answer: `Evidence`."""

    candidates: tuple[str, ...]


class Encode(Struct, frozen=True, gc=False):
    """Rank these by meaning. Answer: `Evidence`."""

    candidates: tuple[str, ...]


class AskModel(Struct, frozen=True):
    """Answer: `Evidence`."""

    candidates: tuple[str, ...]
    kind: QuestionKind
    current: str | None
    data: DataClass
    budget: Budget


class CheckEffect(Struct, frozen=True):
    """Did this decision have a confirmed or unknown effect? Answer: `bool`."""

    decision: str


class ReadAuthority(Struct, frozen=True):
    """Answer: `Authority`."""


class Keep(Struct, frozen=True):
    """Durably store new orders, and a correction of `decision` to `mission`. Answer: `bool`."""

    orders: Orders | None
    decision: str | None
    mission: str | None


Request = Score | Recall | BreakTie | Encode | AskModel | CheckEffect | ReadAuthority | Keep
READ_AUTHORITY = ReadAuthority()
