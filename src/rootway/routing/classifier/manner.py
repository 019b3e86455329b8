"""Tells from its wording whether a turn opens something new or leans on what came before. It knows English only."""

import re
from typing import Final

from rootway.contracts.reasoning import Manner
from rootway.routing.classifier.background import OTHER_LANGUAGES, OTHER_SUBJECTS, SMALL_TALK
from rootway.routing.classifier.words import words_of

_NEW_TOPIC: Final = re.compile(
    r"\b(?:unrelated|separately|meanwhile|by the way|btw|oh,? and|while (?:that|you're at|i have you)"
    r"|(?:different|another|other|new|separate|next|one more|last) (?:thing|topic|subject|question|note|matter)"
    r"|something else entirely|(?:chang\w+|switch\w*) (?:of |the )?(?:subject|topics?|gears)|back to|moving on)\b"
)
_START: Final = (
    r"(?:^|[.,;:!?\n]) {0,2}"
    r"(?:(?:ok|okay|yes|no|so|and|but|also|now|then|next|actually|just|please|pls|hey|thanks|quickly|let'?s|for now) )*"
)
_VERBS: Final = """
accept add analy[sz]e answer apologi[sz]e approve archive ask assign block book bring build buy calculate call cancel
change charge check clean clear close compare convert copy create cut debug delete deploy dig disable download draft
edit email enable explain export fetch figure file find fix follow forward generate get give help implement install
investigate invite invoice issue list locate lock log look make mark merge migrate move open order outline pay plan
play polish post prepare print proofread publish pull purchase push put read reboot reconcile record refactor refund
remind remove rename renew rent reply report reschedule research reserve reset restart restore return review rewrite
roll run save scan schedule search sell send set share ship show sort spin start stop suggest summari[sz]e switch take
tell test text track transfer translate turn update upgrade upload work write
"""
_COMMAND: Final = rf"(?:{'|'.join(_VERBS.split())})\b(?! (?:it|that|them|those|the (?:first|second|last|other))\b)"
_QUESTION: Final = (
    r"(?:what'?s?|which|who|why|when|where|how|any(?=[^.]*\?)|is|are|was|were|has|have|do|does|did|[cw]ould|can)\b"
)
_SUBJECT: Final = r"(?:(?:my|our|the) (?!i )(?:[\w'-]+ ){1,3}|(?!it |that |they |i )[\w'-]+ )"
_TROUBLE: Final = r"(?:is|are|was|has|have|keeps?|(?:wo|is|are|has|does|did|ca)n'?t|failed|stopped|crashe[sd]|broke)\b"
_MY_STATE: Final = r"i(?:'m| am|'ve| have| was| got| can'?t| cannot| lost| forgot)\b"
_WISH: Final = (
    r"\b(?:(?:i|we)(?: \w+)?(?:(?:'d| would)(?: also)? like|(?:'ll)? need| want)|(?:can|[cw]ould) you|may i)\b"
)
_REQUEST: Final = re.compile(rf"{_START}(?:{_COMMAND}|{_QUESTION}|{_SUBJECT}{_TROUBLE}|{_MY_STATE})|{_WISH}")
_OPEN_QUESTION: Final = re.compile(
    r"(?:who|what'?s?|when|where|why|which|how|tell me|explain|write|translate)(?: \S+){3}"
)
_LEANS_BACK: Final = re.compile(
    r"\b(?:it|its|that|they|them|their|there|this|these|those|ones?|else|others?|another|more|again|too|instead|same"
    r"|then|he|she|him|her|his|you|your|we|am i|about|the(?! (?:\w+ ){1,3}(?:of|in) (?!the )))\b"
)
_ADDS: Final = re.compile(r"\b(?:also|as well|too[.!?]*$|(?<!right )(?<!for )(?<!not )now\b(?![.!?]))")
_ENGLISH: Final = words_of(" ".join(SMALL_TALK + OTHER_SUBJECTS)).keys() - words_of(" ".join(OTHER_LANGUAGES)).keys()
_BRIEF: Final = 3


def manner_of(text: str) -> Manner:
    lowered = text.lower().replace("’", "'")
    if _NEW_TOPIC.search(lowered):
        return "new_topic"
    if _OPEN_QUESTION.match(lowered) and not _LEANS_BACK.search(lowered):
        return "standalone"
    if _REQUEST.search(lowered):
        return "addition" if _ADDS.search(lowered) else "request"
    words = words_of(text)
    # In another language no pattern above can match, so only a brief turn is taken for a remark.
    return "remark" if len(words) <= _BRIEF or 4 * len(_ENGLISH.intersection(words)) >= len(words) else "request"
