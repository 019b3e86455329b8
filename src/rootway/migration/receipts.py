"""The controller's receipts, read as a migration's: who had which turns before, and who has them now."""

from contextlib import suppress
from typing import Final

from rootway.learning.controller import Activation, Controller
from rootway.learning.errors import DamagedArtifactError
from rootway.migration.handover import PLAN, STOP, Handover
from rootway.migration.plan import INSTALLED, WORKLOADS, Stop, owner_at
from rootway.migration.views import Action, Move, Receipt

_ACTIONS: Final[dict[str, Action]] = {"activate": "promote", "restrict": "set", "rollback": "rollback"}


def receipts_of(handover: Handover) -> list[Receipt]:
    controller = handover.controller
    moves = [_of_move(handover, move) for move in controller.history(PLAN)]
    stops = [_of_stop(controller, move) for move in controller.history(STOP)]
    return sorted([*moves, *stops], key=lambda receipt: receipt.at)


def _of_move(handover: Handover, move: Activation) -> Receipt:
    # While a plan was damaged, the baseline held.
    before, after = (handover.plan_at(address) or INSTALLED for address in (move.previous, move.value))
    stages = [(workload, before.stages[workload], after.stages[workload]) for workload in WORKLOADS]
    return Receipt(
        action=_ACTIONS[move.action],
        version=move.version,
        by=move.by,
        at=move.at,
        reason=move.reason,
        moves=tuple(Move(name, old, new, owner_at(old), owner_at(new)) for name, old, new in stages if old != new),
        checkpoint=None if move.action == "rollback" else after.checkpoint,
        restored=move.along,
        promotion=move.proposal,
        packet=move.packet,
        rollback_point=move.rollback_point,
        known_issues=move.known_issues,
    )


def _of_stop(controller: Controller, move: Activation) -> Receipt:
    stop = Stop("state_corruption", "")
    with suppress(DamagedArtifactError):
        stop = controller.read(move.value or "", Stop)
    action: Action = "stop" if stop.root_cause is None else "resume"
    return Receipt(
        action=action, version=move.version, by=move.by, at=move.at, reason=move.reason, condition=stop.condition
    )
