"""A set of learned artifacts as it is stored. It points to turns, and holds none of their text."""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from rootway.contracts.learning import ArtifactClass
from rootway.memory.history import Support

ARTIFACTS: Final = "artifacts"
"""The pointer that names the active set."""
PARTS: Final = "parts"
"""The pointer that names the standing of replaceable parts."""
BUILDER: Final = "rootway learn 1"
MAX_WEIGHT: Final = 2.0
"""The most that one label can weigh, where an example in the roster weighs 1."""

TunedRow = Literal["clear_words", "firm_words"]
"""Rows that let the fast rung settle a turn. Raising their bar only sends more turns on to the encoder."""


class Lesson(Struct, frozen=True, array_like=True):
    """One turn as an example. `mission` is `general` when none owns it."""

    decision: str
    mission: str
    strength: Literal["strong", "weak"]
    weight: Annotated[float, Meta(gt=0, le=MAX_WEIGHT)]
    typed: bool
    labelled_at: float
    follows: bool = False
    """The turn was `mission`'s only because its thread was. So it is an example of having no subject."""


class Rule(Struct, frozen=True):
    """A phrase that sends a turn to a mission. Each source is a turn, and the word of it at which the phrase starts."""

    id: str
    mission: str
    words: int
    sources: tuple[tuple[Lesson, int], ...]


class Confusion(Struct, frozen=True):
    routed: str
    belonged: str
    support: Support


class Learned(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    lessons: tuple[Lesson, ...] = ()
    rules: tuple[Rule, ...] = ()
    thresholds: dict[TunedRow, Annotated[float, Meta(ge=0, le=1)]] = {}
    no_match_share: Annotated[float, Meta(gt=0, lt=1)] | None = None
    confusions: tuple[Confusion, ...] = ()
    priors: dict[str, Support] = {}
    builder: str = BUILDER

    @property
    def support(self) -> Support:
        strong = sum(lesson.strength == "strong" for lesson in self.lessons)
        return Support(strong=strong, weak=len(self.lessons) - strong)

    def sources(self) -> list[Lesson]:
        return [*self.lessons, *(lesson for rule in self.rules for lesson, _ in rule.sources)]


NOTHING: Final = Learned()

FIELD_OF: Final[dict[ArtifactClass, str]] = {
    "classifier": "lessons",
    "rules": "rules",
    "thresholds": "thresholds",
    "calibration": "no_match_share",
    "confusions": "confusions",
    "priors": "priors",
}


def changed_classes(before: Learned, after: Learned) -> tuple[ArtifactClass, ...]:
    return tuple(name for name, field in FIELD_OF.items() if getattr(before, field) != getattr(after, field))
