"""What the router remembers of a thread between turns. It holds no text."""

from msgspec import Struct

from rootway.contracts.decision import Clarification


class Question(Struct, frozen=True, array_like=True, gc=False):
    """A clarification that the next turn can answer."""

    decision: str
    asked: Clarification
    has_request: bool
    standing: bool
    """The answer completes a standing assignment."""


class Head(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    latest: str | None = None
    """The thread's last decision of any kind."""
    last_work: str | None = None
    """Its last decision about a request, which is what a correction labels."""
    owner: str | None = None
    owner_at: float = 0.0
    private: bool = False
    corrected_from: str | None = None
    question: Question | None = None
    last_mission: str | None = None
    """The mission of `last_work`."""


class Orders(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What the operator told the thread to keep doing. Stored durably, and apart from the head."""

    standing: str | None = None
    excluded: tuple[str, ...] = ()


class Snapshot(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    head: Head = Head()
    orders: Orders = Orders()
    asked: bool = False
    """The last reply asked the user something."""
    held: str | None = None
    """The thread's newest request for approval."""


NEW_THREAD = Snapshot()


class Visit(Struct, frozen=True, gc=False):
    """What delivery has prepared for a turn, so that it costs a database server one read and one write."""

    snapshot: Snapshot | None = None
    """The thread, if it has just been read."""
    place: bytes | None = None
    """A mark under which the thread is filed as the turn leaves it."""
