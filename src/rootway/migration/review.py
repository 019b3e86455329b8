"""The stored comparisons: keeping them, screening them, and classifying those that differ."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.legacy import Owner, Workload
from rootway.contracts.terms import GENERAL
from rootway.contracts.turn import Principal
from rootway.learning.controller import require_operator
from rootway.migration.comparison import Comparison, Finding, Findings
from rootway.migration.handover import Handover
from rootway.migration.plan import WORKLOADS, Verdict, owner_at
from rootway.migration.views import Disagreement, Tally
from rootway.runtime.checks import check_id
from rootway.runtime.core import Runtime
from rootway.store import comparisons, ledger

if TYPE_CHECKING:
    from rootway.evaluation import Corpus

_encode = msgspec.msgpack.Encoder().encode
_comparison = msgspec.msgpack.Decoder(Comparison).decode
_finding = msgspec.msgpack.Decoder(Finding).decode


class Review:
    """Every method waits for the store."""

    def __init__(self, runtime: Runtime, handover: Handover) -> None:
        self._runtime, self._handover, self._db = runtime, handover, runtime.store.facts

    def keep(self, found: Sequence[Comparison]) -> None:
        """One unexplained threat stops the migration, whatever the other figures say."""
        rows = [comparisons.Row(c.decision, c.state, c.workload, c.owner, int(c.differs), _encode(c)) for c in found]
        comparisons.put(self._db, rows)
        threats = [comparison for comparison in found if comparison.threatens]
        if threats and (threat := next(filter(self.findings().is_unexplained, threats), None)):
            self._handover.stop(threat.stop())

    def findings(self) -> Findings:
        notices = self._runtime.notices
        notices.refresh()
        reviews = map(_finding, comparisons.all_verdicts(self._db))
        return Findings(reviews, notices.corrections(), self._runtime.live.governor.eligibility)

    def disagreements(self) -> list[Disagreement]:
        """Oldest first. A review takes the first of each class, so that nobody picks the flattering ones."""
        live, findings, seen = self._runtime.live, self.findings(), Counter[Workload]()
        sample = live.config.legacy.review if live.config.legacy else 0
        listed = []
        for comparison in map(_comparison, comparisons.differing(self._db, self._state())):
            seen[comparison.workload] += comparison.legacy.disposition != "router_failure"
            listed.append(_disagreement(comparison, findings, seen[comparison.workload] <= sample))
        return listed

    def lapsed(self) -> int:
        return comparisons.count_outside(self._db, self._state())

    def tallies(self, disagreements: Sequence[Disagreement]) -> list[Tally]:
        counts = comparisons.counts(self._db, self._state())
        in_force, tallies = self._handover.current(), []
        for workload in WORKLOADS:
            own = [each for each in disagreements if each.workload == workload]
            theirs, ours = (counts.get((workload, owner), 0) for owner in get_args(Owner))
            awaiting = sum(each.awaits for each in own)
            verdicts = dict(Counter(each.verdict for each in own if each.verdict))
            stage, owner = in_force.plan.stages[workload], owner_at(in_force.stages[workload])
            tallies.append(Tally(workload, stage, owner, theirs + ours, ours, len(own), awaiting, verdicts))
        return tallies

    def classify(self, decision: str, verdict: Verdict | None, mission: str | None, by: Principal) -> Disagreement:
        """Takes a verdict, or the `mission` that the turn belonged to (`general` for none), or both."""
        check_id(decision, "a decision's id")
        return self._classify([(decision, verdict, mission and self._target(mission))], by)[0]

    def classify_from(self, corpora: Sequence["Corpus"], by: Principal) -> list[Disagreement]:
        """A case labels the turns that have its words, and its thread if it names one."""
        runtime = self._runtime
        if any(corpus.sealed for corpus in corpora):
            raise InputError("a holdout stays sealed; classify from other cases")
        cases = (case for corpus in corpora for case in corpus.cases if case.counts and case.not_mission is None)
        labels = {(case.thread, runtime.fingerprint(case.text)): case.mission or GENERAL for case in cases}
        words: list[tuple[str, Verdict | None, str | None]] = []
        for each in self.disagreements():
            if each.verdict is None and (record := runtime.records.find(each.decision)):
                threads = (record.decision.thread, *([] if each.workload == "follow_up" else [None]))
                found = (labels.get((thread, record.fingerprint)) for thread in threads)
                if label := next(filter(None, found), None):
                    words.append((each.decision, None, self._target(label)))
        return self._classify(words, by)

    def _classify(self, words: Sequence[tuple[str, Verdict | None, str | None]], by: Principal) -> list[Disagreement]:
        """All are stored, or none."""
        require_operator(by)
        rows, classified, stops = [], [], []
        for decision, verdict, mission in words:
            body = comparisons.get(self._db, decision)
            if body is None or not (comparison := _comparison(body)).differs:
                raise NotFoundError(f"the routers have no disagreement on decision {decision}")
            belongs = _label(comparison, verdict, mission)
            fingerprint = None if comparison.workload == "follow_up" else comparison.fingerprint
            finding = Finding(decision, fingerprint, by.id, time.time(), belongs, verdict, comparison.pair)
            findings = Findings([finding], (), self._runtime.live.governor.eligibility)
            if verdict not in (None, derived := findings.verdict(comparison)):
                raise InputError(f"if the turn belonged to {belongs}, the verdict is {derived}, not {verdict}")
            rows.append((decision, finding.at, _encode(finding)))
            classified.append(_disagreement(comparison, findings, True))
            stops += [comparison.stop()] if classified[-1].unexplained else []
        comparisons.put_verdicts(self._db, rows)
        if stops:
            self._handover.stop(stops[0])
        return classified

    def is_current(self, state: str) -> bool:
        """A router that has loaded no model takes its scorers to be those that were recorded with the same config."""
        live = self._runtime.live
        if live.is_loaded:
            return state == live.effective.id
        if (recorded := ledger.get_state(self._db, state)) is None:
            return False
        scorers = msgspec.json.decode(recorded)["components"]["scorers"]
        return msgspec.json.encode(live.manifest_with(scorers)) == recorded

    def _state(self) -> str:
        """Only the comparisons under it count."""
        if (live := self._runtime.live).is_loaded:
            return live.effective.id
        return next(filter(self.is_current, comparisons.states(self._db)), "")

    def _target(self, mission: str) -> str:
        return mission if mission == GENERAL else self._runtime.mission_named(mission)


def _label(comparison: Comparison, verdict: Any, mission: str | None) -> str | None:
    if verdict not in (None, *get_args(Verdict)):
        raise InputError(f"a verdict is one of {', '.join(get_args(Verdict))}")
    if mission:
        return mission
    if verdict in (None, "both_wrong"):
        raise InputError("name the mission that the turn belonged to, or `general` for none")
    right = {"improvement": comparison.rootway, "legacy_correct": comparison.legacy}.get(verdict)
    if right and right.target.startswith("("):
        raise InputError(f"that router chose nothing {right.target}; name the mission, or say both_acceptable")
    return right.target if right else None


def _disagreement(comparison: Comparison, findings: Findings, sampled: bool) -> Disagreement:
    finding = findings.of(comparison)
    return Disagreement(
        comparison.decision,
        comparison.workload,
        comparison.owner,
        comparison.legacy,
        comparison.rootway,
        comparison.threatens,
        findings.verdict(comparison),
        finding.belongs if finding else None,
        sampled or comparison.threatens is not None,
        findings.is_unexplained(comparison),
    )
