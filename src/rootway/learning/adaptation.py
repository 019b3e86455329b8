"""When learning must stop for a review, and when it may go on without a person."""

from collections.abc import Mapping, Sequence
from typing import Final

from msgspec import Struct

from rootway.contracts.learning import LowRisk
from rootway.contracts.turn import Principal
from rootway.learning.artifacts import NOTHING, Learned, changed_classes
from rootway.learning.controller import Activation, Controller, rollback_points

ADAPTATION: Final = "adaptation"
AUTOMATIC: Final = Principal("rootway:automatic", "operator")
REVERSALS_THAT_FREEZE: Final = 2
ACTIVATIONS_THAT_EARN: Final = 3

Moves = Mapping[str, tuple[str, str]]


class Adaptation(Struct, frozen=True):
    frozen: bool = False
    reviewed_up_to: int = 0
    """The version of the artifacts at the last review. Reversals before it no longer count."""


def oscillates(promotions: Sequence[Moves]) -> bool:
    """Whether each of the last promotions takes back half or more of what the one before it did."""
    last = promotions[-REVERSALS_THAT_FREEZE - 1 :]
    return len(last) > REVERSALS_THAT_FREEZE and all(map(_reverses, last[1:], last))


def _reverses(later: Moves, earlier: Moves) -> bool:
    returned = sum(later.get(key) == (to, start) for key, (start, to) in earlier.items())
    return returned > 0 and 2 * returned >= len(earlier)


def earned_classes(controller: Controller, moves: Sequence[Activation], wanted: Sequence[LowRisk]) -> list[LowRisk]:
    """Those with enough activations by a person that still stand, since an automatic one was last rolled back."""
    standing = [len(moves), *rollback_points(moves)]
    kept = {moves[version - 1].proposal for version in standing if version}
    promotions = [move for move in moves if move.action == "activate"]
    record = dict.fromkeys(wanted, 0)
    for move in promotions:
        if move.by == AUTOMATIC.id and move.proposal not in kept:
            record = dict.fromkeys(wanted, 0)
        elif move.by != AUTOMATIC.id and move.proposal in kept:
            before, after = (controller.read(id, Learned) if id else NOTHING for id in (move.previous, move.value))
            changed = changed_classes(before, after)
            record = {name: count + (name in changed) for name, count in record.items()}
    return [name for name, count in record.items() if count >= ACTIVATIONS_THAT_EARN]
