"""What chat front ends add to a conversation by themselves: background requests, and context around a message."""

import re
from collections.abc import Sequence
from typing import Final

from rootway.contracts.chat import Message

TASK_HEADER: Final = b"x-rootway-task"

_TASK: Final = "### Task:"
_CHORES: Final = (
    # Open WebUI: the reaction emoji, and the merging of several replies.
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
    # LibreChat: titles.
    "Provide a concise, 5-word-or-less title for the conversation",
    "Analyze this conversation and provide:\n1. The detected language",
)
_ASKS_FOR_TITLE: Final = re.compile(r"\b(?:title|tags)\b[^\n]{0,80}\b(?:conversation|chat)\b", re.IGNORECASE)
_SPEAKERS: Final = (re.compile(r"(?im)^(?:user|human):"), re.compile(r"(?im)^(?:assistant|ai):"))
_TOOL_PICKING: Final = "Available Tools: "
_TOOL_IMAGES: Final = "Here are the images from the tool results above."
_SOURCE: Final = "<source id="
_SOURCE_TAG: Final = re.compile(r"</?source\b[^<>]{0,1000}>")
_WRAPPERS: Final = ("context", "attached_files")


def is_background(messages: Sequence[Message]) -> bool:
    """Whether these are a front end's default prompt for a title, tags, follow-ups or the like."""
    *before, last = messages
    if last.role != "user" or any(message.role != "system" for message in before):
        return False
    text = last.text
    if text.startswith(_TASK):
        # Retrieval's template opens the same way. Either may quote the other, so the one that comes first decides.
        history, context = text.find("<chat_history>"), text.find("<context>")
        return history >= 0 and not 0 <= context < history
    if text.startswith(("History:\n", "Query: ")):
        return any(_TOOL_PICKING in message.text for message in before)
    return text.startswith(_CHORES) or bool(
        _ASKS_FOR_TITLE.search(text, 0, 300) and all(s.search(text) for s in _SPEAKERS)
    )


def shows_tool_images(text: str) -> bool:
    """Images from a tool come back in a user's message, because a tool's cannot hold any."""
    return _TOOL_IMAGES in text


def own_words(text: str) -> str:
    """What the user typed. It follows what was retrieved for it, which can quote the closing tag: take the last."""
    if "</" in text:
        for tag in _WRAPPERS:
            wrapper, closing, rest = text.rpartition(f"</{tag}>")
            if closing and (wrapper.startswith((_TASK, f"<{tag}>")) or cites_sources(wrapper)):
                text = rest.lstrip("\n")
    return text


def cites_sources(text: str) -> bool:
    return _SOURCE in text


def retrieved_in(wrapping: str) -> str:
    """The documents' own text, without the template around it or the tags that name them."""
    # The default template speaks of sources outside its context, and one of the user's own may have no context.
    documents = wrapping.partition("<context>")[2].rpartition("</context>")[0]
    if not documents and cites_sources(wrapping):
        documents = wrapping[wrapping.index(_SOURCE) :].rpartition("</source>")[0]
    return _SOURCE_TAG.sub("\n", documents).strip()
