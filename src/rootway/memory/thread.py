"""How a thread's head follows from its decisions, and how threads and users are told apart."""

from msgspec.structs import replace

from rootway.contracts.decision import Decision
from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.thread import Head, Question, Snapshot
from rootway.contracts.turn import Principal
from rootway.routing.intuition import orders_after

SEPARATOR = "\x1f"
"""No id may hold this character, so keys that are joined by it never collide."""


def user_key(principal: Principal) -> str:
    return f"{principal.id}{SEPARATOR}{principal.user or ''}"


def thread_key(principal: Principal, thread: str) -> str:
    return f"{principal.id}{SEPARATOR}{principal.user or ''}{SEPARATOR}{thread}"


def scopes_of(principal: Principal, thread: str | None) -> tuple[str, ...]:
    """Whose corrections steer a turn: everyone's, its user's and its thread's."""
    wider = ("", user_key(principal))
    return wider if thread is None else (*wider, thread_key(principal, thread))


def advance(head: Head, decision: Decision, directives: Directives) -> Head:
    private = decision.data == "local_only"
    if decision.disposition == "router_failure" or (decision.control and decision.disposition == "blocked"):
        return replace(head, latest=decision.id, private=head.private or private)
    if decision.disposition == "control":
        if decision.control == "use":
            return Head(
                decision.id, head.last_work, decision.mission, decision.at, head.private, last_mission=head.last_mission
            )
        return replace(head, latest=decision.id, question=head.question if decision.control == "why" else None)
    if asked := decision.clarification:
        question = Question(decision.id, asked, directives.has_request, directives.command == "use")
        if asked.reason == "ambiguous":
            return Head(decision.id, decision.id, head.owner, head.owner_at, private, None, question)
        return replace(head, latest=decision.id, private=head.private or private, question=question)
    owner = None if decision.disposition == "blocked" else decision.mission
    corrected_from = head.owner if directives.corrected_to and head.owner != owner else None
    return Head(decision.id, decision.id, owner, decision.at, private, corrected_from, None, decision.mission)


def after_commit(before: Snapshot, decision: Decision, directives: Directives, kept: bool | None) -> Snapshot:
    """The thread as this turn leaves it, whatever others do meanwhile. Its orders count if they were `kept`."""
    orders = orders_after(directives, before.orders) if kept else before.orders
    return Snapshot(advance(before.head, decision, directives), orders, False, before.held)


def after_sequel(head: Head, decision: Decision, repeated: bool = False) -> Head:
    """The thread goes on from work that was approved or handed on, unless it has had another request since.

    Even then the next turn may follow up the answer, so private work leaves the thread private.
    """
    if not repeated and decision.follows in (None, head.last_work):
        return advance(head, decision, NO_DIRECTIVES)
    return replace(head, private=True) if decision.data == "local_only" else head


def after_correction(head: Head, mission: str | None, now: float, private: bool) -> Head:
    """The thread moves to `mission`, with no new decision."""
    return replace(
        head,
        owner=mission,
        owner_at=now,
        private=head.private or private,
        corrected_from=head.owner if head.owner != mission else None,
        question=None,
    )
