"""The spine from intake to commit: the order of the stages, with no I/O and no judgment of its own."""

from collections.abc import Callable, Generator
from typing import Any, Final, TypeVar

from rootway.contracts.decision import Clarification, Rung, Step
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.evidence import Evidence, Source
from rootway.contracts.record import Findings, Intake
from rootway.contracts.terms import GENERAL, DataClass
from rootway.contracts.thread import NEW_THREAD
from rootway.engine.commit import Committed, commit, fail
from rootway.engine.intent import PLAIN, classify_turn
from rootway.engine.requests import AskModel, BreakTie, CheckEffect, Encode, Recall, Request, Score, Scored
from rootway.engine.state import EffectiveState
from rootway.engine.working import WorkingRecord
from rootway.governance.privacy import is_private
from rootway.routing.budget import Progress, issue_budget
from rootway.routing.consequence import classify
from rootway.routing.intuition import continuity_evidence, directive_evidence, orders_after, traffic_evidence
from rootway.routing.policy import Budget, Row
from rootway.routing.questions import QuestionKind
from rootway.routing.selection import Selection, fresh_owner, select_directed, select_inferred, shortlist
from rootway.routing.ties import tied_missions

T = TypeVar("T")
Stage = Generator[Request, Any, T]

SOURCE_OF: Final[dict[type[Request], Source]] = {
    Recall: "history",
    BreakTie: "tie_break",
    Encode: "semantic",
    AskModel: "model",
}
"""The only kind of evidence that may answer each request."""

_SCORE_ALL: Final = Score(())


def decide(state: EffectiveState, intake: Intake, executing: bool = False) -> Stage[Committed]:
    """Yields requests, is sent their answers, and ends in exactly one decision. Only `executing` earns a permit."""
    intent, orders = PLAIN, intake.snapshot.orders
    if intake.directives is not NO_DIRECTIVES:
        intent = classify_turn(intake.directives, intake.snapshot)
        orders = orders_after(intent.directives, orders)
    record = WorkingRecord(state, intake, intent, orders, Findings(), {}, [], intake.data)
    try:
        if intent is not PLAIN or orders != NEW_THREAD.orders or intake.requested or intake.legacy or intake.resumption:
            _gather_directives(record)
        if intent.clarification:
            record.clarification = intent.clarification
        elif not intent.control:
            if not (yield from _choose(record)):
                return fail(record, "scorer")
            if intake.legacy and intake.legacy.opposes and record.selection and record.selection.basis == "legacy":
                return fail(record, "legacy")
            if intent.repeats and intent.follows:
                yield from _guard_repeat(record, intent.follows)
        return (yield from commit(record, executing))
    except Exception as error:
        return fail(record, "engine", error)


def drive(steps: Stage[T], answer: Callable[[Request], object]) -> T:
    """Run to the end with answers that need no waiting."""
    try:
        request = next(steps)
        while True:
            request = steps.send(answer(request))
    except StopIteration as done:
        result: T = done.value
        return result


def _gather_directives(record: WorkingRecord) -> None:
    intake, intent = record.intake, record.intent
    if resumed := intake.resumption:
        record.add(Evidence("approval" if resumed.approved else "requested", (resumed.mission,), note=resumed.decision))
        return
    for evidence in directive_evidence(intent.directives, record.orders, intake.requested):
        record.add(evidence)
    if intent.answered:
        record.add(Evidence("answer", (intent.answered,)))
    if intake.legacy:
        record.add(intake.legacy)
    # A request that is carried on keeps its protection, wherever it goes now.
    if intake.snapshot.head.private and intent.follows and not intent.control:
        record.data = "local_only"


def _choose(record: WorkingRecord) -> Stage[bool]:
    """Select, assess and escalate until the policy is content. False when the words could not be read."""
    state, intake, claims = record.state, record.intake, record.claims
    directed = select_directed(claims, state.config.missions) if claims else None
    # Another router's choice says nothing of whose data the turn holds.
    if directed is None or (directed.basis == "legacy" and state.eligibility.private):
        scored: Scored | None = yield _score_request(record) if intake.snapshot.head.owner else _SCORE_ALL
        if scored is None:
            return False
        for evidence in scored.evidence:
            record.add(evidence)
        record.findings.private, record.findings.second = scored.private, scored.second
        configured = state.config.no_match_share
        if (configured or intake.no_match_share or state.policy.no_match_share) and not fresh_owner(claims):
            record.add(traffic_evidence(configured, intake.no_match_share, state.policy))
    progress = Progress(intake.has_encoder, intake.model_from)
    while True:
        selection = directed or select_inferred(claims, state.eligibility.unranked, state.policy)
        row, tied = _assess(record, selection, progress)
        if row.action != "escalate":
            break
        budget = issue_budget(progress, row.to, record.consequence, state.policy)
        progress.rung = row.to
        if row.to == "memory" and not budget.lookups:
            continue
        request = BreakTie(tied) if tied and row.to == "memory" else _request(record, selection, row.to, budget)
        _admit(record, request, (yield request))
    if row.action == "ask":
        record.clarification = Clarification("ambiguous", state.judge.options(selection))
    record.data = _data_class(record, selection)
    return True


def _score_request(record: WorkingRecord) -> Score:
    continuity = continuity_evidence(record.intake.snapshot, record.intake.at, record.state.policy)
    if continuity is None or continuity.missions[0] not in record.state.config.missions:
        return _SCORE_ALL
    record.add(continuity)
    return Score(continuity.missions)


def _assess(record: WorkingRecord, selection: Selection, progress: Progress) -> tuple[Row, tuple[str, ...]]:
    state = record.state
    record.selection = selection
    record.consequence = consequence = classify(selection, state.costly, state.policy)
    tied = tied_missions(selection, consequence, state.config, state.eligibility, state.policy)
    if tied:
        selection.doubt = "tie"
    record.row = row = state.judge.assess(selection, consequence, progress)
    record.steps.append(Step(progress.rung, tuple([c.mission for c in selection.candidates]), row.name))
    return row, tied


def _request(record: WorkingRecord, selection: Selection, rung: Rung, budget: Budget) -> Recall | Encode | AskModel:
    state = record.state
    if rung == "memory":
        # The operator may have moved this very turn to a mission that its words do not suggest at all.
        return Recall(state.ranked)
    candidates = shortlist(record.claims, state.eligibility.unranked, budget.candidates)
    if rung == "encoder":
        return Encode(candidates)
    owner = fresh_owner(record.claims, state.eligibility.unranked)
    # The model may find that no mission owns the turn, and then it is `general`'s.
    data = "local_only" if GENERAL in state.governor.local_only else _data_class(record, selection)
    return AskModel(candidates, _question(selection, owner), owner, data, budget)


def _question(selection: Selection, owner: str | None) -> QuestionKind:
    if owner is not None:
        return "continue_or_switch"
    if selection.override:
        return "conflict"
    return "false_positive" if selection.mission is None or len(selection.candidates) == 1 else "disambiguate"


def _admit(record: WorkingRecord, request: Recall | BreakTie | Encode | AskModel, answer: Evidence | None) -> None:
    """A verdict on anything but the candidates that were fixed beforehand is no evidence."""
    if answer and answer.source == SOURCE_OF[type(request)] and all(m in request.candidates for m in answer.missions):
        record.add(answer)
    elif isinstance(request, Encode | AskModel):
        record.degraded = True


def _data_class(record: WorkingRecord, selection: Selection) -> DataClass:
    state, after_private = record.state, record.intake.snapshot.head.private
    private = state.eligibility.private
    if record.data == "local_only" or not (private or after_private):
        return record.data
    local = is_private(selection, record.claims, private, record.findings.private, after_private, state.policy)
    return "local_only" if local else "any"


def _guard_repeat(record: WorkingRecord, earlier: str) -> Stage[None]:
    """A request is not done again unasked, if the first try may have changed something."""
    record.findings.had_effect = yield CheckEffect(earlier)
    if record.findings.had_effect is not False and record.selection and record.selection.mission:
        record.clarification = Clarification("repeat_effect", (record.selection.mission,))
