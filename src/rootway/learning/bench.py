"""Builds routers from sets of artifacts, apart from the live one, and runs cases and past turns through them."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from rootway.contracts.reasoning import Encoder, Floats
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.evaluation import Subject
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.learning.active import assemble
from rootway.learning.artifacts import Learned
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState
from rootway.runtime.replay import Comparison, Route, Shift, compare_states
from rootway.store.ledger import Query


class _EncodesOnce:
    """The fits and replays of one run read the same texts. Their vectors last only as long as the run."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Floats] = {}

    @property
    def id(self) -> str:
        return self._encoder.id

    def encode(self, texts: Sequence[str]) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(missing, self._encoder.encode(missing), strict=True))
        return np.array([self._vectors[text] for text in texts])


class Bench:
    def __init__(self, runtime: Runtime, live: LiveState, requests: Mapping[str, str]) -> None:
        self._runtime, self._live, self._requests = runtime, live, requests
        self._parts = dataclasses.replace(live.parts, encoder=live.encoder and _EncodesOnce(live.encoder))

    def build(self, learned: Learned) -> LiveState:
        return LiveState(self._live.loaded, self._parts, assemble(learned, self._requests))

    def subject(self, name: str, state: LiveState) -> Subject:
        """It has no memory of corrections, and asks no model, so users' text goes nowhere."""
        # It borrows the fitted scorer, or each trial would fit the examples again.
        parts = dataclasses.replace(self._parts, scorer=state.scorer)
        setup = Setup(state.loaded, dataclasses.replace(state.artifacts, examples={}), parts)
        subject = roster_subject(name, setup.without("model"))
        details = {"config": str(state.loaded.path), "artifacts": state.artifacts.id or "factory"}
        return replace(
            subject,
            digest=state.effective.id,
            taught=tuple(text for examples in state.artifacts.examples.values() for text, _ in examples),
            details=details | state.effective.manifest.components,
        )

    def past_changes(self, candidate: LiveState, recent: Sequence[Record], labels: Mapping[str, str]) -> Comparison:
        """The turns that the candidate would route otherwise than the active artifacts would."""
        if not recent:
            return Comparison()
        query = Query(since=recent[0].decision.at, until=recent[-1].decision.at + 1e-3)
        tried = compare_states(self._runtime, candidate, query)
        after = {shift.decision: shift for shift in tried.changes}
        before = {}
        if not all(self._would_repeat(record, record.decision.id in labels) for record in recent):
            before = {shift.decision: shift for shift in compare_states(self._runtime, self._live, query).changes}
        shifts = []
        for id in (record.decision.id for record in recent):
            if recorded := after.get(id) or before.get(id):
                was, now = (side[id].after if id in side else recorded.before for side in (before, after))
                if was != now:
                    shifts.append(_shift(id, was, now, labels.get(id)))
        fixed, broken = (sum(shift.label == effect for shift in shifts) for effect in ("fixes", "breaks"))
        return Comparison(tried.replayed, len(shifts), tried.skipped, fixed, broken, shifts)

    def _would_repeat(self, record: Record, labelled: bool) -> bool:
        """Whether the active router has given this very answer, so that it need not be asked again."""
        decision, live = record.decision, self._live
        remembered = labelled and any(evidence.source == "hint" for evidence in decision.evidence)
        same_reading = decision.state == live.effective.id and record.intake.has_encoder == (live.encoder is not None)
        return same_reading and not (remembered or decision.confidence.degraded)


def _shift(id: str, was: Route, now: Route, label: str | None) -> Shift:
    was_right, is_right = (label is not None and label == destination(route) for route in (was, now))
    return Shift(id, was, now, None if was_right == is_right else "fixes" if is_right else "breaks")


def destination(route: Route) -> str | None:
    return GENERAL if route.disposition == "no_match" else route.mission
