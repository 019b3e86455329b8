"""Text as the words that the grammar reads."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rootway.routing.directives.names import name_key
from rootway.routing.directives.notation import END
from rootway.routing.directives.vocabulary import SPELLINGS

ASIDE = "\0"
"""Stands in for every character that is not the operator's own."""

# Scripts written without spaces go a character at a time, so that a name can end anywhere.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
# Paths, addresses and identifiers are single words, so a name inside one is never seen.
_TOKEN = re.compile(
    rf"""(?P<word>(?:[~.]{{0,2}}/)?{_LETTER}++(?:(?:[-./\\@&=+]|:/*(?=[\d/])|://){_LETTER}++)*+(?:\+\+|\#|/(?!\S))?)
         (?P<clitic>['’](?:[stdm]|re|ve|ll)\b)?
       | \0[\0\s]* | \.{{2,}} | [-=]+>|>>|-+ | [!?]+ | \n\s*\n | [^\s] | \n""",
    re.VERBOSE | re.IGNORECASE,
)
_CLITICS = {"s": "is", "d": "would", "m": "am", "re": "are", "ve": "have", "ll": "will"}
_PUNCTUATION = {
    **dict.fromkeys(".!?。", "."),
    **dict.fromkeys(",;、،…\n", ","),
    **dict.fromkeys("-–—|", "-"),
    **dict.fromkeys("([【", "<"),
    **dict.fromkeys(")]】", ">"),
    **dict.fromkeys("→➡⇒", "→"),
    **{mark: mark for mark in ":@#\0"},
}


class Token(NamedTuple):
    word: str
    """Lower case and spelt out. Punctuation is one of `. , - : < > → @ #`, and a pictogram is `~`."""
    key: str
    """What the token adds to a name's key."""
    start: int
    end: int
    initials: bool = False
    """Written like the IT of "send it to IT"."""


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    shouted = text.isupper()
    for found in _TOKEN.finditer(text):
        start, end = found.span()
        word, clitic = found.groups()
        if word is None:
            tokens.append(Token(_symbol(found[0]), name_key(found[0]) or found[0], start, end))
            continue
        word = word.lower()
        key = word if word.isascii() and word.isalnum() else name_key(word)
        ending = clitic[1:].lower() if clitic else ""
        if ending == "t" or (ending and word == "let"):
            word, key, ending = word + ending, f"{key}'{ending}", ""
        spelt = SPELLINGS.get(word)
        if spelt is None:
            tokens.append(Token(word, key, start, end, found[0].isupper() and not shouted))
        else:
            first, *rest = spelt.split()
            tokens.append(Token(first, key, start, end))
            tokens.extend(Token(part, "", start, end) for part in rest)
        if ending:
            tokens.append(Token(_CLITICS.get(ending, ending), f"'{ending}", start, end))
    return tokens


def words_of(tokens: Iterable[Token]) -> list[str]:
    """What the grammar's patterns are matched against."""
    return [*(token.word for token in tokens), *END]


def _symbol(symbol: str) -> str:
    if symbol.startswith(".."):
        return ","
    if symbol[0] == "\n" and len(symbol) > 1:
        return "."
    if len(symbol) > 1 and symbol[-1] == ">":
        return "→"
    first = symbol[0] if symbol[0] in _PUNCTUATION else unicodedata.normalize("NFKC", symbol[0])
    if first in _PUNCTUATION:
        return _PUNCTUATION[first]
    if first == "&":
        return "and"
    if first.isalnum():
        return symbol
    return "~" if unicodedata.category(symbol[0]) in ("So", "Sk", "Mn", "Cf") and not symbol.isascii() else "%"
