"""Past turns with all that they were decided under, a piece of the ledger at a time, in this process or another."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Final, TypeVar

import msgspec
from msgspec.structs import replace

from rootway.config import LoadedConfig
from rootway.contracts.authority import Authority
from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.errors import ConfigError
from rootway.contracts.evidence import Evidence
from rootway.contracts.record import Record
from rootway.contracts.thread import Head
from rootway.engine import requests
from rootway.engine.commit import Committed
from rootway.engine.decide import decide, drive
from rootway.engine.replay import recorded_answer
from rootway.engine.state import EffectiveState, Manifest
from rootway.memory.history import History
from rootway.runtime.live import Artifacts, LiveState, Parts
from rootway.runtime.notices import apply_change
from rootway.runtime.parallel import spread
from rootway.runtime.records import check_query
from rootway.runtime.senses import Senses
from rootway.store import changes, content, ledger
from rootway.store.ledger import Query
from rootway.store.store import Store

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

Done = TypeVar("Done")

_NO_HISTORY: Final = History()


class Past:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._authorities = {0: Authority()}
        self.state = lru_cache(32)(self._state)

    def records(self, query: Query) -> list[Record]:
        return [record for page in ledger.pages(self.store.facts, query) for record in page]

    def texts(self, records: list[Record]) -> dict[str, str]:
        """By decision, where it is still kept."""
        return dict(content.turns(self.store.texts, [record.decision.id for record in records]))

    def authority(self, record: Record) -> Authority | None:
        epoch = record.findings.epoch
        if epoch is not None and epoch not in self._authorities:
            authority = self._authorities[max(self._authorities)]
            for entry in changes.since(self.store.facts, authority.epoch):
                if entry.kind == "authority":
                    self._authorities[entry.epoch] = authority = apply_change(authority, entry)
        return None if epoch is None else self._authorities.get(epoch)

    def read_again(
        self,
        live: LiveState,
        state: EffectiveState,
        record: Record,
        text: str,
        *,
        remembering: bool = True,
        ask: Callable[[requests.AskModel, Senses], Evidence | None] | None = None,
    ) -> Committed:
        """`live` reads the text, and `state` decides. The record speaks for memory, and for a model unless `ask`."""
        directives, request = live.reader.read(text) if record.intake.typed else (NO_DIRECTIVES, text)
        senses = Senses(live, _NO_HISTORY, request, record.fingerprint, (), Head())
        hints = tuple(item for item in record.decision.evidence if item.source == "hint" and remembering)

        def answer(asked: requests.Request) -> object:
            if isinstance(asked, requests.Score):
                scored = senses.score(asked.also)
                read = tuple(item for item in scored.evidence if not (hints and item.source == "hint"))
                # Only a correction makes a turn certainly private.
                private = 1.0 if hints and record.findings.private == 1 else scored.private
                return replace(scored, evidence=read + hints, private=private)
            if isinstance(asked, requests.Encode):
                return senses.encode(asked.candidates)
            if ask and isinstance(asked, requests.AskModel):
                return ask(asked, senses)
            return recorded_answer(record, self.authority(record), asked)

        return drive(decide(state, replace(record.intake, directives=directives)), answer)

    def _state(self, id: str) -> EffectiveState | None:
        manifest = ledger.get_state(self.store.facts, id)
        return EffectiveState(msgspec.json.decode(manifest, type=Manifest), id) if manifest else None


def pieces_of(runtime: "Runtime", query: Query, size: int) -> list[Query]:
    """Queries of `size` turns each, which together match what `query` does now."""
    check_query(query)
    runtime.recorder.flush()
    db = runtime.store.facts
    ends = [record.decision.id for record in ledger.newest(db, query, 1)]
    ends = [*(id for last in ends for id in ledger.cuts(db, query, size) if id < last), *ends]
    # Ids are of one length, so nothing lies between an id and that id with one more digit.
    return [replace(query, after=start, before=f"{end}0") for start, end in pairwise([query.after, *ends])]


def on_every_core(
    work: Callable[..., Done], past: Past, live: LiveState | None, pieces: list[Query], workers: int | None
) -> Iterator[Done]:
    """`work(past, live, piece)` for each piece, in order."""
    elsewhere = None
    if not past.store.in_memory and (live is None or is_portable(live.parts)):
        build = partial(_build_again, live.effective.id, live.loaded, live.parts, live.artifacts) if live else None
        elsewhere = partial(_open, work, past.store.location, build)
    return spread(partial(work, past, live), elsewhere, pieces, workers)


def is_portable(parts: Parts) -> bool:
    """A policy is data. Any other part is its owner's code, and stays in the process that it was given to."""
    return dataclasses.replace(parts, policy=None) == Parts()


@contextmanager
def _open(
    work: Callable[..., Done], location: str, build: Callable[[], LiveState] | None
) -> Iterator[Callable[[Query], Done]]:
    with closing(Store(location)) as store:
        yield partial(work, Past(store), build() if build else None)


def _build_again(id: str, loaded: LoadedConfig, parts: Parts, artifacts: Artifacts) -> LiveState:
    return same_state(id, LiveState(loaded, parts, artifacts))


def same_state(id: str, live: LiveState) -> LiveState:
    """Another process may find another encoder on the disk, and would then give other answers."""
    if live.effective.id != id:
        raise ConfigError("the models have changed on disk since this run began")
    return live
