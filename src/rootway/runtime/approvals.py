"""Holding a request for approval, and spending that approval exactly once."""

import hmac
import secrets
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

import msgspec
from msgspec import Struct

from rootway.contracts.authority import Approval, ApprovalStatus
from rootway.contracts.decision import Decision
from rootway.contracts.errors import NotFoundError, NotPermittedError, RootwayError
from rootway.contracts.record import Resumption
from rootway.contracts.terms import GENERAL
from rootway.contracts.turn import Principal
from rootway.contracts.units import MINUTE
from rootway.engine.messages import approval_request
from rootway.memory.thread import after_sequel, thread_key
from rootway.runtime.checks import check_id
from rootway.runtime.driver import Routed
from rootway.runtime.resuming import resume, was_directed
from rootway.store import approvals, content, receipts, threads
from rootway.store.content import Item
from rootway.store.database import Runner

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_DIGITS: Final = "23456789"
_SYMBOLS: Final = _DIGITS + "ABCDEFGHJKMNPQRSTVWXYZ"


class Held(Struct, frozen=True):
    """`shown` is what the approver reads: the request, or a tool's name and arguments. `payload` is delivery's."""

    request: str
    shown: str
    payload: bytes = b""


class SettledError(RootwayError):
    """The approval is no longer open. When it was approved, `approval.redeemed_as` names the decision that ran."""

    def __init__(self, approval: Approval) -> None:
        state = "has expired" if approval.status == "expired" else f"was already {approval.status}"
        super().__init__(f"request {approval.code} {state}")
        self.approval = approval


class Approvals:
    """Every method waits for the store."""

    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    def hold(self, routed: Routed, held: Held, tool: str | None = None) -> tuple[Approval, str]:
        """Durably hold a decision's request, or one of its tool calls. Returns the approval and the words that ask."""
        runtime, decision, now = self._runtime, routed.decision, time.time()
        expires = now + routed.live.config.approval_minutes * MINUTE
        body, mission = msgspec.msgpack.encode(held), decision.mission or GENERAL
        with runtime.store.texts.transaction() as transaction:
            content.put(transaction, Item.of(decision, "held", body, expires))
        covers_mission = tool is None or (routed.permit is not None and routed.permit.approved)
        digest = self._digest(decision.principal, decision.thread, mission, tool, body)
        asked = self._digest(decision.principal, decision.thread, mission, tool, held.shown.encode(errors="replace"))
        terms = (decision.principal, decision.thread, mission, decision.data, was_directed(routed.record), digest)
        with runtime.store.facts.transaction() as transaction:
            if existing := approvals.get(transaction, decision.id, now):
                raise SettledError(existing)
            approval = Approval(decision.id, _new_code(), *terms, now, expires, tool, covers_mission)
            while not approvals.add(transaction, approval, asked):
                approval = msgspec.structs.replace(approval, code=_new_code())
            runtime.recorder.write_now(transaction, routed.record)
            in_doubt = _in_doubt(transaction, asked)
            if decision.thread is not None:
                threads.write_held(transaction, thread_key(decision.principal, decision.thread), approval.id)
        return approval, approval_request(approval, held.shown, in_doubt)

    def get(self, id_or_code: str, viewer: Principal) -> Approval:
        check_id(id_or_code, "an approval's id or code")
        name = id_or_code.strip()
        approval = approvals.get(self._runtime.store.facts, name.upper() if len(name) < 20 else name, time.time())
        if approval is None or not viewer.may_see(approval.principal):
            raise NotFoundError(f"no request for approval has the id or code {id_or_code}")
        return approval

    def named_by(self, routed: Routed) -> Approval | None:
        """The approval that a turn's `/approve`, `/deny`, yes or no means: only ever one of that user and thread."""
        intake = routed.record.intake
        name = intake.directives.code or intake.snapshot.held
        if name is None or (routed.decision.control and not (intake.directives.code or routed.decision.follows)):
            return None
        approval = approvals.get(self._runtime.store.facts, name, time.time())
        is_here = approval and approval.principal.is_same(intake.principal) and approval.thread == intake.thread
        return approval if is_here else None

    def pending(self, viewer: Principal) -> list[Approval]:
        waiting = approvals.pending(self._runtime.store.facts, time.time())
        return [approval for approval in waiting if viewer.may_see(approval.principal)]

    def held(self, approval: Approval) -> Held | None:
        """None when the text has been erased, or is not exactly what was put up for approval."""
        body = content.get(self._runtime.store.texts, approval.id).get("held")
        if body is None:
            return None
        digest = self._digest(approval.principal, approval.thread, approval.mission, approval.tool, body)
        return msgspec.msgpack.decode(body, type=Held) if hmac.compare_digest(digest, approval.digest) else None

    def redeem(
        self, approval: Approval, approver: Principal, also: Callable[[Runner, Routed, Held], None]
    ) -> tuple[Routed, Held]:
        """Recheck policy, spend the approval, record the new decision and do `also`, in one durable transaction.

        If policy no longer allows the request, the decision has no permit, `also` is not called, and nothing is spent.
        """
        runtime, held = self._runtime, self.held(approval)
        if approval.status != "pending":
            raise SettledError(approval)
        if held is None:
            raise NotFoundError(f"the text of request {approval.code} is no longer kept; ask again")
        with runtime.store.facts.transaction() as transaction:
            authority = runtime.notices.refresh(transaction)
            if runtime.live.governor.rule_approver(approver, approval, authority).verdict != "allowed":
                raise NotPermittedError(f"the policy does not let {approver.id} approve request {approval.code}")
            resumption = Resumption(approval.id, approval.mission, approval.directed, approval.covers_mission)
            routed = resume(
                runtime, resumption, approval.principal, approval.thread, approval.data, held.request, authority
            )
            if routed.permit is not None:
                self._settle(transaction, approval, "approved", approver, routed.decision.id)
                _follow(transaction, routed.decision)
                also(transaction, routed, held)
            runtime.recorder.write_now(transaction, routed.record)
        runtime.texts.add(routed.decision, "request", held.request)
        return routed, held

    def deny(self, approval: Approval, by: Principal) -> Approval:
        if self._runtime.live.governor.rule_control(by, "deny").verdict != "allowed":
            raise NotPermittedError(f"the policy does not let {by.id} deny requests")
        with self._runtime.store.facts.transaction() as transaction:
            self._settle(transaction, approval, "denied", by)
        return msgspec.structs.replace(approval, status="denied", settled_by=by.id)

    def _settle(
        self,
        transaction: Runner,
        approval: Approval,
        status: ApprovalStatus,
        by: Principal,
        decision: str | None = None,
    ) -> None:
        now = time.time()
        if not approvals.settle(transaction, approval.id, status, by.id, now, decision):
            raise SettledError(approvals.get(transaction, approval.id, now) or approval)

    def _digest(self, principal: Principal, thread: str | None, mission: str, tool: str | None, body: bytes) -> str:
        bound = msgspec.msgpack.encode((principal.id, principal.user, thread, mission, tool, body))
        return hmac.digest(self._runtime.store.fingerprint_key, bound, "sha256").hex()


def _follow(transaction: Runner, decision: Decision) -> None:
    if decision.thread is not None:
        key = thread_key(decision.principal, decision.thread)
        head = threads.read(transaction, key)[1].head
        if (moved := after_sequel(head, decision)) != head:
            threads.move_head(transaction, key, moved)


def _in_doubt(db: Runner, asked: str) -> str | None:
    """The last run of this same request that was sent, and has not been heard of since."""
    sent = (receipt for decision in approvals.runs_of(db, asked) for receipt in receipts.of_decision(db, decision))
    return next((receipt.decision for receipt in sent if receipt.state in ("attempted", "unknown")), None)


def _new_code() -> str:
    """Six characters that are hard to misread. The digit keeps a code from spelling a word."""
    symbols = [secrets.choice(_SYMBOLS) for _ in range(5)]
    return "".join((*symbols[:2], secrets.choice(_DIGITS), *symbols[2:]))
