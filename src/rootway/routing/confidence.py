"""Confidence and escalation: is the selection good enough to act on, and would more evidence help?"""

from typing import Final

from rootway.contracts.decision import Confidence, EvidenceClass
from rootway.contracts.terms import Consequence
from rootway.routing.budget import Progress, may_escalate
from rootway.routing.policy import DIRECTED, Basis, Policy, Row
from rootway.routing.selection import Selection

CLASS_OF: Final[dict[Basis, EvidenceClass]] = {
    **dict.fromkeys(DIRECTED, "authoritative"),
    "reference": "deterministic",
    "rule": "deterministic",
    "lexical": "deterministic",
    "continuity": "contextual",
    "history": "historical",
    "tie_break": "historical",
    "semantic": "probabilistic",
    "model": "probabilistic",
    "legacy": "none",
    "none": "none",
}


class Judge:
    """A policy's confidence table, indexed for use."""

    def __init__(self, policy: Policy) -> None:
        self._rows = {basis: [row for row in policy.rows if basis in row.bases] for basis in CLASS_OF}
        self._plausible = policy.plausible

    def assess(self, selection: Selection, consequence: Consequence, progress: Progress) -> Row:
        for row in self._rows[selection.basis]:
            if (
                (row.doubts is None or selection.doubt in row.doubts)
                and selection.strength >= row.at_least
                and selection.margin < row.margin_under
                and selection.unowned < row.unowned_under
                and consequence in row.consequences
                and (row.action != "escalate" or may_escalate(progress, row.to, consequence))
                and (row.action != "ask" or len(self.options(selection)) > 1)
            ):
                return row
        raise RuntimeError(f"no row of the confidence policy covers a selection by {selection.basis}")

    def options(self, selection: Selection) -> tuple[str, ...]:
        """The readings that a question would offer."""
        return tuple(candidate.mission for candidate in selection.candidates if candidate.strength >= self._plausible)


def confidence_of(selection: Selection, row: Row, age: float, degraded: bool) -> Confidence:
    evidence_class = CLASS_OF[selection.basis]
    # Whatever a table says, only the operator's word is certain.
    grade = "high" if row.grade == "certain" and evidence_class != "authoritative" else row.grade
    conflict = selection.override is not None or selection.doubt in ("conflict", "shift", "corrected")
    return Confidence(grade, evidence_class, selection.margin, conflict, age, degraded, row.action == "flag")
