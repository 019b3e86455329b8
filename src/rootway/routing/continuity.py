"""Stay or switch: whether what a turn says is enough to take it from the thread's owner."""

import re
from math import sqrt
from typing import Final

from rootway.contracts.evidence import Evidence
from rootway.routing.policy import Policy

_QUESTION: Final = re.compile(r"[^.!?？؟。\n]*[?？؟]")
_OFFER_OF_MORE: Final = re.compile(
    r"\b(?:(?:anything|something|what) (?:else|more|further)|else (?:can|may|i can)|(?:be|that) all"
    r"|(?:further|more|other) (?:help|assist\w*)|(?:help|assist)(?: you)? (?:further|more|today))\b",
    re.IGNORECASE,
)
# No calibration is trusted beyond these.
_LEAST_UNOWNED: Final = 0.01
_GREATEST_ODDS: Final = 10_000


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


def should_switch(lexical: Evidence, semantic: Evidence, rival: str, owner: str, asked: bool, policy: Policy) -> bool:
    """The rival must beat both readings under which the turn stays: it is the owner's, or it has no subject."""
    manner, chance = lexical.note, semantic.strengths[semantic.missions.index(rival)]
    if chance < (policy.shift if manner == "new_topic" else policy.switch_after_question if asked else policy.switch):
        return False
    bars = policy.bars_after_question if asked else policy.bars
    bar: float = getattr(bars, manner, bars.request)
    # The fewer the missions, the likelier it is that a change of subject goes to this one.
    bar *= min(len(semantic.missions) - 1, policy.many_rivals) / policy.many_rivals
    odds = sqrt(_odds(lexical, rival, owner) * _odds(semantic, rival, owner))
    return odds >= bar * (semantic.unowned + _LEAST_UNOWNED)


def _odds(scored: Evidence, rival: str, owner: str) -> float:
    chances = dict(zip(scored.missions, scored.strengths, strict=True))
    return min(chances.get(rival, 0.0) / (chances.get(owner) or 1e-9), _GREATEST_ODDS)
