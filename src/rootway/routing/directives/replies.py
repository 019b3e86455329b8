"""Whole turns that ask for nothing: a yes, a no, the pick of an option, or a pleasantry."""

import re
from collections.abc import Sequence
from typing import Literal

from rootway.routing.directives.phrases import NOTATION

LONGEST_REPLY = 12
"""In words."""

_YES_WORDS = """yes | yeah | yea | yep | yup | y | ye | yess | aye | sure [thing] | ok | affirmative | absolutely
    | definitely | certainly | of course | [i] (approve | confirm | agree) [it | that] | approved | confirmed | agreed
    | go ahead [with (it | that)] | go for it | go on | proceed | do (it | that | so) | please do | [that] sounds good
    | [that is] (fine | correct) | that is right | all right | let us do (it | that) | and do it"""
_NO_WORDS = """no | nope | nah | naw | n | negative | no way | [i] (deny | decline | reject) [it | that] | denied
    | rejected
    | do not [do (it | that) | proceed | go ahead] | (cancel | stop | abort) [it | that] | never mind | forget it
    | (absolutely | definitely | certainly | better) not | not (now | approved)"""
_COURTESY = "(please | thanks | thank you | , | . | -){0,4}"
_YES = NOTATION.compile(f"[please] (({_YES_WORDS}) {_COURTESY}){{1,4}} $")
_NO = NOTATION.compile(f"[please | (ok | oh | actually) [,]] (({_NO_WORDS}) {_COURTESY}){{1,4}} $")
_PLEASANT_WORDS = """(many | ok [, | .]) (thanks | thank you) | (thanks | thank you) [a lot | again | (so | very) much]
    | great | cool | perfect | nice [one] | lovely | excellent | awesome | brilliant | got it | noted
    | [much] appreciated | that is all | hi | hello | hey | bye | goodbye"""
_PLEASANT = NOTATION.compile(f"(({_PLEASANT_WORDS} | ~) (, | . | -){{0,2}}){{1,4}} $")

_ORDINALS = ("first 1st former", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th")
_NUMBERS = ("one", "two", "three", "four", "five")
_POSITIONS = {
    **{word: place for place, row in enumerate(_ORDINALS, 1) for word in row.split()},
    **{word: place for place, word in enumerate(_NUMBERS, 1)},
    **{str(place): place for place in range(1, 10)},
    "last": -1,
    "latter": -1,
}
_PICKING = """
    [(ok | oh | um | uh | hmm | yes | yeah | please | definitely | probably | just) [,]]
    [(i | let us) [will | would] (go with | take | pick | choose | want | like | mean | meant | say | do | use)
        | go with | pick | choose | use | it is [for | about] | that is | for | make it]
    [the] [option | number | choice] [# | @ | <]
"""
_PICK_ENDING = "[one | option | choice | >] [,] [i (think | guess)]"
_PICK = NOTATION.compile(_PICKING)
_PICKED = NOTATION.compile(f"{_PICK_ENDING} {_COURTESY} $")
_ALL_WORDS = f"{_YES_WORDS} {_NO_WORDS} {_PLEASANT_WORDS} {_COURTESY} {_PICKING} {_PICK_ENDING}"
VOCABULARY = frozenset(re.findall(r"[a-z]+", _ALL_WORDS)).union(_POSITIONS)


def is_pleasantry(words: Sequence[str]) -> bool:
    return bool(_PLEASANT.ends(words, 0))


def answer(words: Sequence[str], text: str) -> Literal["yes", "no"] | None:
    if "?" in text or "？" in text or "..." in text or "…" in text:
        return None
    return "yes" if _YES.ends(words, 0) else "no" if _NO.ends(words, 0) else None


def position(words: Sequence[str]) -> int | None:
    picks = (
        _POSITIONS.get(words[at]) for at in _PICK.ends(words, 0) if words[at] != "$" and _PICKED.ends(words, at + 1)
    )
    return next(filter(None, picks), None)


def picks(words: Sequence[str], start: int, end: int) -> bool:
    """Whether the turn does nothing but pick what stands between two places."""
    return start in _PICK.ends(words, 0) and bool(_PICKED.ends(words, end))
