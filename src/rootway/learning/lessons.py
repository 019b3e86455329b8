"""Chooses the turns that become examples for the classifier, and what each weighs."""

from collections.abc import Sequence
from typing import Final, Literal

from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.learning.artifacts import Learned, Lesson
from rootway.learning.experience import Experience, Label, chance_of, is_inferred, owner_of, stands_alone
from rootway.learning.wording import SmallTalk
from rootway.routing.classifier.manner import manner_of
from rootway.routing.classifier.words import words_of
from rootway.routing.traffic import last_scores

STRONG_WEIGHT: Final = 0.5
WEAK_WEIGHT: Final = 0.2
_WEAK_FOR_EACH_STRONG: Final = 10
_MAX_WEAK: Final = 600
_REVIEW_NEEDS: Final = 20
_REVIEWED_SHARE: Final = 0.75
_OWN_SUBJECT: Final = 0.5
_TEMPTING: Final = 0.15


class Teacher:
    """Says what a turn teaches, given where it belonged.

    A request is an example of its mission. A turn that only carried on its thread is not: taught "what is the address?"
    as one mission's, the classifier would pull it out of every other mission's threads. Where its words drew it towards
    another mission, it is an example of having no subject. Requests alone would make the classifier ever keener to
    leave a thread.
    """

    def __init__(self, experience: Experience) -> None:
        self._experience, self._talk = experience, SmallTalk()

    def strong_lessons(self, active: Learned) -> list[Lesson]:
        """One for each wording, however often it was corrected. A lesson that is active keeps its weight."""
        weights = {(old.decision, old.mission): old.weight for old in active.lessons if old.strength == "strong"}
        latest: dict[bytes, Lesson] = {}
        for label in sorted(self._experience.labels, key=lambda label: label.correction.at):
            weight = weights.get((label.id, label.mission), STRONG_WEIGHT)
            if lesson := self._lesson(label.record, label.mission, "strong", weight, label.correction.at):
                latest[label.record.fingerprint] = lesson
        return sorted(latest.values(), key=lambda lesson: lesson.decision)

    def weak_lessons(self, silent: Sequence[Record], corrections: int) -> list[Lesson]:
        """The most doubtful of the turns that were let stand. Corrections alone would push each border one way."""
        doubts = {}
        for record in silent:
            if lesson := self._lesson(record, owner_of(record) or GENERAL, "weak", WEAK_WEIGHT, record.decision.at):
                doubts[lesson] = _rival(record, lesson.mission) if lesson.follows else 1 - chance_of(record)
        ranked = sorted(doubts, key=lambda lesson: -doubts[lesson])
        return ranked[: min(_WEAK_FOR_EACH_STRONG * corrections, _MAX_WEAK)]

    def _lesson(
        self, record: Record, mission: str, strength: Literal["strong", "weak"], weight: float, at: float
    ) -> Lesson | None:
        id, request = record.decision.id, self._experience.requests[record.decision.id]
        if not words_of(request) or ((mission != GENERAL or strength == "weak") and self._talk.covers(request)):
            return None
        follows = False
        if mission != GENERAL and _carries_on(record, mission, self._experience):
            follows = chance_of(record, mission) < _OWN_SUBJECT
            if follows and _rival(record, mission) < _TEMPTING:
                return None
        elif mission != GENERAL and not stands_alone(record) and manner_of(request) == "remark":
            return None
        return Lesson(id, mission, strength, weight, record.intake.typed, at, follows)


def _carries_on(record: Record, mission: str, experience: Experience) -> bool:
    """Whether the thread was with `mission` already, or should have been."""
    head = record.intake.snapshot.head
    return mission == experience.belonged.get(head.last_work or "") or (
        mission == head.owner and not stands_alone(record)
    )


def _rival(record: Record, mission: str) -> float:
    """The chance of the leading mission, if that is another."""
    scored = last_scores(record)
    return scored.strengths[0] if scored and scored.missions and scored.missions[0] != mission else 0.0


def let_stand(experience: Experience, new: Sequence[Label]) -> list[Record]:
    """The turns that an operator left alone, in a stretch of history that they evidently went through.

    Silence is no approval, so it counts only where the corrections come to most of the errors that the router's own
    calibration expects. That speaks of turns which their words decided, and not of those that stayed with a thread.
    """
    recent = {record.decision.id for record in experience.recent}
    wrong = [label.record for label in new if label.was_wrong and label.id in recent and is_inferred(label.record)]
    if len(wrong) < _REVIEW_NEEDS:
        return []
    first, last = wrong[0].decision.id, wrong[-1].decision.id
    silent = [record for record in experience.unlabelled if first < record.decision.id < last]
    found, passed = ([record for record in some if not stayed(record)] for some in (wrong, silent))
    if not found or len(found) < _REVIEWED_SHARE * sum(1 - chance_of(record) for record in (*found, *passed)):
        return []
    return [record for record in silent if owner_of(record) and experience.requests.get(record.decision.id)]


def stayed(record: Record) -> bool:
    return not stands_alone(record) and record.intake.snapshot.head.owner == record.decision.mission


def with_earlier(weak: Sequence[Lesson], active: Learned, standing: set[str]) -> list[Lesson]:
    """Adds the active weak lessons that are still `standing`, up to the limit."""
    earlier = (old for old in active.lessons if old.strength == "weak" and old.decision in standing)
    merged = {lesson.decision: lesson for lesson in (*earlier, *weak)}
    return sorted(merged.values(), key=lambda lesson: lesson.decision)[-_MAX_WEAK:]
