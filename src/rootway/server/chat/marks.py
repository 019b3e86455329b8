"""The mark of a conversation: a keyed piece for each of its last messages, newest first, and then one for the whole.

So a trimmed history is a prefix of the mark that it had, and sorts next to it.
"""

import hashlib
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from rootway.memory.thread import SEPARATOR

PIECE: Final = 6
WHOLE: Final = 8
_PIECES: Final = 10
_AWAITED: Final = "\0"
"""Stands for a reply that is yet to come."""


class Said(Struct, frozen=True, gc=False):
    """A user's own words, or a reply."""

    by_user: bool
    text: str


class Transcript:
    """The messages of one request. The marks that it needs end near its end, so all before that is hashed once."""

    def __init__(self, key: bytes, scope: str, said: Sequence[Said]) -> None:
        self.said = said
        self._scope, self._texts = scope + SEPARATOR, [message.text.strip() for message in said]
        self._empty = hashlib.blake2b(key=key, digest_size=WHOLE, person=b"place")
        self._opening = max(len(said) - _PIECES, 0)
        self._opened = _extended(self._empty, SEPARATOR.join([*self._texts[: self._opening], ""]))

    def mark(self, end: int) -> bytes:
        """Of the first `end` messages."""
        return self._mark(self._texts[:end])

    def answered(self, reply: Said) -> bytes:
        return self._mark([*self._texts, reply.text.strip()])

    def awaited(self, end: int) -> bytes:
        """Begins the provisional mark of the first `end` messages, while they wait for their reply."""
        return self._stem([*self._texts[:end], _AWAITED])

    def _mark(self, texts: Sequence[str]) -> bytes:
        start, hashed = (self._opening, self._opened) if len(texts) > self._opening else (0, self._empty)
        return self._stem(texts) + _extended(hashed, SEPARATOR.join(texts[start:])).digest()

    def _stem(self, texts: Sequence[str]) -> bytes:
        last = texts[: -_PIECES - 1 : -1]
        return b"".join([_extended(self._empty, self._scope + text).digest()[:PIECE] for text in last])


def _extended(hashed: hashlib.blake2b, text: str) -> hashlib.blake2b:
    longer = hashed.copy()
    longer.update(text.encode("utf-8", "replace"))
    return longer


def pieces_shared(stem: bytes, mark: bytes) -> int:
    return sum(mark.startswith(stem[:end]) for end in range(PIECE, len(stem) + 1, PIECE))
