"""Governs an earlier request afresh, as a new decision, without routing it again."""

import time
from typing import TYPE_CHECKING

from rootway.contracts.authority import Authority
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.record import Intake, Record, Resumption
from rootway.contracts.terms import DataClass
from rootway.contracts.thread import NEW_THREAD
from rootway.contracts.turn import Principal
from rootway.engine.decide import decide, drive
from rootway.runtime.driver import Routed
from rootway.runtime.ids import new_id

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime


def was_directed(record: Record) -> bool:
    """Whether the operator named the mission of this decision."""
    if record.intake.resumption:
        return record.intake.resumption.directed
    decision = record.decision
    named = bool(decision.candidates) and decision.candidates[0].source == "reference"
    return named or decision.confidence.evidence_class == "authoritative"


def resume(
    runtime: "Runtime",
    resumption: Resumption,
    principal: Principal,
    thread: str | None,
    data: DataClass,
    request: str,
    authority: Authority,
) -> Routed:
    """Neither records the decision nor touches the thread."""
    now, live = time.time(), runtime.live
    intake = Intake(
        new_id(now),
        now,
        principal,
        thread,
        NO_DIRECTIVES,
        NEW_THREAD,
        modes=runtime.modes.active,
        data=data,
        resumption=resumption,
    )
    committed = drive(decide(live.effective, intake, executing=True), lambda _: authority)
    micros = int((time.time() - now) * 1e6)
    record = Record(committed.decision, intake, committed.findings, runtime.fingerprint(request), len(request), micros)
    return Routed(committed.decision, committed.permit, live, request, record)
