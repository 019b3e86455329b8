"""Tells, in a request's messages, the turn from the history before it."""

import re
from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Message, ToolCall
from rootway.routing.directives import DirectiveReader
from rootway.server.chat.front_ends import cites_sources, own_words, retrieved_in, shows_tool_images
from rootway.server.chat.marks import Said
from rootway.server.errors import ApiError

_APPROVE: Final = "Reply `/approve "
_ASKS_APPROVAL: Final = re.compile(_APPROVE + r"(\w{6})` or `/deny \1`")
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
    at, whole, words, reply, continues = None, "", "", "", False
    for index, message in enumerate(chat.messages):
        role, text = message.role, message.content if isinstance(message.content, str) else message.text
        if role == "assistant":
            said.append(as_said(text, message.tool_calls) if message.tool_calls else Said(False, text))
            reply, continues = text, True
        elif role == "system":
            prompts += [text] if cites_sources(text) else []
        elif role == "tool" or (index and messages[index - 1].role == "tool" and shows_tool_images(text)):
            continues = True
        else:
            # History is matched with the record by its words, so an earlier turn goes on without its wrapping.
            if at is not None and words is not whole and words.strip():
                messages[at] = messages[at].reworded(words)
            at, whole, words, continues = index, text, own_words(text), False
            if _APPROVE in reply and (command := _answer_to(reply, words, reader)):
                whole, words, messages[index] = command, command, Message("user", command)
            said.append(Said(True, words))
            reply = ""
    if at is None:
        raise ApiError(400, "invalid_request", "messages: there is no message of role `user`", param="messages")
    spoke = bool(words.strip())
    chat = replace(chat, messages=tuple(messages))
    wrappings = (whole.removesuffix(words), *prompts)
    retrieved = "\n".join(filter(None, map(retrieved_in, wrappings)))
    return Reading(chat, said, words if spoke else whole, spoke and not continues, continues, retrieved)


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
