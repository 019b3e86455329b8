"""Tells, in a request's messages, the turn from the history before it."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Image, Message, ToolCall
from rootway.routing.directives import DirectiveReader
from rootway.server.chat.front_ends import cites_sources, is_tool_output, own_words, retrieved_in
from rootway.server.chat.marks import Said
from rootway.server.errors import ApiError

_ASKS_APPROVAL: Final = re.compile(r"Reply `/approve (\w{6})` or `/deny \1`")
_LONGEST_ANSWER: Final = 200


class Reading(Struct, frozen=True, gc=False):
    chat: ChatRequest
    said: Sequence[Said]
    text: str
    typed: bool
    continues: bool
    """The last word is not the user's: a tool has answered, or a reply is to go on. The turn stays where it was."""
    retrieved: str


def read(chat: ChatRequest, reader: DirectiveReader) -> Reading:
    messages, said, prompts = list(chat.messages), list[Said](), list[str]()
    at, words, continues, previous = None, "", False, None
    for index, message in enumerate(messages):
        if message.role == "assistant":
            said.append(as_said(message.text, message.tool_calls))
            continues = True
        elif is_tool_output(message, previous):
            continues = True
        elif message.role == "user":
            if at is not None:
                messages[at] = _as_recorded(messages[at], words)
            at, words, continues = index, own_words(message.text), False
            if said and not said[-1].by_user and (command := _answer_to(said[-1].text, words, reader)):
                words, messages[index] = command, Message("user", command)
            said.append(Said(True, words))
        elif cites_sources(message.text):
            prompts.append(message.text)
        previous = message
    if at is None:
        raise ApiError(400, "invalid_request", "messages: there is no message of role `user`", param="messages")
    spoke = bool(words.strip())
    whole, chat = messages[at].text, replace(chat, messages=tuple(messages))
    wrappings = (whole.removesuffix(words), *prompts)
    retrieved = "\n".join(filter(None, map(retrieved_in, wrappings)))
    return Reading(chat, said, words if spoke else whole, spoke and not continues, continues, retrieved)


def _as_recorded(message: Message, words: str) -> Message:
    """History is matched with the record by its words, so an earlier turn goes on without its wrapping."""
    if words == message.text or not words.strip():
        return message
    images = () if isinstance(message.content, str) else [part for part in message.content if isinstance(part, Image)]
    return Message("user", (words, *images) if images else words)


def as_said(text: str, calls: Sequence[ToolCall]) -> Said:
    """Clients rewrite a call's arguments, but keep its id."""
    return Said(False, " ".join((text.strip(), *(call.id for call in calls))) if calls else text)


def _answer_to(reply: str, words: str, reader: DirectiveReader) -> str | None:
    """A bare yes, no, `/approve` or `/deny` means the request that the user was looking at, however many came since."""
    if len(words) > _LONGEST_ANSWER or not (codes := _ASKS_APPROVAL.findall(reply)):
        return None
    said, _ = reader.read(words)
    # The request being asked about is quoted first, and could hold such a line itself.
    if said.command in ("approve", "deny") and not (said.code or said.has_request):
        return f"/{said.command} {codes[-1]}"
    return said.answer and f"/{'approve' if said.answer == 'yes' else 'deny'} {codes[-1]}"
