"""Reads what a worker sent back, whole or in pieces."""

import logging
from collections.abc import Callable
from typing import Any

import msgspec

from rootway.adapters.workers.failures import FailedError, too_large
from rootway.contracts.work import MAX_REPLY_BYTES, Answer, Handoff, MarkerNote, Rejection

OnText = Callable[[str], None]

_log = logging.getLogger(__name__)


class _Reply(msgspec.Struct):
    text: str | None = None
    markers: Any = None
    handoff: Handoff | None = None
    rejected: str | bool | None = None


_decoder = msgspec.json.Decoder(_Reply)


def read_reply(body: bytes | bytearray) -> Answer | Rejection:
    try:
        reply = _decoder.decode(body)
    except msgspec.ValidationError as error:
        raise _malformed(str(error)) from None  # It names types and our own fields, never a value.
    except (ValueError, RecursionError):
        raise _malformed("it is not JSON") from None
    if reply.rejected not in (None, False):
        return Rejection(reply.rejected if isinstance(reply.rejected, str) else "")
    if reply.text is None:
        raise _malformed("it has no `text`")
    return Answer(reply.text, _markers(reply.markers) if reply.markers else (), reply.handoff)


def _markers(given: object) -> tuple[MarkerNote, ...]:
    try:
        return msgspec.convert(given, tuple[MarkerNote, ...])
    except msgspec.ValidationError as error:
        # The work is done, so a bad marker must not cost the user the answer.
        _log.warning("An agent's markers were refused: %s", error)
        return ()


def _malformed(why: str) -> FailedError:
    return FailedError("bad_reply", "unknown", f'the reply must be like {{"text": "…"}}: {why}')


class Pieces:
    """A reply's text so far, passed on as it comes."""

    def __init__(self, on_text: OnText | None) -> None:
        self._on_text = on_text
        self._pieces: list[str] = []
        self._size = 0

    def add(self, piece: str) -> None:
        if not piece:
            return
        self._size += measured(piece)
        if self._size > MAX_REPLY_BYTES:
            raise too_large()
        self._pieces.append(piece)
        if self._on_text:
            self._on_text(piece)

    def text(self) -> str:
        return "".join(self._pieces)


def measured(text: str) -> int:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise FailedError("bad_reply", "unknown", "the reply is not valid Unicode") from None
    if size > MAX_REPLY_BYTES:
        raise too_large()
    return size
