"""Cuts text into words, and words into the fragments that survive a slip of the finger."""

import re
import unicodedata
import zlib
from typing import Final, Protocol

import numpy as np

from rootway.contracts.reasoning import Floats

_UNSPACED: Final = "\u3040-\u30ff\u3400-\u9fff"  # Kana and Chinese characters.
_MARKS: Final = (
    "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0eff\u1000-\u109f"  # `\w` omits vowel signs.
)
_ASCII_WORD: Final = re.compile(r"[a-z0-9]{1,24}(?:\+\+|#(?![a-z0-9]))?")
_ANY_WORD: Final = re.compile(rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}]){{1,24}}(?:\+\+|#(?!\w))?|[\U0001f300-\U0001faff]")
_UNSPACED_RUN: Final = re.compile(f"[{_UNSPACED}]+")
_RUN: Final = re.compile("(?=(....))")
_ACCENT: Final = re.compile("[\u0300-\u036f]")
_DIGITS_AS_ZERO: Final = str.maketrans("123456789", "0" * 9)
_LAST_LATIN: Final = "\u024f"


class WordVectors(Protocol):
    """Static vectors, in which a word's length says how much it matters."""

    @property
    def id(self) -> str: ...

    @property
    def width(self) -> int: ...

    def vector(self, word: str) -> Floats: ...

    def knows(self, word: str) -> bool:
        """Whether it is a common word, and so no misspelling of another."""


def words_of(text: str) -> dict[str, None]:
    """Each word once, in order. Where a script has no spaces, every character and pair of characters is a word."""
    if text.isascii():
        return dict.fromkeys(_ASCII_WORD.findall(text.lower()))
    text = unicodedata.normalize("NFKC", text).casefold()
    words: list[str] = _ANY_WORD.findall(text)
    for run in _UNSPACED_RUN.findall(text):
        words += [run[start : start + size] for size in (1, 2) for start in range(len(run) - size + 1)]
    return dict.fromkeys(words)


def grams_of(word: str) -> list[str]:
    """The exact word, then its runs of four characters with accents and the values of digits set aside."""
    plain = (
        word if word.isascii() else unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    )
    padded = f" {plain if plain.isalpha() else plain.translate(_DIGITS_AS_ZERO)} "
    return [f"={word}", *dict.fromkeys(_RUN.findall(padded))]


def is_latin(word: str) -> bool:
    return word[0] <= _LAST_LATIN


class SpelledVectors:
    """Vectors from spelling alone, for words whose meaning no table knows."""

    id = "spelled"

    def __init__(self, width: int = 256) -> None:
        self.width = width

    def knows(self, word: str) -> bool:
        return False

    def vector(self, word: str) -> Floats:
        vector = np.zeros(self.width, np.float32)
        for gram in grams_of(word):
            code = zlib.crc32(gram.encode())
            vector[code % self.width] += 2 if code >> 31 else -2
        return vector
