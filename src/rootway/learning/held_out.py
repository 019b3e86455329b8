"""Whether new lessons help on turns that they were not made from, each in its own thread."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.decision import Decision
from rootway.evaluation.corpus import text_key
from rootway.evaluation.intervals import Difference, difference
from rootway.learning.artifacts import Learned
from rootway.learning.bench import Bench, PastTurn
from rootway.learning.drafting import Draft
from rootway.learning.experience import owner_of
from rootway.runtime.what_if import thread_of

_FOLDS: Final = 2
_LABELS_NEEDED: Final = 10
_STRETCH: Final = 20
"""A long thread is held out in stretches of so many turns, since it may be all the traffic that there is."""


class HeldOut(Struct, frozen=True):
    change: Difference
    labelled: int
    fixed: frozenset[str]
    """The corrected turns that the other lessons would have got right."""


def hold_out(bench: Bench, draft: Draft) -> HeldOut | None:
    """Each new label, and each turn that was let stand, is routed by a fit that was shown nothing of its thread."""
    if len(draft.new) < _LABELS_NEEDED:
        return None
    known = {(lesson.decision, lesson.mission) for lesson in draft.active.lessons}
    labels = {label.id: label for label in draft.experience.labels if (label.id, label.mission) not in known}
    right = {record.decision.id: owner_of(record) for record in draft.silent}
    right |= {id: label.mission for id, label in labels.items()}
    turns = {turn[0].decision.id: turn for turn in bench.recent} | {
        id: bench.plainly(one) for id, one in labels.items()
    }
    stretches = [one for one in _stretches(turns) if any(record.decision.id in right for record, _ in one)]
    # Those with labels are dealt out first, so that each fold has its share of them.
    stretches.sort(key=lambda one: not any(record.decision.id in labels for record, _ in one))
    folds = [[turn for stretch in stretches[fold::_FOLDS] for turn in stretch] for fold in range(_FOLDS)]
    scored = [[record.decision for record, _ in held if record.decision.id in right] for held in folds]
    fits = bench.try_each([_hiding(draft, decisions, known) for decisions in scored])
    changes: dict[str, tuple[int, str | None]] = {}
    for held, decisions, fit in zip(folds, scored, fits, strict=True):
        before, after = (bench.routes(state, held) for state in (bench.active, fit))
        for decision in decisions:
            was, now = (routes[decision.id].destination == right[decision.id] for routes in (before, after))
            changes[decision.id] = now - was, decision.thread
    change = difference(changes.values())
    return HeldOut(change, len(labels), frozenset(id for id in labels if changes[id][0] > 0)) if change else None


def _hiding(draft: Draft, decisions: Iterable[Decision], known: Container[tuple[str, str]]) -> Learned:
    """The draft's set, without the new lessons that have the words of any of these turns."""
    hidden = {text_key(draft.requests[decision.id]) for decision in decisions}
    shown = tuple(
        one
        for one in draft.learned.lessons
        if (one.decision, one.mission) in known or text_key(draft.requests[one.decision]) not in hidden
    )
    return replace(draft.learned, lessons=shown)


def _stretches(turns: dict[str, PastTurn]) -> list[list[PastTurn]]:
    stretches: dict[tuple[str, int], list[PastTurn]] = {}
    seen: Counter[str] = Counter()
    for id in sorted(turns):
        thread = thread_of(turns[id][0]) or id
        stretches.setdefault((thread, seen[thread] // _STRETCH), []).append(turns[id])
        seen[thread] += 1
    return list(stretches.values())
