"""A judged set of artifacts, as it is shown to an operator."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from rootway.contracts.learning import ArtifactClass
from rootway.evaluation import Packet
from rootway.learning.artifacts import ARTIFACTS, Learned, Rule
from rootway.learning.controller import Activation, Controller, Proposal
from rootway.memory.history import Support
from rootway.runtime.what_if import Comparison

Status = Literal["active", "ready", "refused", "stale", "retired"]


class Report(Struct, frozen=True, kw_only=True):
    """Stored beside the packet. Like it, it holds no text."""

    classes: tuple[ArtifactClass, ...]
    """What differs from the active set."""
    evidence: Support
    """The labels behind the examples. `unreviewed` counts those that were left out to wait for an operator."""
    new_labels: int
    follow_ups: int
    """Labels left out, because their words meant something only in their own thread."""
    text_gone: int
    past: Comparison
    moves: dict[str, tuple[str, str]]
    """From where to where each past turn and parameter goes, by which oscillation is seen."""
    proposed_rules: tuple[Rule, ...]


class Candidate(Struct, frozen=True, kw_only=True):
    proposal: Proposal
    status: Status
    learned: Learned
    report: Report
    packet: Packet
    activation: Activation | None

    @property
    def id(self) -> str:
        return self.proposal.id

    def to_dict(self, *, whole: bool = True) -> dict[str, Any]:
        """Unless `whole`, without the packet and the list of changed turns."""
        report, learned, past = self.report, self.learned, self.report.past
        summary = {
            "id": self.id,
            "status": self.status,
            "activated": self.status == "active",
            "at": self.proposal.at,
            "by": self.proposal.by,
            "builder": learned.builder,
            "artifacts": self.proposal.value,
            "against": self.proposal.against,
            "classes": report.classes,
            "evidence": report.evidence,
            "new_labels": report.new_labels,
            "follow_ups": report.follow_ups,
            "text_gone": report.text_gone,
            "thresholds": learned.thresholds,
            "no_match_share": learned.no_match_share,
            "confusions": learned.confusions,
            "priors": learned.priors,
            "rules": [describe_rule(rule) for rule in learned.rules],
            "proposed_rules": [describe_rule(rule) for rule in report.proposed_rules],
            "gates": self.packet.gates,
            "past": past if whole else msgspec.structs.replace(past, changes=[]),
            "activation": self.activation,
        }
        result: dict[str, Any] = msgspec.json.decode(
            msgspec.json.encode(summary | {"packet": self.packet} if whole else summary)
        )
        return result


def describe_rule(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "mission": rule.mission, "decisions": [lesson.decision for lesson, _ in rule.sources]}


def report_of(controller: Controller, packet: str) -> Report:
    return controller.read(controller.packet(packet).candidate.details.get("report", ""), Report)


def read_candidate(controller: Controller, proposal: Proposal) -> Candidate:
    packet, moves = controller.packet(proposal.packet), controller.history(ARTIFACTS)
    activation = next((move for move in reversed(moves) if move.proposal == proposal.id), None)
    status: Status
    if activation:
        status = "active" if activation is moves[-1] else "retired"
    else:
        status = "refused" if packet.blocking else "ready" if proposal.against == len(moves) else "stale"
    return Candidate(
        proposal=proposal,
        status=status,
        learned=controller.read(proposal.value, Learned),
        report=report_of(controller, proposal.packet),
        packet=packet,
        activation=activation,
    )
