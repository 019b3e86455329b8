"""The rows that learning adds to the gate table. Most rest on past turns, routed again under the candidate."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import Final

from rootway.contracts.decision import HELD
from rootway.evaluation import Gate, Trial, gate
from rootway.learning.drafting import SETTLED, Draft
from rootway.learning.experience import chance_of, owner_of, stands_alone
from rootway.learning.held_out import HeldOut
from rootway.learning.lessons import stayed
from rootway.runtime.what_if import Shift

BY_CHANCE: Final = 2
"""So few turns going wrong say nothing."""
_SLACK: Final = 0.01
_ROSTER_SLACK: Final = 0.02
_TURNS_FOR_A_CORRECTION: Final = 10

Direction = tuple[str | None, str | None]


def roster_gate(after: Trial, before: Trial, name: str) -> Gate:
    paired = list(zip(after.results[name], before.results[name], strict=True))
    lost = [new.case.ref for new, old in paired if old.right and not new.right]
    allowed = 1 + int(_ROSTER_SLACK * len(paired))
    detail = f"{len(lost)} of {len(paired)} of the roster's own examples would be misrouted; {allowed} may"
    return gate("roster_examples_hold", len(lost) <= allowed, detail, cases=lost)


def label_gates(draft: Draft, was_met: set[str], met: set[str]) -> Iterator[Gate]:
    """`met` are the labelled turns that would go where they belong, and `was_met` those that do now.

    Labels that stand alone are a corpus of their own, which the gates of every evaluation protect.
    """
    if within := [label.id for label in draft.labels if not stands_alone(label.record)]:
        undone = [id for id in within if id in was_met and id not in met]
        detail = f"{len(undone)} of {len(within)} turns that an operator labelled within a thread have regressed"
        yield gate("corrected_threads_hold", not undone, detail, cases=undone)
    if draft.new:
        missed = [label.id for label in draft.new if label.id not in met]
        detail = f"the classifier misses {len(missed)} of {len(draft.new)} new labels, which memory routes"
        yield gate("corrections_are_met", not missed, detail, hard=False, cases=missed)


def held_out_gate(held_out: HeldOut) -> Gate:
    change = held_out.change
    detail = (
        f"held out from the fit, {change.gained} turns come right and {change.lost} go wrong, "
        f"of {held_out.labelled} labelled and {change.of - held_out.labelled} that an operator let stand"
    )
    return gate("held_out_not_worse", change.lost - change.gained < BY_CHANCE, detail)


def torn_from_threads(shifts: Sequence[Shift], draft: Draft) -> list[Shift]:
    """The uncorrected turns that stayed with their thread, and would be the first to leave it."""
    before = {r.decision.id: r.intake.snapshot.head.last_work for r in draft.experience.unlabelled if stayed(r)}
    moved = {shift.decision: shift for shift in shifts if shift.before.mission != shift.after.mission}
    return [shift for id, shift in moved.items() if id in before and before[id] not in moved]


def thread_gate(shifts: Sequence[Shift], draft: Draft, held_out: HeldOut | None) -> Gate:
    """Each follow-up that leaves takes the rest of its thread along, so lessons must earn the right to move any."""
    torn, followed = torn_from_threads(shifts, draft), sum(map(stayed, draft.experience.unlabelled))
    earned = len(held_out.fixed) if held_out else len(draft.new) or followed
    allowed = BY_CHANCE + min(earned, int(_SLACK * followed))
    detail = f"{len(torn)} of {followed} uncorrected follow-ups would leave their thread; {allowed} may"
    return gate("threads_hold", len(torn) <= allowed, detail, cases=(shift.decision for shift in torn))


def settled_gates(
    shifts: Sequence[Shift], draft: Draft, held_out: HeldOut | None, private: Container[str | None]
) -> Iterator[Gate]:
    settled = {r.decision.id: owner_of(r) for r in draft.experience.unlabelled if chance_of(r) >= SETTLED}
    moved = [
        shift
        for shift in shifts
        if shift.decision in settled and settled[shift.decision] == shift.before.destination != shift.after.destination
    ]
    reach = max(_TURNS_FOR_A_CORRECTION, int(_SLACK * len(settled)))
    room = Counter({direction: count * reach for direction, count in _vouchers(draft, held_out).items()})
    stray = []
    for shift in moved:
        was, now = shift.before.destination, shift.after.destination
        if direction := next((d for d in ((was, now), (was, None), (None, now)) if room[d]), None):
            room[direction] -= 1
        else:
            stray.append(shift)
    allowed = BY_CHANCE + int(_SLACK * len(settled))
    detail = (
        f"{len(moved)} of {len(settled)} confident, uncorrected turns would move, "
        f"{len(stray)} of them in a way that no correction bears out; {allowed} may"
    )
    yield gate("settled_turns_hold", len(stray) <= allowed, detail, cases=(shift.decision for shift in stray))
    said = {(owner_of(label.record), label.mission) for label in draft.labels}
    loosened = [
        shift.decision
        for shift in stray
        if (shift.before.destination, shift.after.destination) not in said
        and (
            (shift.before.mission in private and shift.after.data != "local_only")
            or (shift.before.disposition in HELD and shift.after.disposition == "routed")
        )
    ]
    detail = f"held or private turns that would go free, with no correction to say so: {len(loosened)}"
    yield gate("protected_turns_hold", not loosened, detail, cases=loosened)


def _vouchers(draft: Draft, held_out: HeldOut | None) -> Counter[Direction]:
    """How many corrections speak for each move. Among many, only those count that the others predicted."""
    learned = draft.learned
    sources = {one.decision for rule in learned.rules if rule not in draft.active.rules for one, _ in rule.sources}
    counted = sources | (held_out.fixed if held_out else {label.id for label in draft.new})
    moves = Counter((owner_of(label.record), label.mission) for label in draft.labels if label.id in counted)
    # A label that is changed or withdrawn takes back what it had taught.
    now = {one.decision: one.mission for one in learned.lessons}
    taken_back = (one for one in draft.active.lessons if now.get(one.decision) != one.mission)
    return moves + Counter((one.mission, now.get(one.decision)) for one in taken_back)
