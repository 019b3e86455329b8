"""The evidence packet: all that a claim of "better" rests on. It has no field that says "pass", and no turn's text."""

from typing import Any

from msgspec import Struct

from rootway.evaluation.comparison import Ablation, Comparison, Point
from rootway.evaluation.corpus import Partition
from rootway.evaluation.exposure import Exposure
from rootway.evaluation.gates import Gate, Limits
from rootway.evaluation.intervals import Share
from rootway.evaluation.scorecard import Scorecard


class Suite(Struct, frozen=True, kw_only=True):
    """The counts without which a result is not evidence. `skipped` cases have labels that nobody observed."""

    discovered: int
    expected: int
    executed: int
    skipped: int
    failures: int
    known_failures: int
    harness_errors: int
    seconds: float


class Side(Struct, frozen=True, kw_only=True):
    """One router's identity and results. In `config`, each list of examples is replaced by its length."""

    name: str
    digest: str
    details: dict[str, str]
    config: dict[str, Any] | None
    suite: Suite
    scorecard: Scorecard
    by_corpus: dict[str, Scorecard]


class CorpusReport(Struct, frozen=True, kw_only=True):
    name: str
    partition: Partition
    digest: str
    cases: int
    also_taught: int
    """Cases that are also among the candidate's examples, and so flatter it."""
    also_open: int | None
    """For a holdout, the cases that also stand in a corpus which anyone may read."""
    exposure: Exposure | None


class Operations(Struct, frozen=True, kw_only=True):
    """Recent real traffic. It describes the router that was in service, so no gate on a candidate reads it."""

    decisions: int
    corrected: Share | None
    corrected_by_grade: dict[str, Share]
    completed: Share | None
    fall_through: Share | None
    """Of the model calls in which an attempt failed, those that were answered all the same."""
    cost: float


class Packet(Struct, frozen=True, kw_only=True):
    gates: tuple[Gate, ...]
    candidate: Side
    baseline: Side | None
    comparison: Comparison | None
    frontier: tuple[Point, ...]
    ablations: tuple[Ablation, ...]
    corpora: tuple[CorpusReport, ...]
    operations: Operations | None = None
    limits: Limits
    decision: str | None
    """A person's reason for choosing among candidates of which none dominates."""
    at: str
    command: str | None
    versions: dict[str, str]
    format: int = 1

    @property
    def blocking(self) -> tuple[Gate, ...]:
        """The hard gates that did not pass. Any one of them fails the run."""
        return tuple(gate for gate in self.gates if gate.blocks)
