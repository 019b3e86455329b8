"""The immutable result of routing one turn."""

from typing import Any, Final, Literal

from msgspec import Struct

from rootway.contracts.evidence import Evidence, Source
from rootway.contracts.legacy import Mandate
from rootway.contracts.terms import Consequence, DataClass
from rootway.contracts.turn import Principal

Disposition = Literal[
    "routed", "no_match", "control", "authorization_required", "blocked", "clarification_required", "router_failure"
]
HELD: Final = ("authorization_required", "blocked")
"""The dispositions in which governance stopped the work."""
Grade = Literal["certain", "high", "medium", "low", "none"]
EvidenceClass = Literal["authoritative", "deterministic", "contextual", "historical", "probabilistic", "none"]
Rung = Literal["intuition", "memory", "encoder", "model"]
Verdict = Literal["allowed", "grantable", "denied", "unavailable", "not_needed"]
Control = Literal["use", "release", "exclude", "correct", "approve", "deny", "why", "help", "acknowledge"]
Mode = Literal[
    "no-routing-reasoning",
    "reduced-context",
    "telemetry-reduced",
    "provider-degraded",
    "no-learning",
    "legacy-router-fallback",
]


class Candidate(Struct, frozen=True, array_like=True, gc=False):
    mission: str
    strength: float
    source: Source


class Confidence(Struct, frozen=True, array_like=True, gc=False):
    grade: Grade
    evidence_class: EvidenceClass
    separation: float = 0.0
    conflict: bool = False
    age: float = 0.0
    degraded: bool = False
    uncertain: bool = False
    """Accepted in spite of doubt, because a mistake would cost little."""


class Step(Struct, frozen=True, array_like=True, gc=False):
    """The finalists after one rung, and the row of the policy that said what to do next."""

    rung: Rung
    finalists: tuple[str, ...]
    row: str


class Ruling(Struct, frozen=True, array_like=True, gc=False):
    """The record of what governance said. It is not a permit, and grants nothing."""

    verdict: Verdict
    reasons: tuple[str, ...] = ()


class Clarification(Struct, frozen=True, array_like=True, gc=False):
    reason: Literal["ambiguous", "unknown_name", "repeat_effect", "wrong_without_target"]
    options: tuple[str, ...]


class Decision(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    id: str
    at: float
    state: str
    """Content address of the effective state that the turn ran under."""
    principal: Principal
    thread: str | None
    mission: str | None
    disposition: Disposition
    confidence: Confidence
    candidates: tuple[Candidate, ...]
    evidence: tuple[Evidence, ...]
    steps: tuple[Step, ...]
    consequence: Consequence
    data: DataClass
    ruling: Ruling
    modes: tuple[Mode, ...] = ()
    also: str | None = None
    """The mission of a second request in the same turn."""
    override: str | None = None
    """The policy row that let semantic evidence beat a higher tier."""
    control: Control | None = None
    clarification: Clarification | None = None
    follows: str | None = None
    """The earlier decision whose request this one carries on (approved, corrected, clarified) or is about."""
    message: str | None = None
    """What to tell the user when no work is done: a question, a refusal or a control reply."""
    mandate: Mandate | None = None

    @property
    def rung(self) -> Rung:
        return self.steps[-1].rung if self.steps else "intuition"

    def to_dict(self) -> dict[str, Any]:
        from rootway.contracts.rendering import decision_to_dict

        return decision_to_dict(self)

    def explain(self) -> str:
        from rootway.contracts.explanation import explain

        return explain(self)
