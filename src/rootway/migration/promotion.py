"""Gathers the evidence for one step forward, into the one kind of packet."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

from msgspec.structs import asdict, replace

from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError
from rootway.contracts.legacy import Stage, Workload
from rootway.evaluation import (
    Answer,
    Corpus,
    Gate,
    Packet,
    Result,
    Subject,
    Trial,
    admit_for,
    answer_of,
    gate,
    judge,
    run_trial,
    suites,
)
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.migration import gates
from rootway.migration.character import Examiner
from rootway.migration.errors import MigrationError
from rootway.migration.handover import Handover
from rootway.migration.inventory import Item
from rootway.migration.legacy import LegacyRouter
from rootway.migration.plan import WORKLOADS, Plan, reached
from rootway.migration.review import Review
from rootway.migration.shadow import workload_of
from rootway.runtime.core import Runtime
from rootway.runtime.live import Parts

COMES_AFTER: Final[dict[Stage, Stage]] = {
    "shadow": "installed",
    "limited": "shadow",
    "production": "shadow",
    "retired": "production",
}
"""The stages that take evidence, and the least from which a class may go there."""


class _Classed(Answer, frozen=True, gc=False):
    workload: Workload = "unclear"


def classes_to_move(plan: Plan, stage: Stage, named: Sequence[Workload]) -> list[Workload]:
    if stage not in COMES_AFTER:
        raise InputError(f"promote to one of {', '.join(COMES_AFTER)}; `rootway migrate set` reaches the other stages")
    if stage == "limited" and not named:
        raise InputError(f"name the classes that rootway is to decide, with --workload: {', '.join(WORKLOADS)}")
    if named and reached(stage, "production"):
        raise InputError(f"the stage {stage} is for all classes at once, so name none")
    moving = [workload for workload in named or WORKLOADS if not reached(plan.stages[workload], stage)]
    if not moving:
        raise MigrationError(f"those turns have reached the stage {stage} already")
    for workload in moving:
        if not reached(at := plan.stages[workload], COMES_AFTER[stage]):
            raise MigrationError(f"{workload} turns are at the stage {at}; {stage} comes after {COMES_AFTER[stage]}")
    if stage == "production" and not plan.at_least("limited"):
        raise MigrationError("production comes after limited: let rootway decide one class of turns first")
    return moving


class Examination:
    """The cases are routed in a sandbox, where rootway has no legacy router to lean on."""

    def __init__(
        self, runtime: Runtime, legacy: LegacyRouter, handover: Handover, review: Review, corpora: Sequence[Corpus]
    ) -> None:
        self._runtime, self._legacy, self._handover, self._review = runtime, legacy, handover, review
        live, self._corpora = runtime.live, corpora
        self._config = live.config
        self._subject = _classing(roster_subject("rootway", Setup(live.loaded, live.artifacts, live.parts)))
        admit_for([self._subject], corpora, live.config)

    def packet(
        self, stage: Stage, moving: Sequence[Workload], plan: Plan, items: Sequence[Item], reason: str
    ) -> Packet:
        ours, rows = run_trial(self._subject, self._corpora), list[Gate]()
        decision = reason or None
        if stage != "shadow":
            rows += gates.inventory_gate(items), *self._gates_of_traffic(stage, moving)
        if reached(stage, "production"):
            sealed = any(corpus.sealed for corpus in self._corpora)
            rows.append(gate("has_holdout", sealed, "a sealed holdout was run" if sealed else "give --holdout FILE"))
        if stage == "retired":
            return judge(ours, None, self._config, extra_gates=rows, decision=decision)
        theirs, character = Examiner(self._runtime, self._legacy).examine(self._corpora)
        rows += character.gates()
        if stage == "shadow":  # It is given no turn, so it need not be better yet.
            rows += _contract_gates(self._runtime.live.parts)
            rows.append(_repeats(ours, run_trial(self._subject, self._corpora)))
            return judge(ours, None, self._config, extra_gates=rows, alternatives=[theirs], decision=decision)
        if stage == "limited":
            rows += _class_gates(ours, theirs, moving)
            ours = _mixed(ours, theirs, plan.at_least("limited"))
        return judge(ours, theirs, self._config, extra_gates=rows, decision=decision)

    def _gates_of_traffic(self, stage: Stage, moving: Sequence[Workload]) -> Iterator[Gate]:
        section, disagreements = self._legacy.section, self._review.disagreements()
        tallies = [tally for tally in self._review.tallies(disagreements) if tally.workload in moving]
        yield gates.threat_gate(disagreements)
        yield gates.reproducibility_gate(self._runtime, self._handover)
        if stage == "retired":
            yield from gates.standalone_gates(self._runtime, self._handover, section)
            return
        yield from gates.review_gates(tallies, disagreements)
        # A rare class may never gather enough turns of its own. In production, that is a known issue, not a bar.
        hard = stage == "limited"
        for tally in tallies:
            name, own = tally.workload, [each for each in disagreements if each.workload == tally.workload]
            compared = tally.compared - sum(each.legacy.disposition == "router_failure" for each in own)
            yield gates.volume_gate(f"enough_{name}_turns", compared, "compared", section, hard=hard)
            if len(tallies) > 1 and own:
                yield gates.better_gate(f"{name}_turns_not_worse", own, hard=hard)
        if stage == "production":
            decided = sum(tally.decided_by_rootway for tally in tallies)
            yield gates.volume_gate("enough_limited_turns", decided, "decided by rootway", section)


def _classing(subject: Subject) -> Subject:
    def describe(router: Any, decision: Decision, text: str) -> Answer:
        answer = subject.describe(router, decision, text) if subject.describe else answer_of(decision)
        return _Classed(**asdict(answer), workload=workload_of(decision))

    return replace(subject, describe=describe)


def _class_of(result: Result) -> Workload | None:
    return result.answer.workload if isinstance(result.answer, _Classed) else None


def _mixed(ours: Trial, theirs: Trial, granted: Sequence[Workload]) -> Trial:
    """The two routers together, as the plan would have them. A case that raised an error stays rootway's."""
    results = {
        name: tuple(
            new if _class_of(new) in (None, *granted) else old
            for new, old in zip(results, theirs.results[name], strict=True)
        )
        for name, results in ours.results.items()
    }
    return replace(ours, subject=replace(ours.subject, name=f"rootway for {', '.join(granted)}"), results=results)


def _class_gates(ours: Trial, theirs: Trial, moving: Sequence[Workload]) -> Iterator[Gate]:
    for workload in moving:
        if own := [(new, old) for new, old in zip(ours.of(), theirs.of(), strict=True) if _class_of(new) == workload]:
            new_right, old_right = (sum(result.right for result in side) for side in zip(*own, strict=True))
            detail = f"of {len(own)} such cases, rootway has {new_right} right and the legacy router {old_right}"
            yield gate(f"{workload}_cases_not_worse", new_right >= old_right, detail)


def _contract_gates(parts: Parts) -> Iterator[Gate]:
    """A scorer's suite needs what builds it, so only the ladder can run that."""
    reports = (
        suites.check_encoder(parts.encoder) if parts.encoder else None,
        suites.check_policy(parts.policy) if parts.policy else None,
        suites.check_selector(parts.selector) if parts.selector else None,
    )
    for report in filter(None, reports):
        broken = [row.name for row in report.gates if row.blocks]
        yield gate(f"{report.slot}_keeps_its_contract", not broken, ", ".join(broken) or "every check passed")


def _repeats(first: Trial, second: Trial) -> Gate:
    """What a model said may differ from one asking to the next."""
    changed = [
        one.case.ref
        for one, two in zip(first.of(), second.of(), strict=True)
        if one.answer and one.answer.rung != "model" and one.answer != two.answer and not one.sealed
    ]
    return gate("is_deterministic", not changed, f"answers that changed in a second run: {len(changed)}", cases=changed)
