"""Stay or switch: whether what a turn says is enough to take it from the thread's owner."""

import re
from typing import Final

from rootway.contracts.evidence import Evidence
from rootway.routing.policy import Policy

_QUESTION: Final = re.compile(r"[^.!?？؟。\n]*[?？؟]")
_OFFER_OF_MORE: Final = re.compile(
    r"\b(?:(?:anything|something|what) (?:else|more|further)|else (?:can|may|i can)|(?:be|that) all"
    r"|(?:further|more|other) (?:help|assist\w*)|(?:help|assist)(?: you)? (?:further|more|today))\b",
    re.IGNORECASE,
)
_LEAST_CHANCE: Final = 0.01
"""No calibration is trusted below this."""


def asks_something(reply: str) -> bool:
    """Whether a reply ends on an open question. "Anything else?" is none: it invites a new subject."""
    ending = reply[-200:]
    end = max(map(ending.rfind, "?？؟")) + 1
    return any(not _OFFER_OF_MORE.search(question) for question in _QUESTION.findall(ending, 0, end))


def may_be_shift(lexical: Evidence, owner: str, policy: Policy) -> bool:
    """Whether words too weak to move the thread are still worth a look by the encoder."""
    if lexical.note == "new_topic":
        return True
    if lexical.note == "standalone" and 2 * lexical.unowned > policy.leave:
        return True
    floor = policy.shift if lexical.note == "remark" else policy.shift_in_request
    return lexical.missions[0] != owner and lexical.strengths[0] >= floor


def should_switch(semantic: Evidence, rival: str, owner: str, manner: str, asked: bool, policy: Policy) -> bool:
    """The rival must beat both readings under which the turn stays: it is the owner's, or it has no subject."""
    chances = dict(zip(semantic.missions, semantic.strengths, strict=True))
    least = policy.shift if manner == "new_topic" else policy.switch_after_question if asked else policy.switch
    if chances[rival] < least:
        return False
    bars = policy.bars_after_question if asked else policy.bars
    bar = bars.remark if manner == "remark" else bars.new_topic if manner == "new_topic" else bars.request
    if not (asked and manner == "remark"):
        # The fewer the missions, the likelier it is that a change of subject goes to this one.
        bar *= min(len(chances) - 1, policy.many_rivals) / policy.many_rivals
    return chances[rival] >= bar * (chances.get(owner, 0.0) + _LEAST_CHANCE) * (semantic.unowned + _LEAST_CHANCE)
