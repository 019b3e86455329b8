"""The cognitive-level controller: how much more thought a route may get."""

from typing import Final

from msgspec import Struct

from rootway.contracts.decision import Rung
from rootway.contracts.terms import Consequence
from rootway.routing.consequence import RANK
from rootway.routing.policy import Budget, Policy

DEPTH: Final[dict[Rung, int]] = {"intuition": 0, "memory": 1, "encoder": 2, "model": 3}


class Progress(Struct, gc=False):
    """How far a turn's thought has gone, and which rungs exist for it."""

    has_encoder: bool
    model_from: Consequence | None
    rung: Rung = "intuition"


def may_escalate(progress: Progress, to: Rung, consequence: Consequence) -> bool:
    """Only ever deeper. So a rung that brought no new evidence is never tried again, and the deepest is the last."""
    if DEPTH[to] <= DEPTH[progress.rung]:
        return False
    if to == "model":
        return progress.model_from is not None and RANK[consequence] >= RANK[progress.model_from]
    return to != "encoder" or progress.has_encoder


def issue_budget(progress: Progress, to: Rung, consequence: Consequence, policy: Policy) -> Budget:
    if not may_escalate(progress, to, consequence):
        raise RuntimeError(f"escalation from {progress.rung} to {to} is forbidden")
    return policy.budgets[to]
