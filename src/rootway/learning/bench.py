"""Builds routers from sets of artifacts, apart from the live one, and runs cases and past turns through them."""

import copy
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from rootway.contracts.reasoning import Encoder, Floats
from rootway.contracts.record import Record
from rootway.contracts.thread import NEW_THREAD, Head
from rootway.evaluation import Subject
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.learning.active import assemble
from rootway.learning.artifacts import Learned
from rootway.learning.experience import Experience, Label
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState
from rootway.runtime.past import Past
from rootway.runtime.what_if import Comparison, Route, Shift, reroute, thread_of, was_chosen

PastTurn = tuple[Record, str]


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
    def __init__(self, runtime: Runtime, live: LiveState, experience: Experience, requests: Mapping[str, str]) -> None:
        self._past, self._experience, self._requests = Past(runtime.store), experience, requests
        self._live = live
        self._parts = dataclasses.replace(live.parts, encoder=live.encoder and _EncodesOnce(live.encoder))
        chosen = [record for record in experience.recent if was_chosen(record)]
        texts = self._past.texts(chosen)
        self._skipped = len(chosen) - len(texts)
        self.recent: list[PastTurn] = [
            (record, texts[record.decision.id]) for record in chosen if record.decision.id in texts
        ]
        self.active = copy.copy(live)
        self.active.encoder = self._parts.encoder

    def build(self, learned: Learned, *, on_trial: bool = False) -> LiveState:
        """Unless it is only `on_trial`, its fit is kept, so that no router has to repeat it at an activation."""
        artifacts = assemble(learned, self._requests, self._past.store, on_trial=on_trial)
        return LiveState(self._live.loaded, self._parts, artifacts)

    def try_each(self, sets: Sequence[Learned]) -> list[LiveState]:
        """Side by side. The limit is the whole process's, so no fit may lift it while another runs."""
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(len(sets)) as pool:
            return list(pool.map(partial(self.build, on_trial=True), sets))

    def encode_ahead(self) -> None:
        """The turns that needed the encoder mostly will again, and it takes every core only for many at once."""
        if encoder := self._parts.encoder:
            doubtful = (
                r.decision.id for r, _ in self.recent if any(e.source == "semantic" for e in r.decision.evidence)
            )
            requests = (self._requests[id] for id in doubtful if id in self._requests)
            encoder.encode([self._live.scorer.read(request).focus for request in requests])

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
            taught=state.artifacts.texts,
            details=details | state.effective.manifest.components,
        )

    def plainly(self, label: Label) -> PastTurn:
        """A labelled turn as the classifier would meet it, had no directive or other router chosen for it."""
        intake = label.record.intake
        snapshot = replace(intake.snapshot, orders=NEW_THREAD.orders)
        intake = replace(intake, typed=False, requested=None, legacy=None, resumption=None, snapshot=snapshot)
        return replace(label.record, intake=intake), self._requests[label.id]

    def routes(self, state: LiveState, turns: Iterable[PastTurn], *, singly: bool = False) -> dict[str, Route]:
        """Where `state` would send these turns. Unless `singly`, a thread goes on from the route that it would get."""
        astray: dict[str, Head | None] = {}
        routes = {}
        for record, text in turns:
            id, thread = record.decision.id, thread_of(record)
            routes[id], astray[thread] = self._reroute(state, record, text, None if singly else astray.get(thread))
        return routes

    def past_changes(self, candidate: LiveState) -> Comparison:
        """The turns that the candidate would route otherwise than the active artifacts would."""
        before, after = (self.routes(state, self.recent) for state in (self.active, candidate))
        labels = self._experience.belonged
        shifts = [Shift.of(id, was, after[id], labels) for id, was in before.items() if was != after[id]]
        return Comparison.of(len(before), self._skipped, shifts)

    def _reroute(self, state: LiveState, record: Record, text: str, head: Head | None) -> tuple[Route, Head | None]:
        decision = record.decision
        labelled = decision.id in self._experience.belonged
        if state is self.active and head is None and not labelled and self._would_repeat(record):
            return Route.of(decision), None
        return reroute(self._past, state, record, text, head, labelled=labelled)

    def _would_repeat(self, record: Record) -> bool:
        """Whether the active router has given this very answer, so that it need not be asked again."""
        decision, live = record.decision, self._live
        same_reading = decision.state == live.effective.id and record.intake.has_encoder == (live.encoder is not None)
        return same_reading and not decision.confidence.degraded
