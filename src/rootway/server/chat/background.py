"""A front end's request for a title or the like. It quotes a conversation, and is as private as that."""

import re
from typing import Final

from rootway.contracts.chat import ChatRequest
from rootway.contracts.terms import DataClass
from rootway.memory.thread import thread_key
from rootway.server.call import Call
from rootway.server.chat.marks import Said
from rootway.server.chat.privacy import were_private
from rootway.shaping.context import as_protected_now
from rootway.store import ledger

_SPEAKER: Final = re.compile(r"^(USER|User|ASSISTANT|AI): ", re.MULTILINE)
_TURNS_SEARCHED: Final = 200


def data_class(call: Call, chat: ChatRequest) -> DataClass:
    """`any` only if every quoted turn is on record in a thread that has had no private one. Waits for the store."""
    runtime, live, asker = call.runtime, call.runtime.live, call.principal
    if not live.governor.local_only:
        return "any"
    quoted = _quoted(chat)
    thread = quoted and (call.thread or call.server.conversations.thread_of(asker, quoted))
    if not thread or not runtime.recorder.flush():
        return "local_only"
    is_private = runtime.open_thread(thread_key(asker, thread)).head.private
    exchanges = [
        as_protected_now(exchange, runtime.notices.corrected_to, live.governor.local_only)
        for exchange in ledger.exchanges(runtime.store.facts, asker, thread, _TURNS_SEARCHED)
    ]
    turns = {runtime.fingerprint(said.text): said.text for said in quoted if said.by_user}
    if is_private or any(e.private for e in exchanges) or turns.keys() - {e.fingerprint for e in exchanges}:
        return "local_only"
    # The words of a command, or of a turn that got a question, may never have been judged.
    unjudged = turns.keys() - {e.fingerprint for e in exchanges if e.disposition in ("routed", "no_match")}
    return "local_only" if were_private(live, [turns[key] for key in unjudged]) else "any"


def _quoted(chat: ChatRequest) -> list[Said]:
    """Empty unless the request is one prompt that ends in a transcript, which begins with the user."""
    if len(chat.messages) != 1 or not isinstance(prompt := chat.messages[0].content, str):
        return []
    transcript, _, rest = prompt.partition("</chat_history>")
    _, *parts = _SPEAKER.split(transcript)
    quoted = [Said(who.lower() == "user", text) for who, text in zip(parts[::2], parts[1::2], strict=True)]
    return quoted if quoted and quoted[0].by_user and not rest.strip() else []
