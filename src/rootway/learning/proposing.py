"""One run of learning, from the ledger to a stored candidate; and the checks that come before its activation."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from rootway.contracts.learning import ArtifactClass
from rootway.contracts.turn import Principal
from rootway.evaluation import Corpus
from rootway.learning.active import usable_sources
from rootway.learning.adaptation import Moves
from rootway.learning.artifacts import ARTIFACTS, NOTHING, Learned, changed_classes
from rootway.learning.candidates import Candidate, Report, read_candidate, report_of
from rootway.learning.controller import Controller
from rootway.learning.drafting import Draft, draft, only, with_rule
from rootway.learning.errors import DamagedArtifactError, EmptyLedgerError, NothingToLearnError, StaleProposalError
from rootway.learning.judging import Verdict, judge_draft
from rootway.runtime.core import Runtime
from rootway.store import content


def propose(
    runtime: Runtime,
    controller: Controller,
    against: int,
    by: Principal,
    cases: Sequence[Corpus],
    classes: Collection[ArtifactClass] | None,
    rule: str | None,
) -> Candidate:
    live, active = runtime.live, controller.value(ARTIFACTS, Learned) or NOTHING
    drafted = draft(runtime, live, active)
    if not (drafted.experience.recent or drafted.labels or active.lessons):
        raise EmptyLedgerError(
            "empty ledger: no turn outside a quarantine has been recorded, so nothing can be learned"
        )
    if rule is not None:
        drafted = with_rule(drafted, rule)
    elif classes is not None:
        drafted = only(drafted, classes)
    if drafted.learned == active:
        raise NothingToLearnError(_why_nothing(drafted))
    verdict = judge_draft(runtime, live, drafted, cases)
    if verdict.draft.learned == active:
        raise NothingToLearnError(_why_nothing(verdict.draft))
    side = verdict.packet.candidate
    details = side.details | {"report": controller.keep(_report(verdict))}
    packet = replace(verdict.packet, candidate=replace(side, details=details))
    return read_candidate(
        controller, controller.propose(ARTIFACTS, verdict.draft.learned, packet, against=against, by=by)
    )


def check_fresh(runtime: Runtime, candidate: Candidate) -> None:
    """The packet speaks only for the roster, and the labels, that it was made with."""
    baseline, notices = candidate.packet.baseline, runtime.notices
    said = {c.origin: c.mission for c in notices.corrections() if c.strength == "strong"}
    taught = list(candidate.learned.lessons) if "classifier" in candidate.report.classes else []
    usable = {lesson.decision for lesson in usable_sources(candidate.learned, notices.is_quarantined)}
    usable = content.with_turns(runtime.store.texts, list(usable))
    if baseline is None or baseline.digest != runtime.live.effective.id:
        cause = "the roster or the active artifacts have changed"
    elif any(lesson.decision not in usable for lesson in taught):
        cause = "some of its turns have been erased or quarantined"
    elif any(said.get(lesson.decision, lesson.mission) != lesson.mission for lesson in taught):
        cause = "some of its turns have been labelled otherwise"
    else:
        return
    raise StaleProposalError(f"since candidate {candidate.id} was judged, {cause}; run `rootway learn` again")


def promotions_after(controller: Controller, version: int, count: int) -> list[Moves]:
    """What the last activations moved. One whose evidence is damaged is taken to have moved nothing."""
    promotions: list[Moves] = []
    for move in [move for move in controller.history(ARTIFACTS)[version:] if move.action == "activate"][-count:]:
        try:
            promotions.append(report_of(controller, move.packet or "").moves)
        except DamagedArtifactError:
            promotions.append({})
    return promotions


def _report(verdict: Verdict) -> Report:
    drafted = verdict.draft
    experience, before, after = drafted.experience, drafted.active, drafted.learned
    moves = {
        shift.decision: (shift.before.destination or "", shift.after.destination or "")
        for shift in verdict.past.changes
        if shift.before.destination != shift.after.destination
    }
    old, new = ({**one.thresholds, "no_match_share": one.no_match_share or 0} for one in (before, after))
    for name in old.keys() | new.keys():
        if rise := new.get(name, 0) - old.get(name, 0):
            moves[name] = ("lower", "higher") if rise > 0 else ("higher", "lower")
    return Report(
        classes=changed_classes(before, after),
        evidence=replace(after.support, unreviewed=len(experience.unreviewed)),
        new_labels=len(drafted.new),
        follow_ups=len(experience.labels) - len(drafted.labels),
        text_gone=experience.text_gone,
        past=verdict.past,
        moves=moves,
        proposed_rules=tuple(rule for rule in drafted.proposed_rules if rule not in after.rules),
    )


def _why_nothing(drafted: Draft) -> str:
    experience = drafted.experience
    counts = {
        "corrections by users that wait for review in `rootway inbox`": len(experience.unreviewed),
        "corrected turns whose text is no longer kept": experience.text_gone,
        "corrected follow-ups, which mean something only in their thread": len(experience.labels) - len(drafted.labels),
        "proposed rules in `rootway inbox`": len(drafted.proposed_rules),
    }
    notes = "".join(f"; {what}: {count:,}" for what, count in counts.items() if count)
    return f"nothing to learn: there is no new correction by an operator{notes}"
