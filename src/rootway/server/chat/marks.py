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


class Marker:
    def __init__(self, key: bytes) -> None:
        self._hash = hashlib.blake2b(key=key, digest_size=WHOLE, person=b"place")

    def mark(self, scope: str, said: Sequence[Said]) -> bytes:
        texts = [message.text.strip() for message in said]
        return self._stem(scope, texts) + self._digest(SEPARATOR.join(texts))

    def awaited(self, scope: str, said: Sequence[Said]) -> bytes:
        """Begins the provisional mark of a conversation that waits for its reply."""
        return self._stem(scope, [*(message.text.strip() for message in said[-_PIECES:]), _AWAITED])

    def _stem(self, scope: str, texts: Sequence[str]) -> bytes:
        return b"".join([self._digest(f"{scope}{SEPARATOR}{text}")[:PIECE] for text in texts[: -_PIECES - 1 : -1]])

    def _digest(self, text: str) -> bytes:
        digest = self._hash.copy()
        digest.update(text.encode("utf-8", "replace"))
        return digest.digest()


def pieces_shared(stem: bytes, mark: bytes) -> int:
    return sum(mark.startswith(stem[:end]) for end in range(PIECE, len(stem) + 1, PIECE))
