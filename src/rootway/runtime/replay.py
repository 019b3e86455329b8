"""Deciding past turns again: exactly, under the state that they had, or under another config."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Final, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.config import LoadedConfig
from rootway.contracts.authority import Authority
from rootway.contracts.decision import Decision
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.contracts.thread import Head
from rootway.contracts.turn import OPERATOR
from rootway.engine import requests
from rootway.engine.commit import Committed
from rootway.engine.decide import decide, drive
from rootway.engine.replay import recorded_answer, redecide
from rootway.engine.state import EffectiveState, Manifest
from rootway.memory.history import History
from rootway.memory.thread import advance, thread_key
from rootway.runtime.live import LiveState
from rootway.runtime.notices import apply_change
from rootway.runtime.outcomes import choice_holds
from rootway.runtime.senses import Senses
from rootway.store import changes, content, ledger
from rootway.store.ledger import Query

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_IDS_KEPT: Final = 100
_NO_HISTORY: Final = History()


class Replay(Struct):
    level: Literal["evidence", "text"]
    replayed: int = 0
    different: int = 0
    skipped: int = 0
    """From text only: the text is gone, or the scorers that read it are no longer the active ones."""
    differing: list[str] = []
    """The ids of the first that differ."""


class Route(Struct, frozen=True):
    mission: str | None
    disposition: str
    data: str


class Shift(Struct, frozen=True):
    decision: str
    before: Route
    after: Route
    label: Literal["fixes", "breaks"] | None
    """Set when the turn has a correction, which the other config would now meet or no longer meet."""


class Comparison(Struct):
    replayed: int = 0
    different: int = 0
    skipped: int = 0
    """Turns whose text is gone."""
    fixed: int = 0
    broken: int = 0
    changes: list[Shift] = []


class Past:
    """The states and the authority that past decisions refer to."""

    def __init__(self, runtime: "Runtime") -> None:
        self._db = runtime.store.facts
        self._authorities = {0: Authority()}
        self.state = lru_cache(32)(self._state)

    def authority(self, record: Record) -> Authority | None:
        epoch = record.findings.epoch
        if epoch is not None and epoch not in self._authorities:
            authority = self._authorities[max(self._authorities)]
            for entry in changes.since(self._db, authority.epoch):
                if entry.kind == "authority":
                    self._authorities[entry.epoch] = authority = apply_change(authority, entry)
        return None if epoch is None else self._authorities.get(epoch)

    def _state(self, id: str) -> EffectiveState | None:
        manifest = ledger.get_state(self._db, id)
        return EffectiveState(msgspec.json.decode(manifest, type=Manifest), id) if manifest else None


def replay(runtime: "Runtime", query: Query, from_text: bool = False) -> Replay:
    past, live, result = Past(runtime), runtime.live, Replay("text" if from_text else "evidence")
    unsound: set[str] = set()
    for record, text in _turns(runtime, query, from_text, unsound):
        decision, state, authority = record.decision, past.state(record.decision.state), past.authority(record)
        if state is None:
            again = None
        elif not from_text or record.intake.resumption:
            again = redecide(state, record, authority).decision
        elif text is not None and _read_alike(state.manifest, live.effective.manifest):
            again = _from_text(live, state, record, text, authority, remembering=True).decision
        else:
            result.skipped += 1
            continue
        result.replayed += 1
        if again != decision or decision.id in unsound:
            result.different += 1
            result.differing += [decision.id][: _IDS_KEPT - len(result.differing)]
    return result


def compare(runtime: "Runtime", loaded: LoadedConfig, query: Query) -> Comparison:
    return compare_states(runtime, LiveState(loaded, runtime.live.parts, runtime.live.artifacts), query)


def compare_states(runtime: "Runtime", other: LiveState, query: Query) -> Comparison:
    """Route the kept turns under `other`. A thread goes on from the route that it would then have had."""
    past, result = Past(runtime), Comparison()
    runtime.notices.refresh()
    labels = {origin: correction.mission for origin, correction in runtime.notices.history.corrections.items()}
    diverged: dict[str, Head] = {}
    for record, text in _turns(runtime, query, True):
        before, intake = record.decision, record.intake
        if intake.resumption or before.disposition == "router_failure":
            continue
        if text is None:
            result.skipped += 1
            continue
        key = thread_key(intake.principal, intake.thread) if intake.thread else ""
        snapshot = replace(intake.snapshot, head=diverged.pop(key, intake.snapshot.head))
        intake = replace(intake, snapshot=snapshot, has_encoder=other.encoder is not None)
        # A corrected turn is judged without the correction, or every config would seem to have fixed it.
        again = _from_text(
            other,
            other.effective,
            replace(record, intake=intake),
            text,
            past.authority(record),
            before.id not in labels,
        )
        after = again.decision
        result.replayed += 1
        if key and (_route(after) != _route(before) or snapshot != record.intake.snapshot):
            head = advance(snapshot.head, after, again.intent.directives)
            if (
                head != advance(record.intake.snapshot.head, before, again.intent.directives)
                and before.id not in labels
            ):
                diverged[key] = head
        if _route(after) != _route(before):
            _count(result, before, after, labels.get(before.id))
    return result


def _count(result: Comparison, before: Decision, after: Decision, label: str | None) -> None:
    was_right, is_right = (label == (decision.mission or GENERAL) for decision in (before, after))
    effect: Literal["fixes", "breaks"] | None = None if was_right == is_right else "fixes" if is_right else "breaks"
    result.different += 1
    result.fixed += effect == "fixes"
    result.broken += effect == "breaks"
    result.changes.append(Shift(before.id, _route(before), _route(after), effect))


def _route(decision: Decision) -> Route:
    return Route(decision.mission, decision.disposition, decision.data)


def _turns(
    runtime: "Runtime", query: Query, with_text: bool, unsound: set[str] | None = None
) -> Iterator[tuple[Record, str | None]]:
    """Adds to `unsound` the decisions whose choice of agent does not replay."""
    for page in runtime.records.pages(query, OPERATOR):
        span = (page[0].decision.id, page[-1].decision.id)
        texts = content.get_range(runtime.store.texts, "turn", *span) if with_text else {}
        if unsound is not None:
            unsound.update(o.decision for o in ledger.outcomes_of(runtime.store.facts, *span) if not choice_holds(o))
        for record in page:
            text = texts.get(record.decision.id)
            yield record, None if text is None else text.decode()


def _read_alike(then: Manifest, now: Manifest) -> bool:
    def names(manifest: Manifest) -> list[object]:
        return [(name, m.aliases, m.data) for name, m in manifest.config.missions.items()]

    return (then.components, then.artifacts) == (now.components, now.artifacts) and (
        then is now or names(then) == names(now)
    )


def _from_text(
    live: LiveState, state: EffectiveState, record: Record, text: str, authority: Authority | None, remembering: bool
) -> Committed:
    """The text is read again. What memory and any model said is taken from the record."""
    directives, request = live.reader.read(text) if record.intake.typed else (NO_DIRECTIVES, text)
    senses = Senses(live, _NO_HISTORY, request, record.fingerprint, (), Head())
    hints = tuple(item for item in record.decision.evidence if item.source == "hint" and remembering)

    def answer(asked: requests.Request) -> object:
        if isinstance(asked, requests.Score):
            scored = senses.score(asked.also)
            read = tuple(item for item in scored.evidence if not (hints and item.source == "hint"))
            return replace(scored, evidence=read + hints)
        if isinstance(asked, requests.Encode):
            return senses.encode(asked.candidates)
        return recorded_answer(record, authority, asked)

    return drive(decide(state, replace(record.intake, directives=directives)), answer)
