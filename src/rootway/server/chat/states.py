"""The state that a chat's turn starts from, and the state that it leaves.

Chats that begin alike share a thread, and may be at work in it at once, on any worker. So neither state is taken from
the thread's row, which another chat may have moved.
"""

from msgspec.structs import replace

from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.execution import Result
from rootway.contracts.record import Record
from rootway.contracts.thread import Snapshot
from rootway.engine.intent import classify_turn
from rootway.memory.thread import after_commit, after_sequel
from rootway.routing.continuity import asks_something
from rootway.store.places import Place


def state_at(place: Place, is_shared: bool) -> Snapshot:
    """Until the thread has had another turn its own head is the fresher, as a correction moves it."""
    then, now = place.then, place.now
    if then.head.latest != now.head.latest:
        return then if is_shared else replace(then, orders=now.orders)
    return replace(then, head=now.head, asked=then.asked or now.asked) if is_shared else now


def state_after(record: Record, result: Result) -> Snapshot:
    """`record` is the turn's own."""
    before, said = record.intake.snapshot, record.intake.directives
    if said is not NO_DIRECTIVES:
        said = classify_turn(said, before).directives
    left = after_commit(before, record.decision, said, record.findings.kept)
    return Snapshot(
        left.head if result.decision is record.decision else after_sequel(left.head, result.decision, result.repeated),
        left.orders,
        result.status == "completed" and asks_something(result.text),
        result.decision.id if result.approval else left.held,
    )
