"""A front end's request for a title or the like. It quotes a conversation, and is as private as that."""

import re
from typing import Final

from rootway.contracts.chat import ChatRequest
from rootway.contracts.terms import DataClass
from rootway.server.call import Call
from rootway.server.chat.marks import Said
from rootway.store.ledger import Query

_SPEAKER: Final = re.compile(r"^(USER|User|ASSISTANT|AI): ", re.MULTILINE)
_TURNS_SEARCHED: Final = 200


def data_class(call: Call, chat: ChatRequest) -> DataClass:
    """`any` only if every quoted turn is on record in a thread that has had no private one. Waits for the store."""
    live, asker = call.runtime.live, call.principal
    if not (live.effective.eligibility.private or (live.config.general and live.config.general.data == "local_only")):
        return "any"
    quoted = _quoted(chat)
    thread = quoted and (call.thread or call.server.conversations.thread_of(asker, quoted))
    if not thread:
        return "local_only"
    query = Query(thread=thread, principal=asker.id, user=asker.user or "")
    records = call.runtime.records.newest(query, asker, _TURNS_SEARCHED)
    known = {record.fingerprint for record in records}
    recognised = all(call.runtime.fingerprint(said.text) in known for said in quoted if said.by_user)
    return "any" if recognised and all(record.decision.data == "any" for record in records) else "local_only"


def _quoted(chat: ChatRequest) -> list[Said]:
    """Empty unless the request is one prompt that ends in a transcript, which begins with the user."""
    if len(chat.messages) != 1 or not isinstance(prompt := chat.messages[0].content, str):
        return []
    transcript, _, rest = prompt.partition("</chat_history>")
    _, *parts = _SPEAKER.split(transcript)
    quoted = [Said(who.lower() == "user", text) for who, text in zip(parts[::2], parts[1::2], strict=True)]
    return quoted if quoted and quoted[0].by_user and not rest.strip() else []
