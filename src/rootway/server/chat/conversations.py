"""Finds a request's thread, and its place in that thread, from the history that the client resends.

A chat is a tree: regenerating or editing goes on from an earlier reply. So the thread's state is filed under the mark
of each reply, and a request goes on from there. A database server is spared that write: the turn's commit files the
state under a provisional mark, which a batch replaces once the reply is known.
"""

import os
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import StoreError
from rootway.contracts.ids import first_id_at
from rootway.contracts.thread import NEW_THREAD, Snapshot
from rootway.contracts.turn import Principal
from rootway.contracts.units import DAY
from rootway.memory.thread import SEPARATOR, thread_key
from rootway.routing.intuition import orders_after
from rootway.runtime.core import Runtime
from rootway.runtime.ids import new_id
from rootway.runtime.recorder import MAX_QUEUED
from rootway.runtime.running.earlier import REPLY_LAG, Ahead, read_ahead
from rootway.runtime.upkeep import TICK
from rootway.server.chat.marks import PIECE, WHOLE, Said, Transcript, pieces_shared
from rootway.server.chat.states import state_at
from rootway.store import leases, places, threads, visits
from rootway.store.places import Place

INFERRED: Final = "~"
"""Starts the id of a thread that no header named."""

_LOOKS_BACK: Final = 4
"""Replies that are tried when the last is not recognised: it may have been edited, or stopped half way."""
_EXACT: Final = 1000
_PATIENCE: Final = 5.0
_PRUNE_EVERY: Final = 300


class Conversation(Struct, gc=False):
    thread: str
    key: str
    transcript: Transcript
    unplaced: Sequence[str]
    """The user's last words that the thread's state may know nothing of, as their reply was not found."""
    ahead: Ahead | None
    snapshot: Snapshot
    provisional: bytes | None
    """None once the turn's place has its name, or needs none."""


class Conversations:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._db = runtime, runtime.store.facts
        self._is_remote = not self._db.backend.embedded
        self._renamings: deque[visits.Renaming] = deque()
        if self._is_remote:
            runtime.upkeep.every(0, self.rename)
            runtime.on_close.append(self._rename_at_close)

    def open(self, principal: Principal, named: str | None, said: Sequence[Said], depth: int) -> Conversation:
        """Put the thread where the last reply in `said` left it. May wait for the store, and is safe to start twice."""
        transcript = self._transcript(principal, named, said)
        replies = list(islice((end for end in range(len(said), 0, -1) if not said[end - 1].by_user), _LOOKS_BACK))
        place, ahead = self._last_place(transcript, replies[0], depth) if replies else (None, None)
        if place:
            thread, key, snapshot = _thread_of(place), place.key, state_at(place, is_shared=not named)
            if snapshot != place.now:
                threads.restore(self._db, key, snapshot, with_orders=not named)
        else:
            thread, known = (named, None) if named else self._nearby(transcript, replies[1:])
            key = thread_key(principal, thread)
            snapshot = known or self._runtime.open_thread(key)
        provisional = transcript.awaited(len(said)) + os.urandom(WHOLE) if self._is_remote else None
        since = reversed(said[replies[0] if place else 0 : -1])
        unplaced = list(islice((each.text for each in since if each.by_user), _LOOKS_BACK))
        return Conversation(thread, key, transcript, unplaced, ahead, snapshot, provisional)

    def close(self, conversation: Conversation) -> None:
        self._queue(conversation, None, conversation.snapshot)

    def thread_of(self, principal: Principal, said: Sequence[Said]) -> str | None:
        """The unnamed thread that ends in these messages. It is left as it is."""
        place = self._find_latest(self._transcript(principal, None, said), len(said))
        return _thread_of(place) if place else None

    def save(self, conversation: Conversation, reply: Said, snapshot: Snapshot) -> None:
        """The reply is worth more than its place, so a failing store does not hold it back for long."""
        mark = conversation.transcript.answered(reply)
        with suppress(StoreError):
            places.save(self._db, mark, conversation.key, snapshot, _PATIENCE if self._runtime.heads.are_stored else 0)

    def name_place(self, conversation: Conversation, reply: Said, snapshot: Snapshot) -> None:
        """Instead of `save`, when the thread is still as the turn's commit filed it. Does not wait."""
        self._queue(conversation, conversation.transcript.answered(reply), snapshot)

    def rename(self) -> None:
        if batch := list(self._renamings.copy()):
            self._runtime.heads.catch_up()
            visits.rename(self._db, batch)
            for _ in batch:
                self._renamings.popleft()

    def prune(self) -> None:
        """Each round takes one 256th of the table, so that no writer waits long."""
        now = time.time()
        if leases.claim(self._db, "places", now, _PRUNE_EVERY):
            oldest = first_id_at(now - self._runtime.live.config.retention.thread_days * DAY)
            places.drop(self._db, bytes([int(now / _PRUNE_EVERY) % 256]), oldest)

    def _transcript(self, principal: Principal, named: str | None, said: Sequence[Said]) -> Transcript:
        return Transcript(self._runtime.store.fingerprint_key, thread_key(principal, named or ""), said)

    def _queue(self, conversation: Conversation, mark: bytes | None, snapshot: Snapshot) -> None:
        if conversation.provisional and len(self._renamings) < MAX_QUEUED:
            self._renamings.append(visits.Renaming(conversation.provisional, mark, conversation.key, snapshot))
        conversation.provisional = None

    def _rename_at_close(self) -> None:
        with suppress(StoreError):
            self.rename()

    def _last_place(self, transcript: Transcript, end: int, depth: int) -> tuple[Place | None, Ahead | None]:
        if self._is_remote:
            mark, awaited = transcript.mark(end), transcript.awaited(end - 1)
            stem = mark[:-WHOLE]
            own = [each for each in self._renamings.copy() if each.new and each.new.startswith(stem)]
            exact = next((each.old for each in reversed(own) if each.new == mark), None)
            marks = visits.Marks(exact, mark, own[-1].old if own else None, stem, awaited)
            if ahead := read_ahead(self._runtime, marks, depth, 0):
                then = next((each.snapshot for each in own if each.old == ahead.place.mark), ahead.place.then)
                return replace(ahead.place, then=then), ahead
        return self._find_latest(transcript, end), None

    def _nearby(self, transcript: Transcript, replies: Sequence[int]) -> tuple[str, Snapshot | None]:
        """The unnamed thread of one of these earlier replies, or else a new one; and its state, if that is known."""
        for end in replies:
            if place := self._find(transcript, end)[1]:
                # Orders that this chat has not given since that reply are those of another that began alike.
                read, orders = self._runtime.live.reader.read, place.then.orders
                since = [each.text for each in transcript.said[end:-1] if each.by_user]
                if all(orders_after(read(text)[0], orders) is orders for text in since):
                    return _thread_of(place), replace(place.now, orders=orders)
                return _thread_of(place), place.now
        # A server is asked even about a new thread, so that no work goes out while it is away.
        return _thread_of(None), None if self._is_remote else NEW_THREAD

    def _find_latest(self, transcript: Transcript, end: int) -> Place | None:
        """The place of a reply that another node may have sent so lately that it still has its provisional mark."""
        if not self._is_remote:
            return self._find(transcript, end)[1]
        deadline, stem = time.monotonic() + REPLY_LAG, transcript.awaited(end - 1)
        while True:
            # In this order, a place that is renamed meanwhile is seen at least once.
            (likeness, awaited), (shared, found) = self._nearest(stem), self._find(transcript, end)
            if awaited is None or shared > likeness:
                return found
            if time.monotonic() > deadline:
                # Its node is slow or dead. With no user's message in common, it could be any chat's.
                return awaited if likeness > max(shared, 1) else found
            time.sleep(TICK / 2)

    def _find(self, transcript: Transcript, end: int) -> tuple[int, Place | None]:
        mark = transcript.mark(end)
        return (_EXACT, exact) if (exact := places.at(self._db, mark)) else self._nearest(mark[:-WHOLE])

    def _nearest(self, stem: bytes) -> tuple[int, Place | None]:
        """The newest of the places that share the most messages with `stem`, and how many."""
        near = places.around(self._db, stem, min(len(stem), 2 * PIECE))
        best = max(
            near, key=lambda place: (pieces_shared(stem, place.mark), place.then.head.latest or ""), default=None
        )
        return (pieces_shared(stem, best.mark), best) if best else (0, None)


def _thread_of(place: Place | None) -> str:
    # A new one starts with the time, so that its rows go to the end of each index and not to a page of their own.
    return place.key.rpartition(SEPARATOR)[2] if place else INFERRED + new_id(time.time())
