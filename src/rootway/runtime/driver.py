"""The live driver: pins a turn's state, answers `decide`, and records what it committed."""

import logging
import time
from typing import TYPE_CHECKING, Any, Final

from msgspec import Struct

from rootway.contracts.decision import Decision, Rung
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.errors import NotFoundError, StoreError
from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Intake, Record
from rootway.contracts.thread import NEW_THREAD
from rootway.contracts.turn import Turn
from rootway.engine import requests
from rootway.engine.commit import Committed
from rootway.engine.decide import decide
from rootway.governance.permit import Permit
from rootway.memory.thread import advance, after_commit, scopes_of
from rootway.runtime.checks import check_turn
from rootway.runtime.ids import new_id
from rootway.runtime.live import LiveState
from rootway.runtime.senses import Senses
from rootway.runtime.waiting import Waiter
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

LONG_TURN: Final = 20_000

log = logging.getLogger("rootway")


class Routed(Struct, frozen=True, gc=False):
    """A committed turn, with what delivery needs of it."""

    decision: Decision
    permit: Permit | None
    live: LiveState
    request: str | None
    """What to carry out. None when that is an earlier turn whose text is no longer kept."""
    record: Record

    @property
    def previous(self) -> str | None:
        """The thread's last decision about a request before this one."""
        return self.record.intake.snapshot.head.last_work


async def route_turn(runtime: "Runtime", turn: Turn, waiter: Waiter, executing: bool) -> Routed:
    started, now, live, text = time.perf_counter(), time.time(), runtime.live, turn.text
    key = check_turn(turn)
    raw = text.encode("utf-8", "replace")
    if not text.isascii():
        text = raw.decode()
    snapshot, readable, visit = NEW_THREAD, True, turn.visit
    if visit and visit.snapshot:
        snapshot = visit.snapshot
    # Work that will be dispatched always asks the store, so that none goes out during an outage.
    elif key or executing or not runtime.notices.is_current:
        try:
            snapshot = await waiter.store(runtime.open_thread, key)
        except StoreError as error:
            readable = False
            runtime.modes.fail("reduced-context", str(error))
    if state_for := runtime.state_for:
        live = await waiter.compute(state_for, live, turn, snapshot.head)
    typed, long = turn.may_direct, len(text) > LONG_TURN
    if not typed:
        directives, request = NO_DIRECTIVES, text
    else:
        directives, request = await waiter.compute(live.reader.read, text) if long else live.reader.read(text)
    fingerprint = await waiter.compute(runtime.fingerprint, text) if long else runtime.fingerprint(text)
    reasoning = None if runtime.shedding else live.config.reasoning
    traffic = live.traffic_of(turn.principal.id)
    intake = Intake(
        new_id(now),
        now,
        turn.principal,
        turn.thread,
        directives,
        snapshot,
        live.encoder is not None and not runtime.shedding,
        reasoning.consequence if reasoning else None,
        runtime.modes.active,
        runtime.mission_named(turn.mission, live) if turn.mission else None,
        typed,
        turn.data,
        None,
        turn.legacy,
        turn.mandate,
        traffic.share if traffic else None,
    )
    history = runtime.notices.history
    scopes = scopes_of(turn.principal, turn.thread) if history.corrections else ()
    senses = Senses(live, history, request, fingerprint, scopes, snapshot.head)
    attempt = _Attempt(runtime, waiter, senses, intake, readable)
    committed = await attempt.run(executing)
    decision, intent = committed.decision, committed.intent
    if key and readable and visit and visit.place:
        left = after_commit(snapshot, decision, intent.directives, committed.findings.kept)
        await waiter.store(runtime.heads.write, key, left.head, (visit.place, left))
    elif key and readable:
        await waiter.store(runtime.heads.write, key, advance(snapshot.head, decision, intent.directives))
    micros = int((time.perf_counter() - started) * 1e6)
    record = Record(decision, intake, committed.findings, fingerprint, len(text), micros, attempt.waits)
    runtime.recorder.add(record)
    if traffic and turn.is_traffic:
        traffic.add(record)
    if live.config.retention.text_days:
        runtime.recorder.add_text(Item.of(decision, "turn", raw))
    if intent.follows and not decision.control:
        carried = await waiter.compute(
            runtime.texts.carry_on, decision, text if intent.directives.has_request else None
        )
        return Routed(decision, committed.permit, live, carried, record)
    # A worker gets the user's words whole, less a command that was addressed to the router.
    return Routed(decision, committed.permit, live, request if directives.command else text, record)


class _Attempt(Struct, gc=False):
    runtime: "Runtime"
    waiter: Waiter
    senses: Senses
    intake: Intake
    readable: bool
    waits: tuple[tuple[Rung, int], ...] = ()

    async def run(self, executing: bool) -> Committed:
        senses, notices = self.senses, self.runtime.notices
        state = senses.live.effective
        # Looking for private content may call the encoder.
        brief = len(senses.request) <= LONG_TURN and not state.eligibility.private
        steps = decide(state, self.intake, executing)
        answer: Any = None
        while True:
            try:
                request = steps.send(answer)
            except StopIteration as done:
                committed: Committed = done.value
                break
            try:
                # Most turns ask only these two questions, and wait for neither.
                if brief and isinstance(request, requests.Score):
                    answer = senses.score(request.also)
                elif request is requests.READ_AUTHORITY and self.readable and notices.is_current:
                    answer = notices.authority
                else:
                    answer = await self._answer(request)
            except Exception as error:
                answer = None
                self._report(request, error)
        if committed.error:
            log.error("decision %s failed in the engine", self.intake.id, exc_info=committed.error)
        return committed

    async def _answer(self, request: requests.Request) -> object:
        runtime = self.runtime
        match request:
            case requests.Encode() | requests.AskModel():
                return await self._reason(request)
            case requests.Score():
                return await self.waiter.compute(self.senses.score, request.also)
            case requests.ReadAuthority():
                return await self.waiter.store(runtime.notices.refresh) if self.readable else None
            case requests.Recall() | requests.BreakTie():
                return self.senses.remember(request, self.intake.at)
            case requests.CheckEffect():
                return await self.waiter.compute(runtime.had_effect, request.decision)
            case requests.Keep():
                await self.waiter.compute(runtime.corrections.keep, self.intake, request)
                return True

    async def _reason(self, request: requests.Encode | requests.AskModel) -> Evidence | None:
        began, runtime = time.perf_counter(), self.runtime
        rung: Rung = "encoder" if isinstance(request, requests.Encode) else "model"
        if isinstance(request, requests.Encode):
            evidence = await self.waiter.encode(self.senses.encode, request.candidates)
            runtime.modes.succeed("no-routing-reasoning", "encoding")
        else:
            text, live = self.senses.shown_to_model(request), self.senses.live
            evidence = await runtime.services.ask_model(request, text, self.intake, live, self.waiter)
        self.waits += ((rung, int((time.perf_counter() - began) * 1e6)),)
        return evidence

    def _report(self, request: requests.Request, error: Exception) -> None:
        # Only rootway's own messages are known to hold none of the turn's text.
        cause = str(error) if isinstance(error, StoreError | NotFoundError) else type(error).__name__
        if isinstance(request, requests.Encode):
            self.runtime.modes.fail("no-routing-reasoning", f"the encoder failed: {cause}", "encoding")
        else:
            log.warning("decision %s got no answer to %s: %s", self.intake.id, type(request).__name__, cause)
