"""Tells, in a request's messages, the turn from the history before it."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from rootway.contracts.chat import Message
from rootway.routing.directives import DirectiveReader
from rootway.server.chat.conversations import Said
from rootway.server.chat.front_ends import is_tool_output, own_words
from rootway.server.errors import ApiError

_ASKS_APPROVAL: Final = re.compile(r"Reply `/approve (\w{6})` or `/deny \1`")
_LONGEST_ANSWER: Final = 200


class Reading(Struct, frozen=True, gc=False):
    text: str
    typed: bool
    continues: bool
    """The last word is not the user's: a tool has answered, or a reply is to go on. The turn stays where it was."""
    said: Sequence[Said]


def read(messages: Sequence[Message], reader: DirectiveReader) -> Reading:
    said: list[Said] = []
    request = previous = None
    continues = False
    for message in messages:
        if message.role == "assistant":
            said.append(as_said(message.text, [call.id for call in message.tool_calls]))
            continues = True
        elif is_tool_output(message, previous):
            continues = True
        elif message.role == "user":
            request, continues = message, False
            said.append(Said(True, own_words(message.text)))
        previous = message
    if request is None:
        raise ApiError(400, "invalid_request", "messages: there is no message of role `user`", param="messages")
    words = next(message.text for message in reversed(said) if message.by_user)
    if continues or not words.strip():
        return Reading(words if words.strip() else request.text, False, continues, said)
    return Reading(_bound(words, said, reader), True, False, said)


def as_said(text: str, call_ids: Sequence[str]) -> Said:
    """Clients rewrite a call's arguments, but keep its id."""
    return Said(False, " ".join((text.strip(), *call_ids)) if call_ids else text)


def _bound(words: str, said: Sequence[Said], reader: DirectiveReader) -> str:
    """A bare yes, no, `/approve` or `/deny` means the request that the user was looking at, however many came since."""
    if len(said) < 2 or said[-2].by_user or len(words) > _LONGEST_ANSWER:
        return words
    # The request being asked about is quoted first, and could hold such a line itself.
    codes = _ASKS_APPROVAL.findall(said[-2].text)
    if not codes:
        return words
    directives, _ = reader.read(words)
    if directives.command in ("approve", "deny") and not (directives.code or directives.has_request):
        return f"/{directives.command} {codes[-1]}"
    if directives.answer:
        return f"/{'approve' if directives.answer == 'yes' else 'deny'} {codes[-1]}"
    return words
