"""The one step in which a proposal meets governance and becomes a decision."""

from collections.abc import Generator
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.authority import Authority
from rootway.contracts.decision import Confidence, Decision, Disposition, Ruling, Verdict
from rootway.contracts.record import Findings
from rootway.contracts.terms import GENERAL
from rootway.engine import messages
from rootway.engine.intent import controls_used
from rootway.engine.requests import READ_AUTHORITY, Keep, Request
from rootway.engine.working import Fault, Intent, WorkingRecord
from rootway.governance.permit import Permit
from rootway.routing.confidence import confidence_of
from rootway.routing.consequence import OF_CONTROL
from rootway.routing.policy import DIRECTED

_NOT_NEEDED: Final = Ruling("not_needed")
_COMMANDED: Final = Confidence("certain", "authoritative", 1.0)
_UNJUDGED: Final = Confidence("none", "none")
_OF_WORK: Final[dict[Verdict, Disposition]] = {
    "allowed": "routed",
    "grantable": "authorization_required",
    "denied": "blocked",
    "unavailable": "blocked",
}


class Committed(Struct, frozen=True, gc=False):
    decision: Decision
    permit: Permit | None
    findings: Findings
    intent: Intent
    error: Exception | None = None


def commit(record: WorkingRecord, executing: bool) -> Generator[Request, Any, Committed]:
    authority: Authority | None = yield READ_AUTHORITY
    if authority is None:
        return fail(record, "authority")
    record.findings.epoch = authority.epoch
    intent = record.intent
    ruling = _rule_commands(record, authority)
    if ruling.verdict in ("denied", "unavailable"):
        return _seal(record, "blocked", intent.directives.standing, ruling)
    new_orders = None if record.orders is record.intake.snapshot.orders else record.orders
    if new_orders or intent.corrects:
        record.findings.kept = bool((yield Keep(new_orders, intent.corrects, intent.directives.corrected_to)))
        if not record.findings.kept:
            return fail(record, "durability")
    if intent.control:
        said, record.consequence = intent.directives, OF_CONTROL.get(intent.control, "low")
        return _seal(record, "control", said.standing or said.corrected_to or said.assignment, ruling)
    return _propose(record, authority, executing)


def fail(record: WorkingRecord, fault: Fault, error: Exception | None = None) -> Committed:
    decision = _decision(record, "router_failure", None, Ruling("unavailable", (fault,)), messages.FAULTS[fault])
    return Committed(decision, None, record.findings, record.intent, error)


def _rule_commands(record: WorkingRecord, authority: Authority) -> Ruling:
    governor, principal, ruling = record.state.governor, record.intake.principal, _NOT_NEEDED
    for control in controls_used(record.intent):
        ruling = governor.rule_control(principal, control)
        if ruling.verdict != "allowed":
            return ruling
    if standing := record.intent.directives.standing:
        on_mission = governor.rule(principal, standing, authority, record.data, directed=True)
        if on_mission.verdict in ("denied", "unavailable"):
            return on_mission
    return ruling


def _propose(record: WorkingRecord, authority: Authority, executing: bool) -> Committed:
    """Put the selected mission to governance. Whatever it rules, no other mission takes its place."""
    intake, selection, state = record.intake, None if record.clarification else record.selection, record.state
    if selection is None:
        return _seal(record, "clarification_required", None, _NOT_NEEDED)
    target = selection.mission or GENERAL
    if target == GENERAL:
        if state.config.general is None:
            return _seal(record, "no_match", None, _NOT_NEEDED)
        if state.config.general.data == "local_only":
            record.data = "local_only"
    resumed = intake.resumption
    directed = resumed.directed if resumed else selection.basis in DIRECTED or selection.basis == "reference"
    approved = resumed is not None and resumed.approved
    permit = None
    if executing:
        ruling, permit = state.governor.authorize(
            intake.id, intake.principal, target, authority, record.data, directed, approved
        )
    else:
        ruling = state.governor.rule(intake.principal, target, authority, record.data, directed, approved)
    if ruling.verdict == "grantable" and selection.basis in ("continuity", "standing") and _asks_nothing(record):
        record.intent, record.selection = replace(record.intent, control="acknowledge"), None
        record.consequence = "low"
        return _seal(record, "control", None, _NOT_NEEDED)
    if target != GENERAL:
        return _seal(record, _OF_WORK[ruling.verdict], target, ruling, permit)
    return _seal(
        record, "authorization_required" if ruling.verdict == "grantable" else "no_match", None, ruling, permit
    )


def _asks_nothing(record: WorkingRecord) -> bool:
    """Thanks for finished work is no request to approve. After a question or a held request, it may be an answer."""
    thread = record.intake.snapshot
    waits = thread.asked or (thread.held is not None and thread.held == thread.head.last_work)
    return record.intent.directives.pleasantry and not waits


def _seal(
    record: WorkingRecord, disposition: Disposition, mission: str | None, ruling: Ruling, permit: Permit | None = None
) -> Committed:
    message = messages.reply(record, disposition, mission, ruling)
    return Committed(_decision(record, disposition, mission, ruling, message), permit, record.findings, record.intent)


def _decision(
    record: WorkingRecord, disposition: Disposition, mission: str | None, ruling: Ruling, message: str | None
) -> Decision:
    intake, intent, selection, claims = record.intake, record.intent, record.selection, record.claims
    modes = intake.modes
    if record.degraded and "semantic" not in claims and "no-routing-reasoning" not in modes:
        modes = (*modes, "no-routing-reasoning")
    if selection is None:
        confidence = _COMMANDED if disposition == "control" else _UNJUDGED
    else:
        age = claims[selection.basis].age if selection.basis != "none" else 0.0
        confidence = confidence_of(selection, record.row, age, record.degraded or not intake.has_encoder)
    return Decision(
        intake.id,
        intake.at,
        record.state.id,
        intake.principal,
        intake.thread,
        mission,
        disposition,
        confidence,
        selection.candidates if selection else (),
        tuple(claims.values()),
        tuple(record.steps),
        record.consequence,
        record.data,
        ruling,
        modes,
        _other_request(record, mission) if record.findings.second else None,
        selection.override if selection else None,
        intent.control,
        record.clarification if disposition == "clarification_required" else None,
        intake.resumption.decision if intake.resumption else intent.follows,
        message,
        intake.mandate,
    )


def _other_request(record: WorkingRecord, owner: str | None) -> str | None:
    """The turn held requests for the lexical leader and for a second mission. Name the one that does not own it."""
    both = (record.findings.second, record.claims["lexical"].missions[0])
    other = next((mission for mission in both if mission != owner), None)
    return other if owner in both and other not in record.state.eligibility.unranked else None
