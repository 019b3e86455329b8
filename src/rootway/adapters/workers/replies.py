"""Reads what a worker sent back, whole or in pieces."""

from collections.abc import Callable
from typing import Any

import msgspec

from rootway.adapters.failures import FailedError, too_large
from rootway.contracts.work import MAX_REPLY_BYTES, Answer, Handoff, Rejection

OnText = Callable[[str], None]


class _Reply(msgspec.Struct):
    text: str | None = None
    markers: Any = None
    handoff: Handoff | None = None
    rejected: str | bool | None = None


def read_reply(given: object) -> Answer | Rejection:
    try:
        reply = msgspec.convert(given, _Reply, from_attributes=True)
    except msgspec.ValidationError as error:
        raise malformed(str(error)) from None  # It names types and our own fields, never a value.
    handoff = reply.handoff
    if handoff and not (isinstance(handoff.mission, str) and isinstance(handoff.text, str)):
        raise malformed("a handoff is a mission's name and a text")
    for text in (reply.text, reply.rejected, handoff and handoff.mission + handoff.text):
        if isinstance(text, str):
            measured(text)
    if reply.rejected or (reply.rejected == "" and reply.text is None):
        return Rejection(reply.rejected if isinstance(reply.rejected, str) else "")
    if reply.text is None:
        raise malformed("it has no `text`")
    markers = reply.markers or ()
    return Answer(reply.text, tuple(markers) if isinstance(markers, list | tuple) else (markers,), handoff)


def malformed(why: str) -> FailedError:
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
