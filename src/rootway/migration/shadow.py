"""What rootway would decide. This module is given no store and can import none, nor anything that dispatches."""

from contextvars import ContextVar
from typing import Final, Self

from msgspec import Struct

from rootway.contracts.authority import Authority
from rootway.contracts.decision import HELD, Decision
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.evidence import Evidence
from rootway.contracts.legacy import Workload
from rootway.contracts.record import Intake, Record
from rootway.contracts.thread import Snapshot
from rootway.contracts.turn import Turn
from rootway.engine import requests
from rootway.engine.decide import decide, drive
from rootway.memory.history import History
from rootway.memory.thread import scopes_of
from rootway.runtime.live import LiveState
from rootway.runtime.senses import Senses

PREDICTING: Final = ContextVar("predicting", default=False)
"""Set while a prediction runs. A replaced part is its owner's code, which no import contract can hold back."""


class Scene(Struct, frozen=True, gc=False):
    """A turn, and all that stood round it when it came in. Nothing in it can be changed."""

    turn: Turn
    at: float
    fingerprint: bytes
    snapshot: Snapshot
    live: LiveState
    history: History
    authority: Authority | None
    no_match_share: float | None = None

    @classmethod
    def of(cls, turn: Turn, record: Record, live: LiveState, history: History, authority: Authority | None) -> Self:
        then = record.intake
        return cls(turn, then.at, record.fingerprint, then.snapshot, live, history, authority, then.no_match_share)


def predict(scene: Scene, legacy: Evidence | None = None, *, reasons: bool = True) -> Decision:
    """The turn's decision, or with `legacy`, what governance makes of that choice. No model is asked."""
    turn, live, history = scene.turn, scene.live, scene.history
    typed = turn.may_direct and legacy is None
    directives, request = live.reader.read(turn.text) if typed else (NO_DIRECTIVES, turn.text)
    scopes = scopes_of(turn.principal, turn.thread)
    encoder = live.encoder if reasons else None
    senses = Senses(live, history, request, scene.fingerprint, scopes, scene.snapshot.head)
    intake = Intake(
        "",
        scene.at,
        turn.principal,
        turn.thread,
        directives,
        scene.snapshot,
        has_encoder=encoder is not None,
        typed=typed,
        data=turn.data,
        legacy=legacy,
        no_match_share=scene.no_match_share,
    )

    def answer(asked: requests.Request) -> object:
        match asked:
            case requests.Score():
                return senses.score(asked.also)
            case requests.Encode():
                return senses.encode(asked.candidates)
            case requests.Recall() | requests.BreakTie():
                return senses.remember(asked, scene.at)
            case requests.ReadAuthority():
                return scene.authority
        # An order counts as kept, though it is stored nowhere, and a repeat as having had no effect.
        return isinstance(asked, requests.Keep)

    def answer_or_none(asked: requests.Request) -> object:
        try:
            return answer(asked)
        except Exception:
            return None  # As on the live path, the engine decides what a failed part means.

    token = PREDICTING.set(True)
    try:
        return drive(decide(live.effective, intake), answer_or_none).decision
    finally:
        PREDICTING.reset(token)


def workload_of(decision: Decision) -> Workload:
    """The class of a turn, from what rootway itself makes of it."""
    if decision.consequence == "high" or decision.data == "local_only" or decision.disposition in HELD:
        return "guarded"
    if decision.confidence.evidence_class == "authoritative":
        return "directed"
    if decision.disposition != "routed":
        return "unclear"
    if decision.confidence.evidence_class == "contextual":
        return "follow_up"
    return "clear" if decision.confidence.grade == "high" else "unclear"
