"""The working record of one routing attempt. Only the spine writes to it, and its evidence only grows."""

from typing import Literal

from msgspec import Struct

from rootway.contracts.decision import Clarification, Control, Step
from rootway.contracts.directives import Directives
from rootway.contracts.evidence import Evidence, Source
from rootway.contracts.record import Findings, Intake
from rootway.contracts.terms import Consequence, DataClass
from rootway.contracts.thread import Orders
from rootway.engine.state import EffectiveState
from rootway.routing.policy import Row
from rootway.routing.selection import Selection

Fault = Literal["scorer", "authority", "durability", "engine", "legacy"]


class Intent(Struct, frozen=True, gc=False):
    """What kind of turn this is, once its words are set against what the thread was waiting for."""

    directives: Directives
    control: Control | None = None
    clarification: Clarification | None = None
    follows: str | None = None
    """The earlier decision that a control turn is about, or whose request a work turn carries on."""
    answered: str | None = None
    corrects: str | None = None
    repeats: bool = False
    """The request that is carried on has been routed before."""


class WorkingRecord(Struct, gc=False):
    state: EffectiveState
    intake: Intake
    intent: Intent
    orders: Orders
    findings: Findings
    claims: dict[Source, Evidence]
    steps: list[Step]
    data: DataClass
    selection: Selection | None = None
    row: Row = Row("unassessed", (), "flag", "none")
    consequence: Consequence = "low"
    clarification: Clarification | None = None
    degraded: bool = False

    def add(self, evidence: Evidence) -> None:
        if self.claims.setdefault(evidence.source, evidence) is not evidence:
            raise RuntimeError(f"{evidence.source} evidence is already in the record")
