"""Everything that the record can say about one decision, as data or in plain words."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

import msgspec
from msgspec import Struct

from rootway.contracts.authority import Approval
from rootway.contracts.record import Correction, Outcome, Record
from rootway.contracts.rendering import plain, timestamp
from rootway.contracts.terms import GENERAL
from rootway.runtime.outcomes import detail_of, words_for
from rootway.runtime.records import spans_of
from rootway.store import approvals, changes, ledger
from rootway.store.database import Runner
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_APPROVAL_SHOWN: Final = ("code", "status", "expires", "tool", "settled_by", "redeemed_as")
_EVERYTHING: Final = Query()


class _Versioned(Struct, frozen=True):
    version: str


class Provenance(Struct, frozen=True):
    """The part of a manifest that says which versions were active."""

    components: dict[str, str]
    artifacts: str | None
    policy: _Versioned


class Account(Struct, frozen=True):
    """Holds none of the turn's text."""

    record: Record
    outcomes: list[Outcome]
    corrections: list[Correction]
    approval: Approval | None
    provenance: Provenance | None

    def to_dict(self) -> dict[str, Any]:
        record = self.record
        return record.decision.to_dict() | {
            "fingerprint": record.fingerprint.hex(),
            "length": record.length,
            "micros": record.micros,
            "waits": dict(record.waits),
            "provenance": plain(self.provenance),
            "approval": self.approval and {name: getattr(self.approval, name) for name in _APPROVAL_SHOWN},
            "outcomes": [outcome_to_dict(outcome) for outcome in self.outcomes],
            "corrections": [correction_to_dict(correction) for correction in self.corrections],
        }

    def explain(self) -> str:
        record = self.record
        delivery = [words_for(outcome) for outcome in self.outcomes]
        lines = [
            record.decision.explain(),
            _provenance(self.provenance) if self.provenance else "",
            f"The turn had {record.length:,} characters and the fingerprint {record.fingerprint.hex()}.",
            _timing(record),
            _approval(self.approval) if self.approval else "",
            *(delivery or ["No work was dispatched under this decision."]),
            *([_correction(c, record) for c in self.corrections] or ["Nobody has corrected it."]),
        ]
        return "\n".join(filter(None, lines))


def account_of(runtime: "Runtime", record: Record) -> Account:
    runtime.recorder.flush()
    return read_account(runtime.store.facts, record)


def read_account(db: Runner, record: Record) -> Account:
    return read_accounts(db, [record])[0]


def read_accounts(db: Runner, records: Sequence[Record], query: Query = _EVERYTHING) -> list[Account]:
    """`records` are matches of `query`, in the order of their ids."""
    outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
    corrections: defaultdict[str, list[Correction]] = defaultdict(list)
    held: dict[str, Approval] = {}
    for first, last in spans_of(records, query):
        for outcome in ledger.outcomes_of(db, first, last):
            outcomes[outcome.decision].append(outcome)
        for correction in changes.corrections(db, first, last):
            corrections[correction.decision].append(correction)
        held |= {approval.id: approval for approval in approvals.between(db, first, last, time.time())}
    manifests = {id: ledger.get_state(db, id) for id in {record.decision.state for record in records}}
    states = {id: msgspec.json.decode(manifest, type=Provenance) for id, manifest in manifests.items() if manifest}
    return [
        Account(record, outcomes[d.id], corrections[d.id], held.get(d.id), states.get(d.state))
        for record in records
        for d in (record.decision,)
    ]


def outcome_to_dict(outcome: Outcome) -> dict[str, Any]:
    return {"kind": outcome.kind, "at": timestamp(outcome.at), "detail": detail_of(outcome)}


def correction_to_dict(correction: Correction) -> dict[str, Any]:
    shown = {name: getattr(correction, name) for name in ("decision", "mission", "was", "strength")}
    return shown | {"by": plain(correction.by), "at": timestamp(correction.at)}


def _provenance(provenance: Provenance) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in provenance.components.items())
    learned = provenance.artifacts or "the factory baseline"
    return f"Active then: confidence policy {provenance.policy.version}; {versions}; artifacts: {learned}."


def _timing(record: Record) -> str:
    fast = record.micros - sum(micros for _, micros in record.waits)
    stages = ", ".join((f"fast path {fast:,} µs", *(f"{rung} {micros:,} µs" for rung, micros in record.waits)))
    free = "" if any(rung == "model" for rung, _ in record.waits) else " It called no language model and cost nothing."
    return f"Routing took {record.micros:,} µs ({stages}).{free}"


def _approval(approval: Approval) -> str:
    by = f" by {approval.settled_by}" if approval.settled_by else ""
    ran = f", and ran as decision {approval.redeemed_as}" if approval.redeemed_as else ""
    return f"Request for approval {approval.code}: {approval.status}{by}{ran}."


def _correction(correction: Correction, record: Record) -> str:
    said = f"At {timestamp(correction.at)}, {correction.by.user or correction.by.id} "
    if not correction.overrules:
        return said + "confirmed it."
    if correction.mission == GENERAL:
        return said + "corrected it: no mission should have had it."
    if record.decision.confidence.evidence_class == "authoritative" or record.intake.legacy:
        return said + f"corrected it to {correction.mission}."
    was_finalist = any(correction.mission in step.finalists for step in record.decision.steps)
    blame = "was a finalist, so selection failed" if was_finalist else "was never a finalist, so scoring failed"
    return said + f"corrected it to {correction.mission}, which {blame}."
