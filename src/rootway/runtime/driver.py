"""The live driver: pins a turn's state, answers `decide`, and records what it committed."""

import logging
import os
import time
from typing import TYPE_CHECKING, Any, Final

from msgspec import Struct

from rootway.contracts.authority import Authority
from rootway.contracts.decision import Decision, Rung
from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.errors import NotFoundError, StoreError
from rootway.contracts.evidence import Evidence
from rootway.contracts.ids import decision_id
from rootway.contracts.record import Intake, Record
from rootway.contracts.thread import NEW_THREAD
from rootway.contracts.turn import Turn
from rootway.engine import requests
from rootway.engine.commit import Committed
from rootway.engine.decide import decide
from rootway.governance.permit import Permit
from rootway.memory.thread import advance, thread_key, user_key
from rootway.runtime.checks import check_id, check_text
from rootway.runtime.live import LiveState
from rootway.runtime.senses import Senses
from rootway.runtime.waiting import Waiter
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_AUTHORITY_HOLDS: Final = 0.005
"""Seconds for which the authority read at intake also serves as the reading at commit."""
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
    raw = text.encode(errors="replace")
    if not text.isascii():
        text = raw.decode()
    try:
        snapshot, readable = await waiter.store(runtime.open_thread, key), True
    except StoreError as error:
        snapshot, readable = NEW_THREAD, False
        runtime.modes.fail("reduced-context", str(error))
    if len(text) > LONG_TURN:
        directives, request, fingerprint = await waiter.compute(_read, runtime, live, turn, text)
    else:
        directives, request, fingerprint = _read(runtime, live, turn, text)
    intake = Intake(
        decision_id(now, os.urandom(4)),
        now,
        turn.principal,
        turn.thread,
        directives,
        snapshot,
        live.encoder is not None and not runtime.shedding,
        runtime.services.model_from(live) if not runtime.shedding else None,
        runtime.modes.active,
        turn.mission and runtime.mission_named(turn.mission, live),
        is_typed(turn),
        turn.data,
        None,
        turn.legacy,
        turn.mandate,
    )
    history = runtime.notices.history
    scopes = ("", user_key(turn.principal), key or "") if history.corrections else ()
    attempt = _Attempt(
        runtime,
        waiter,
        Senses(live, history, request, fingerprint, scopes, snapshot.head),
        intake,
        started,
        readable,
    )
    committed = await attempt.run(executing)
    decision = committed.decision
    if key and readable:
        await waiter.store(runtime.heads.write, key, advance(snapshot.head, decision, committed.intent.directives))
    micros = int((time.perf_counter() - started) * 1e6)
    record = Record(decision, intake, committed.findings, fingerprint, len(text), micros, attempt.waits)
    runtime.recorder.add(record)
    if live.config.retention.text_days:
        runtime.recorder.add_text(Item.of(decision, "turn", raw))
    if committed.intent.follows and not decision.control:
        carried = await waiter.compute(
            runtime.texts.carry_on, decision, text if committed.intent.directives.has_request else None
        )
        return Routed(decision, committed.permit, live, carried, record)
    return Routed(decision, committed.permit, live, _without_command(text, request, directives), record)


def check_turn(turn: Turn) -> str | None:
    """Returns the thread's key."""
    check_text(turn.text)
    if turn.principal.user is not None:
        check_id(turn.principal.user, "a user's id")
    if turn.thread is None:
        return None
    check_id(turn.thread, "a thread's id")
    return thread_key(turn.principal, turn.thread)


def is_typed(turn: Turn) -> bool:
    return turn.typed and turn.principal.role != "agent"


def _read(runtime: "Runtime", live: LiveState, turn: Turn, text: str) -> tuple[Directives, str, bytes]:
    if is_typed(turn):
        directives, request = live.reader.read(text)
        return directives, request, runtime.fingerprint(text)
    return NO_DIRECTIVES, text, runtime.fingerprint(text)


def _without_command(text: str, request: str, directives: Directives) -> str:
    """A worker gets the user's words whole, less a command that was addressed to the router."""
    return request if directives.command else text


class _Attempt(Struct, gc=False):
    runtime: "Runtime"
    waiter: Waiter
    senses: Senses
    intake: Intake
    started: float
    readable: bool
    waits: tuple[tuple[Rung, int], ...] = ()

    async def run(self, executing: bool) -> Committed:
        steps = decide(self.senses.live.effective, self.intake, executing)
        answer: Any = None
        while True:
            try:
                request = steps.send(answer)
            except StopIteration as done:
                committed: Committed = done.value
                break
            try:
                answer = await self._answer(request)
            except Exception as error:
                answer = None
                self._report(request, error)
        if committed.error:
            log.error("decision %s failed in the engine", self.intake.id, exc_info=committed.error)
        return committed

    async def _answer(self, request: requests.Request) -> object:
        senses, runtime = self.senses, self.runtime
        match request:
            case requests.Score():
                # Looking for private content may call the encoder.
                if len(senses.request) > LONG_TURN or senses.live.effective.eligibility.private:
                    return await self.waiter.compute(senses.score, request.also)
                return senses.score(request.also)
            case requests.ReadAuthority():
                return await self._authority()
            case requests.Encode() | requests.AskModel():
                return await self._reason(request)
            case requests.Recall():
                return senses.history.recall(senses.fingerprint, senses.scopes, request.candidates, self.intake.at)
            case requests.BreakTie():
                return senses.history.break_tie(request.candidates, senses.live.artifacts.priors)
            case requests.CheckEffect():
                return await self.waiter.compute(runtime.had_effect, request.decision)
            case requests.Keep():
                await self.waiter.compute(runtime.corrections.keep, self.intake, request)
                return True

    async def _authority(self) -> Authority | None:
        if not self.readable:
            return None
        if time.perf_counter() - self.started < _AUTHORITY_HOLDS or self.runtime.notices.is_current:
            return self.runtime.notices.authority
        return await self.waiter.store(self.runtime.notices.refresh)

    async def _reason(self, request: requests.Encode | requests.AskModel) -> Evidence | None:
        began, runtime = time.perf_counter(), self.runtime
        rung: Rung = "encoder" if isinstance(request, requests.Encode) else "model"
        if isinstance(request, requests.Encode):
            evidence = await self.waiter.encode(self.senses.encode, request.candidates)
            runtime.modes.succeed("no-routing-reasoning", "encoding")
        else:
            senses = self.senses
            focus = (
                senses.reading.focus
                if senses.reading and len(senses.request) > request.budget.context_characters
                else senses.request
            )
            evidence = await runtime.services.ask_model(request, focus, self.intake, senses.live, self.waiter)
        self.waits += ((rung, int((time.perf_counter() - began) * 1e6)),)
        return evidence

    def _report(self, request: requests.Request, error: Exception) -> None:
        # Only rootway's own messages are known to hold none of the turn's text.
        cause = str(error) if isinstance(error, StoreError | NotFoundError) else type(error).__name__
        if isinstance(request, requests.Encode):
            self.runtime.modes.fail("no-routing-reasoning", f"the encoder failed: {cause}", "encoding")
        else:
            log.warning("decision %s got no answer to %s: %s", self.intake.id, type(request).__name__, cause)
