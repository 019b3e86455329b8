"""A thread's earlier turns and their text: from the store, and from this process's recorder until they are there."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.record import Exchange, Record
from rootway.memory.thread import thread_key
from rootway.runtime.driver import Routed
from rootway.runtime.heads import with_question
from rootway.runtime.texts import may_be_unwritten
from rootway.runtime.upkeep import TICK
from rootway.store import content, ledger, visits
from rootway.store.content import Item
from rootway.store.places import Place

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

REPLY_LAG: Final = 0.25
"""Seconds to wait for what another worker stores after its reply. It may also be at work still, or have died."""

Texts = dict[str, dict[str, bytes]]
"""By decision and kind."""


class Ahead(Struct, frozen=True, gc=False):
    """A thread and its past, read in one round trip before the turn is routed."""

    place: Place
    exchanges: list[Exchange]
    depth: int
    texts: Texts


def read_ahead(runtime: "Runtime", where: str | visits.Marks, depth: int, turns: int) -> Ahead | None:
    """Only for a database server, which this waits for. None when there is no such place, or the store is behind."""
    if not runtime.heads.are_stored:
        return None
    recorder, asked, asked_at = runtime.recorder, runtime.heads.asked.copy(), time.monotonic()
    records, items = recorder.unwritten_records(), recorder.unwritten_texts()
    if (found := visits.read(runtime.store.facts, where, depth, turns)) is None:
        return None
    runtime.notices.take_reading(found.epoch, asked_at)
    exchanges = _with_queued(found.exchanges, records, found.place.key)
    ids = {exchange.id for exchange in exchanges}
    # Text is queued in order, so while a turn's own words wait here, so does all the rest of it.
    waiting: Texts = {item.decision: {} for item in items if item.kind == "turn" and item.decision in ids}
    texts = _with_queued_texts(waiting | found.texts, items)
    place = replace(found.place, now=with_question(found.place.now, asked.get(found.place.key)))
    return Ahead(place, exchanges, depth, texts)


class EarlierTurns:
    """What came before one decision. The store is asked only for what was not read ahead."""

    def __init__(self, runtime: "Runtime", routed: Routed, ahead: Ahead | None = None) -> None:
        self._runtime, self._routed, self._ahead = runtime, routed, ahead

    async def exchanges(self, depth: int) -> list[Exchange]:
        """Newest first. Another worker may need a moment to write the last one."""
        routed, previous, ahead = self._routed, self._routed.previous, self._ahead
        if routed.decision.thread is None or (previous is None and routed.record.intake.resumption is None):
            return []
        soon = self._runtime.store.facts.soon
        found = ahead.exchanges if ahead and ahead.depth >= depth else await soon(self._read_exchanges, depth)
        while previous and may_be_unwritten(previous) and all(exchange.id != previous for exchange in found):
            await asyncio.sleep(TICK / 4)
            found = await soon(self._read_exchanges, depth)
        return found

    async def texts(self, decisions: Sequence[str]) -> Texts:
        known = self._ahead.texts if self._ahead else {}
        if all(id in known for id in decisions):
            return {id: known[id] for id in decisions}
        return await self._runtime.store.texts.soon(self._read_texts, decisions)

    async def dialogue(self, decisions: Sequence[str]) -> Texts:
        """As `texts`, but with the last reply even if another worker has only just sent it."""
        texts, last, deadline = await self.texts(decisions), self._routed.previous, time.monotonic() + REPLY_LAG
        while last in texts and "reply" not in texts[last] and self._may_come(last) and time.monotonic() < deadline:
            await asyncio.sleep(TICK / 2)
            texts |= await self._runtime.store.texts.soon(self._read_texts, [last])
        return texts

    def _may_come(self, decision: str) -> bool:
        return bool(self._routed.live.config.retention.text_days) and decision not in self._runtime.recorder.recent

    def _read_exchanges(self, depth: int) -> list[Exchange]:
        runtime, decision = self._runtime, self._routed.decision
        thread, records = decision.thread or "", runtime.recorder.unwritten_records()
        try:
            stored = ledger.exchanges(runtime.store.facts, decision.principal, thread, depth)
        except StoreError as error:
            runtime.modes.fail("reduced-context", str(error))
            stored = []
        found = _with_queued(stored, records, thread_key(decision.principal, thread))
        return [exchange for exchange in found if exchange.id != decision.id]

    def _read_texts(self, decisions: Sequence[str]) -> Texts:
        texts: Texts = {id: {} for id in decisions}
        items = self._runtime.recorder.unwritten_texts()
        try:
            for id, kind, body in content.get_readable(self._runtime.store.texts, decisions):
                texts[id][kind] = body
        except StoreError as error:
            self._runtime.modes.fail("reduced-context", str(error))
        return _with_queued_texts(texts, items)


def _with_queued(stored: list[Exchange], queued: Iterable[Record], key: str) -> list[Exchange]:
    ours = [
        ledger.exchange_of(record)
        for record in queued
        if (thread := record.decision.thread) and key.endswith(thread)
        if thread_key(record.decision.principal, thread) == key
    ]
    if not ours:
        return stored
    # A stored exchange may have been made private since it was queued.
    by_id = {exchange.id: exchange for exchange in (*ours, *stored)}
    return [by_id[id] for id in sorted(by_id, reverse=True)]


def _with_queued_texts(texts: Texts, queued: Iterable[Item]) -> Texts:
    for item in queued:
        if item.decision in texts:
            texts[item.decision].setdefault(item.kind, item.body)
    return texts
