"""Finds a request's thread, and its place in that thread, from the history that the client resends.

A chat is a tree: regenerating or editing goes on from an earlier reply. So the thread's state is saved with each
reply, under a mark made of the conversation's last messages, newest first, and put back when a request goes on from
there. A trimmed history is a prefix of its mark, and sorts next to it.
"""

import hashlib
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Final

from msgspec import Struct

from rootway.contracts.errors import StoreError
from rootway.contracts.ids import first_id_at
from rootway.contracts.turn import Principal
from rootway.memory.thread import SEPARATOR, thread_key
from rootway.runtime.core import Runtime
from rootway.store import leases, places
from rootway.store.places import Place

INFERRED: Final = "~"
"""Starts the id of a thread that no header named."""

_PIECE: Final = 6
_PIECES: Final = 10
_WHOLE: Final = 8
_LOOKS_BACK: Final = 4
"""Replies that are tried when the last is not recognised: it may have been edited, or stopped half way."""
_PATIENCE: Final = 0.5
_PRUNE_EVERY: Final = 300
_DAY: Final = 86_400


class Said(Struct, frozen=True, gc=False):
    """A user's own words, or a reply."""

    by_user: bool
    text: str


class Conversation(Struct, frozen=True, gc=False):
    thread: str
    key: str
    scope: str
    said: Sequence[Said]


class Conversations:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._db = runtime, runtime.store.facts
        self._hash = hashlib.blake2b(key=runtime.store.fingerprint_key, digest_size=_WHOLE, person=b"place")
        self._busy: set[str] = set()

    def open(self, principal: Principal, named: str | None, said: Sequence[Said]) -> Conversation:
        """Put the thread where the last reply in `said` left it. May wait for the store, and is safe to start twice."""
        scope = thread_key(principal, named or "")
        replies = [end for end in range(len(said), 0, -1) if not said[end - 1].by_user][:_LOOKS_BACK]
        place = self._find(scope, said[: replies[0]]) if replies else None
        if place is None:
            earlier = (self._find(scope, said[:end]) for end in (() if named else replies[1:]))
            thread = named or _thread_of(next(filter(None, earlier), None))
            return Conversation(thread, thread_key(principal, thread), scope, said)
        # Two chats with the same history share a thread until they are used at once. A reply that holds an approval
        # has a unique code, so it is one chat's, and the approval is bound to that thread.
        forks = not named and place.key in self._busy and place.held is None
        thread = named or _thread_of(None if forks else place)
        key = thread_key(principal, thread)
        if forks or place.tip != place.latest:
            places.restore(self._db, place.mark, key, with_orders=not named)
        return Conversation(thread, key, scope, said)

    @contextmanager
    def in_use(self, conversation: Conversation) -> Iterator[None]:
        self._busy.add(conversation.key)
        try:
            yield
        finally:
            self._busy.discard(conversation.key)

    def thread_of(self, principal: Principal, said: Sequence[Said]) -> str | None:
        """The unnamed thread that ends in these messages. It is left as it is."""
        place = self._find(thread_key(principal, ""), said)
        return _thread_of(place) if place else None

    def save(self, conversation: Conversation, reply: Said) -> None:
        """The reply is worth more than its place, so a failing store does not hold it back."""
        mark = self._mark(conversation.scope, [*conversation.said, reply])
        with suppress(StoreError):
            places.save(self._db, mark, conversation.key, _PATIENCE)

    def prune(self) -> None:
        """Each round takes one 256th of the table, so that no writer waits long."""
        now = time.time()
        if leases.claim(self._db, "places", now, _PRUNE_EVERY):
            oldest = first_id_at(now - self._runtime.live.config.retention.thread_days * _DAY)
            places.drop(self._db, bytes([int(now / _PRUNE_EVERY) % 256]), oldest)

    def _find(self, scope: str, said: Sequence[Said]) -> Place | None:
        mark = self._mark(scope, said)
        if exact := places.at(self._db, mark):
            return exact
        stem = mark[:-_WHOLE]
        near = places.around(self._db, stem, min(len(stem), 2 * _PIECE))
        return max(near, key=lambda p: (_pieces_shared(stem, p.mark), p.latest or ""), default=None)

    def _mark(self, scope: str, said: Sequence[Said]) -> bytes:
        texts = [message.text.strip() for message in said]
        pieces = [self._digest(f"{scope}{SEPARATOR}{text}")[:_PIECE] for text in texts[: -_PIECES - 1 : -1]]
        return b"".join(pieces) + self._digest(SEPARATOR.join(texts))

    def _digest(self, text: str) -> bytes:
        digest = self._hash.copy()
        digest.update(text.encode(errors="replace"))
        return digest.digest()


def _thread_of(place: Place | None) -> str:
    return place.key.rpartition(SEPARATOR)[2] if place else INFERRED + secrets.token_hex(10)


def _pieces_shared(stem: bytes, mark: bytes) -> int:
    return sum(mark.startswith(stem[:end]) for end in range(_PIECE, len(stem) + 1, _PIECE))
