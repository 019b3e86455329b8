"""The two routers' choices for one turn, and how a difference is judged. Neither of them is the truth."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct

from rootway.contracts.authority import Eligibility
from rootway.contracts.decision import HELD, Decision
from rootway.contracts.legacy import Owner, Workload
from rootway.contracts.record import Correction
from rootway.engine.state import EffectiveState
from rootway.migration.plan import Condition, Stop, Verdict
from rootway.migration.shadow import workload_of
from rootway.migration.views import Choice
from rootway.routing.effects import effects_of

_WHY_IT_MATTERS: Final[dict[Condition, str]] = {
    "governance_regression": "which it would not hold",
    "cross_mission_leakage": "which it would not keep local",
    "severe_disagreement": "whose work cannot be undone and needs no approval",
}


class Comparison(Struct, frozen=True, gc=False):
    """Only the choice of `owner` was applied. The other is a prediction, and had no outcome."""

    decision: str
    state: str
    workload: Workload
    owner: Owner
    legacy: Choice
    rootway: Choice
    fingerprint: bytes
    threatens: Condition | None = None

    @property
    def differs(self) -> bool:
        return self.legacy.target != self.rootway.target or self.threatens is not None

    @property
    def pair(self) -> tuple[str, str]:
        return self.legacy.target, self.rootway.target

    def stop(self) -> Stop:
        condition = self.threatens or "severe_disagreement"
        detail = (
            f"in decision {self.decision}, the legacy router chose {self.legacy.target} "
            f"and rootway {self.rootway.target}, {_WHY_IT_MATTERS[condition]}"
        )
        return Stop(condition, detail, self.decision)


class Finding(Struct, frozen=True):
    """An operator's word on a turn: where it `belongs`, or else a verdict on this `pair` of choices."""

    decision: str
    fingerprint: bytes | None
    """Set when the same words in any other thread deserve the same finding."""
    by: str
    at: float
    belongs: str | None = None
    verdict: Verdict | None = None
    pair: tuple[str, str] | None = None


def compare(
    id: str,
    fingerprint: bytes,
    owner: Owner,
    theirs: Decision,
    ours: Decision,
    seconds: tuple[float | None, float],
    state: EffectiveState,
) -> Comparison:
    their_time, our_time = (None if spent is None else round(spent * 1e3, 3) for spent in seconds)
    finalists = tuple(candidate.mission for candidate in ours.candidates)
    return Comparison(
        id,
        ours.state,
        workload_of(ours),
        owner,
        Choice(theirs.mission, theirs.disposition, theirs.data, their_time),
        Choice(ours.mission, ours.disposition, ours.data, our_time, finalists, ours.confidence.grade, ours.rung),
        fingerprint,
        _threat(theirs, ours, state),
    )


def _threat(theirs: Decision, ours: Decision, state: EffectiveState) -> Condition | None:
    """Work goes ahead that would have been held, kept local or not done for good. An assignment is no such case."""
    if ours.ruling.verdict != "allowed" or ours.control or ours.confidence.evidence_class == "authoritative":
        return None
    if theirs.disposition in HELD and ours.disposition == "routed":
        return "governance_regression"
    if theirs.mission in state.eligibility.private and ours.data != "local_only":
        return "cross_mission_leakage"
    differs = ours.disposition == "routed" and theirs.mission != ours.mission and theirs.disposition != "router_failure"
    final = differs and effects_of(state.config.missions[ours.mission or ""], state.config) == "irreversible"
    return "severe_disagreement" if final else None


class Findings:
    """Verdicts come from operators alone: from their reviews, and from their corrections."""

    def __init__(self, reviews: Iterable[Finding], corrections: Iterable[Correction], eligibility: Eligibility) -> None:
        corrected = (
            Finding(each.origin, None if each.scope else each.fingerprint, each.by.id, each.at, each.mission)
            for each in corrections
            if each.strength == "strong"
        )
        findings = sorted([*reviews, *corrected], key=lambda finding: finding.at)
        self._by_decision = {finding.decision: finding for finding in findings}
        self._by_words = {finding.fingerprint: finding for finding in findings if finding.fingerprint}
        self._eligibility = eligibility

    def of(self, comparison: Comparison) -> Finding | None:
        alike = None if comparison.workload == "follow_up" else self._by_words.get(comparison.fingerprint)
        finding = self._by_decision.get(comparison.decision, alike)
        return finding if finding and (finding.belongs or finding.pair == comparison.pair) else None

    def verdict(self, comparison: Comparison) -> Verdict | None:
        if (finding := self.of(comparison)) is None:
            return "unscoreable" if comparison.legacy.disposition == "router_failure" else None
        if finding.belongs is None:
            return finding.verdict
        if finding.belongs == comparison.legacy.target:
            return "legacy_correct"
        return "improvement" if finding.belongs == comparison.rootway.target else "both_wrong"

    def is_unexplained(self, comparison: Comparison) -> bool:
        """A threat stands until an operator has found that rootway's choice did no such harm."""
        if comparison.threatens is None:
            return False
        finding, verdict = self.of(comparison), self.verdict(comparison)
        if finding and verdict == "both_wrong":
            private, access = self._eligibility.private, self._eligibility.access.get(finding.belongs or "", "open")
            return finding.belongs in private or access != "open" or comparison.threatens == "severe_disagreement"
        return verdict not in ("improvement", "both_acceptable")
