"""What a migration shows of itself. None of it holds a turn's text."""

from typing import Literal

from msgspec import Struct

from rootway.contracts.decision import HELD, Disposition, Grade, Rung
from rootway.contracts.legacy import Owner, Stage, Workload
from rootway.contracts.terms import GENERAL, DataClass
from rootway.migration.plan import Checkpoint, Condition, Stop, Verdict

Action = Literal["promote", "set", "rollback", "stop", "resume"]


class Choice(Struct, frozen=True, gc=False):
    """One router's choice, once governed. What a router did not tell is None."""

    mission: str | None
    disposition: Disposition
    data: DataClass
    milliseconds: float | None
    finalists: tuple[str, ...] | None = None
    grade: Grade | None = None
    rung: Rung | None = None

    @property
    def target(self) -> str:
        """The mission, `general` for none, or in brackets why there is no answer."""
        return self.mission or (GENERAL if self.disposition in ("no_match", *HELD) else f"({self.disposition})")


class Disagreement(Struct, frozen=True):
    decision: str
    workload: Workload
    decided_by: Owner
    legacy: Choice
    rootway: Choice
    threatens: Condition | None
    verdict: Verdict | None
    belongs: str | None
    required: bool
    """A promotion of its workload needs a verdict on it."""
    unexplained: bool
    """It threatens a stop, and no verdict has cleared it."""

    @property
    def awaits(self) -> bool:
        return self.unexplained or self.verdict == "product_decision" or (self.required and self.verdict is None)


class Tally(Struct, frozen=True):
    """The evidence on one class of turns, under the state that rootway has now."""

    workload: Workload
    stage: Stage
    owner: Owner
    """Who decides now, which a stop may make the legacy router at any stage."""
    compared: int
    decided_by_rootway: int
    disagreements: int
    awaiting: int
    verdicts: dict[Verdict, int]


class Debt(Struct, frozen=True):
    name: str
    owner: str
    delete_when: str
    due: bool | None = None
    """Whether the condition is met; None where only a person can tell."""


class Status(Struct, frozen=True):
    configured: bool
    """False without a `legacy` section. rootway then decides every turn, whatever the stages say."""
    version: int
    stop: Stop | None
    workloads: list[Tally]
    awaiting_decision: list[str]
    debts: list[Debt]
    shed: int
    """The turns that this process has left uncompared."""
    lapsed: int
    """The turns that were compared under another config, release or set of artifacts, and so do not count."""


class Promotion(Struct, frozen=True):
    """A step forward, with its evidence. Nothing moves until it is accepted."""

    id: str
    stages: dict[Workload, Stage]
    packet: str
    blocking: tuple[str, ...]
    by: str
    at: float


class Move(Struct, frozen=True):
    workload: Workload
    before: Stage
    after: Stage
    previous_owner: Owner
    owner: Owner


class Receipt(Struct, frozen=True, kw_only=True):
    """Stops and resumptions count their versions apart from the moves. A resumption's `reason` is the root cause."""

    action: Action
    version: int
    by: str
    at: float
    reason: str
    moves: tuple[Move, ...] = ()
    checkpoint: Checkpoint | None = None
    restored: tuple[str, ...] = ()
    """What a rollback restored besides authority."""
    promotion: str | None = None
    packet: str | None = None
    rollback_point: int | None = None
    known_issues: tuple[str, ...] = ()
    condition: Condition | None = None
