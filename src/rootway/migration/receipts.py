"""The controller's receipts, read as a migration's: who had which turns before, and who has them now."""

from contextlib import suppress
from typing import Final

from rootway.learning.controller import Activation, Controller
from rootway.learning.errors import DamagedArtifactError
from rootway.migration.handover import PLAN, STOP
from rootway.migration.plan import INSTALLED, WORKLOADS, Plan, Stop, owner_at
from rootway.migration.views import Action, Move, Receipt

_ACTIONS: Final[dict[str, Action]] = {"activate": "promote", "restrict": "set", "rollback": "rollback"}


def receipts_of(controller: Controller) -> list[Receipt]:
    moves = [_of_move(controller, move) for move in controller.history(PLAN)]
    stops = [_of_stop(controller, move) for move in controller.history(STOP)]
    return sorted([*moves, *stops], key=lambda receipt: receipt.at)


def _of_move(controller: Controller, move: Activation) -> Receipt:
    before, after = _plan(controller, move.previous), _plan(controller, move.value)
    stages = [(workload, before.stages[workload], after.stages[workload]) for workload in WORKLOADS]
    return Receipt(
        action=_ACTIONS[move.action],
        version=move.version,
        by=move.by,
        at=move.at,
        reason=move.reason,
        moves=tuple(Move(name, old, new, owner_at(old), owner_at(new)) for name, old, new in stages if old != new),
        state=after.state,
        artifacts=after.artifacts,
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


def _plan(controller: Controller, address: str | None) -> Plan:
    """While a plan was damaged, the baseline held."""
    with suppress(DamagedArtifactError):
        return controller.read(address, Plan) if address else INSTALLED
    return INSTALLED
