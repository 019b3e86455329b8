"""Chooses the turns that become examples for the classifier, and what each weighs."""

from collections.abc import Mapping, Sequence
from typing import Final

from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.learning.artifacts import Learned, Lesson
from rootway.learning.experience import Experience, Label, chance_of, is_inferred, owner_of, stands_alone
from rootway.learning.wording import SmallTalk
from rootway.routing.classifier.manner import manner_of
from rootway.routing.classifier.words import words_of

STRONG_WEIGHT: Final = 0.5
WEAK_WEIGHT: Final = 0.2
_WEAK_FOR_EACH_STRONG: Final = 2
_MAX_WEAK: Final = 600
_REVIEW_NEEDS: Final = 20
_REVIEWED_SHARE: Final = 0.75


def teaching_labels(experience: Experience) -> list[Label]:
    """The labels whose words would mean the same in any thread.

    A turn that only carried on its thread's subject is not among them: taught "what is the address?" as one mission's,
    the classifier would pull it out of every other mission's threads.
    """
    talk = SmallTalk()

    def teaches(label: Label) -> bool:
        request, head = experience.requests[label.id], label.record.intake.snapshot.head
        if not words_of(request) or label.mission == GENERAL:
            return bool(words_of(request))
        if talk.covers(request) or label.mission in (head.owner, experience.belonged.get(head.last_work or "")):
            return False
        return stands_alone(label.record) or manner_of(request) != "remark"

    return [label for label in experience.labels if teaches(label)]


def strong_lessons(labels: Sequence[Label], active: Learned) -> list[Lesson]:
    """One for each wording, however often it was corrected. A lesson that is active keeps its weight."""
    weights = {(old.decision, old.mission): old.weight for old in active.lessons if old.strength == "strong"}
    latest = {label.record.fingerprint: label for label in sorted(labels, key=lambda label: label.correction.at)}
    return [
        Lesson(
            label.id,
            label.mission,
            "strong",
            weights.get((label.id, label.mission), STRONG_WEIGHT),
            label.record.intake.typed,
            label.correction.at,
        )
        for label in labels
        if latest[label.record.fingerprint] is label
    ]


def let_stand(experience: Experience, new: Sequence[Label]) -> list[Record]:
    """The turns that an operator left alone, in a stretch of history that they evidently went through.

    Silence is no approval, so it counts only where the corrections come to most of the errors that the router's own
    calibration expects.
    """
    recent = {record.decision.id for record in experience.recent}
    wrong = [label.record for label in new if label.was_wrong and label.id in recent]
    wrong = [record for record in wrong if is_inferred(record) and stands_alone(record)]
    if len(wrong) < _REVIEW_NEEDS:
        return []
    first, last = wrong[0].decision.id, wrong[-1].decision.id
    silent = [record for record in experience.unlabelled if first < record.decision.id < last and stands_alone(record)]
    if len(wrong) < _REVIEWED_SHARE * sum(1 - chance_of(record) for record in (*wrong, *silent)):
        return []
    return [record for record in silent if owner_of(record) and experience.requests.get(record.decision.id)]


def weak_lessons(silent: Sequence[Record], requests: Mapping[str, str], corrections: int) -> list[Lesson]:
    """The most doubtful of the turns that were let stand. Corrections alone would push each border one way."""
    talk = SmallTalk()
    return [
        Lesson(record.decision.id, owner, "weak", WEAK_WEIGHT, record.intake.typed, record.decision.at)
        for record in sorted(silent, key=chance_of)[: min(_WEAK_FOR_EACH_STRONG * corrections, _MAX_WEAK)]
        if (owner := owner_of(record)) and not talk.covers(requests[record.decision.id])
    ]


def with_earlier(weak: Sequence[Lesson], active: Learned, standing: set[str]) -> list[Lesson]:
    """Adds the active weak lessons that are still `standing`, up to the limit."""
    earlier = (old for old in active.lessons if old.strength == "weak" and old.decision in standing)
    merged = {lesson.decision: lesson for lesson in (*earlier, *weak)}
    return sorted(merged.values(), key=lambda lesson: lesson.decision)[-_MAX_WEAK:]
