"""The stage of each class of turns, and what a stop does to it."""

from collections.abc import Iterable
from typing import Final, Literal, get_args

from msgspec import Struct

from rootway.contracts.legacy import Mandate, Owner, Stage, Workload

Condition = Literal[
    "governance_regression",
    "severe_disagreement",
    "state_corruption",
    "shadow_side_effect",
    "fallback_loop",
    "duplicate_dispatch_risk",
    "rollback_failure",
    "cross_mission_leakage",
    "irreproducible_state",
]
Verdict = Literal["improvement", "legacy_correct", "both_acceptable", "both_wrong", "unscoreable", "product_decision"]
Fate = Literal["keep", "extract", "adapt", "replace", "retire", "investigate"]
"""What is to become of a piece of the legacy router."""

STAGES: Final[tuple[Stage, ...]] = get_args(Stage)
WORKLOADS: Final[tuple[Workload, ...]] = get_args(Workload)
RANK: Final = {stage: rank for rank, stage in enumerate(STAGES)}

_CEILING_WHILE_STOPPED: Final[dict[Condition, Stage]] = {
    "shadow_side_effect": "installed",
    # The legacy router is what failed here, so nothing is handed back to it.
    "fallback_loop": "retired",
    "rollback_failure": "retired",
}


def reached(stage: Stage, floor: Stage) -> bool:
    return RANK[stage] >= RANK[floor]


def owner_at(stage: Stage) -> Owner:
    return "rootway" if reached(stage, "limited") else "legacy"


class Checkpoint(Struct, frozen=True):
    """What rootway ran under. `artifacts` and `parts` are versions, and `roster` is the address of its files' text."""

    state: str
    artifacts: int
    parts: int
    roster: str
    release: str
    code: str | None = None
    """The address of what was installed, and of the legacy router's files."""


class Plan(Struct, frozen=True):
    stages: dict[Workload, Stage]
    checkpoint: Checkpoint | None = None
    """As it was when this plan was made, and so what undoing this plan restores."""

    def moved(self, workloads: Iterable[Workload], stage: Stage) -> dict[Workload, Stage]:
        return self.stages | dict.fromkeys(workloads, stage)

    def at_least(self, floor: Stage) -> tuple[Workload, ...]:
        return tuple(workload for workload, stage in self.stages.items() if reached(stage, floor))

    def is_below(self, other: "Plan") -> bool:
        """No class has come further here, and some class less far."""
        return self.stages != other.stages and all(reached(other.stages[w], self.stages[w]) for w in WORKLOADS)


INSTALLED: Final = Plan(dict.fromkeys(WORKLOADS, "installed"))


class Stop(Struct, frozen=True):
    """It holds until it has a `root_cause`."""

    condition: Condition
    detail: str
    decision: str | None = None
    root_cause: str | None = None


class InForce:
    """A plan as it applies to turns, which is less than it says while the migration is stopped."""

    def __init__(self, plan: Plan, version: int, stop: Stop | None) -> None:
        self.plan, self.version = plan, version
        self.stop = stop if stop and stop.root_cause is None else None
        self.retired = bool(plan.at_least("retired"))
        ceiling: Stage = "retired"
        if self.stop and not self.retired:
            ceiling = _CEILING_WHILE_STOPPED.get(self.stop.condition, "shadow")
        self.stages = {workload: min(stage, ceiling, key=RANK.__getitem__) for workload, stage in plan.stages.items()}
        distinct = set(self.stages.values())
        self.common = distinct.pop() if len(distinct) == 1 else None
        self.may_ask_legacy = not (self.retired or (self.stop and self.stop.condition == "fallback_loop"))
        """Whether it may be asked about a turn that is not its own."""

    def mandate(self, workload: Workload | None) -> Mandate:
        """Without a workload, it is that of the class which has come least far."""
        stage = self.stages[workload] if workload else self.common or min(self.stages.values(), key=RANK.__getitem__)
        return Mandate(owner_at(stage), stage, self.version, workload, self.stop is not None)
