"""Corrections and standing orders, which are durable before they are acknowledged."""

import time
from typing import TYPE_CHECKING, Final

from rootway.contracts.errors import InputError, NotPermittedError
from rootway.contracts.record import Correction, Intake, Record
from rootway.contracts.terms import GENERAL
from rootway.contracts.turn import Principal
from rootway.contracts.units import DAY
from rootway.engine.requests import Keep
from rootway.memory.thread import after_correction, thread_key, user_key
from rootway.runtime.checks import check_principal
from rootway.store import approvals, changes, content, threads
from rootway.store.database import Runner

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_CHAIN_LIMIT: Final = 20


class Corrections:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    def correct(self, decision: str, mission: str | None, by: Principal) -> Correction:
        """Label a decision with the mission that it belonged to, or none. Moves the thread, and dispatches nothing."""
        runtime = self._runtime
        check_principal(by)
        record = runtime.records.get(decision, by)
        if runtime.live.governor.rule_control(by, "correct").verdict != "allowed":
            raise NotPermittedError("the policy does not let this principal correct decisions")
        if record.decision.control:
            raise InputError(f"decision {decision} was a command to the router, which no mission could have had")
        target = GENERAL if mission in (None, GENERAL) else runtime.mission_named(mission)
        correction = self._prepare(record, target, by)
        with runtime.store.facts.transaction() as transaction:
            self._write(transaction, correction, record)
            self._move_thread(transaction, record, correction)
        runtime.notices.catch_up()
        return correction

    def keep(self, intake: Intake, request: Keep) -> None:
        """Store what a turn itself ordered or corrected."""
        runtime = self._runtime
        if intake.thread is None:
            return
        labelled = None
        if request.decision and request.mission:
            record = runtime.records.get(request.decision, intake.principal)
            labelled = self._prepare(record, request.mission, intake.principal), record
        with runtime.store.facts.transaction() as transaction:
            if request.orders is not None:
                threads.write_orders(transaction, thread_key(intake.principal, intake.thread), request.orders)
            if labelled:
                self._write(transaction, *labelled)
        runtime.notices.refresh()

    def _prepare(self, record: Record, mission: str, by: Principal) -> Correction:
        runtime, now, decision = self._runtime, time.time(), record.decision
        origin = self._origin(record)
        runtime.recorder.flush()
        with runtime.store.texts.transaction() as transaction:
            content.keep(transaction, origin.decision.id, now + runtime.live.config.retention.corrected_text_days * DAY)
        if decision.thread is not None and origin.decision.confidence.evidence_class == "contextual":
            # "Go ahead" meant something only in its own thread.
            scope = thread_key(decision.principal, decision.thread)
        else:
            scope = "" if by.oversees else user_key(by)
        return Correction(
            decision.id,
            mission,
            decision.mission,
            by,
            now,
            origin.fingerprint,
            origin.decision.id,
            scope,
            "strong" if by.oversees else "unreviewed",
        )

    def _origin(self, record: Record) -> Record:
        for _ in range(_CHAIN_LIMIT):
            earlier = record.decision.follows and self._runtime.records.find(record.decision.follows)
            if not earlier:
                break
            record = earlier
        return record

    def _write(self, transaction: Runner, correction: Correction, record: Record) -> None:
        self._runtime.recorder.write_now(transaction, record)
        changes.append(transaction, "correction", correction.decision, correction.at, correction)
        if correction.overrules:
            approvals.settle(transaction, correction.decision, "cancelled", correction.by.id, correction.at)

    def _move_thread(self, transaction: Runner, record: Record, correction: Correction) -> None:
        """Only a thread that is still with the corrected mission moves: one that has gone on is left where it is."""
        decision = record.decision
        if decision.thread is None:
            return
        key = thread_key(decision.principal, decision.thread)
        head = threads.read(transaction, key)[1].head
        if head.last_work == decision.id or head.owner == decision.mission:
            owner = None if correction.mission == GENERAL else correction.mission
            private = correction.mission in self._runtime.live.governor.local_only
            threads.move_head(transaction, key, after_correction(head, owner, correction.at, private))
