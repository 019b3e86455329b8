"""Mends a slip of the finger, when it is one edit away from a word that the roster uses."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Final

from rootway.routing.classifier.words import WordVectors

_LETTERS: Final = re.compile(r"\b[a-z]{1,20}\b")
_MENDABLE: Final = re.compile(r"\b[a-z]{4,20}\b")


class Speller:
    def __init__(self, texts: Iterable[str], vectors: WordVectors) -> None:
        self._uses = Counter(_LETTERS.findall("\n".join(texts).lower()))
        self._vectors = vectors
        self.word = lru_cache(1 << 13)(self._mend)

    def commonest(self, count: int) -> list[str]:
        return [word for word, _ in self._uses.most_common(count)]

    def knows_any(self, words: Iterable[str]) -> bool:
        """Whether one of them is a real word, once mended."""
        return any(map(self._knows, map(self.word, words)))

    def text(self, text: str) -> str:
        return _MENDABLE.sub(lambda found: self.word(found[0]), text)

    def _knows(self, word: str) -> bool:
        return word in self._uses or not word.isascii() or self._vectors.knows(word)

    def _mend(self, word: str) -> str:
        if self._knows(word) or not _MENDABLE.fullmatch(word):
            return word
        meant = [known for key in _shortened(word) if (known := self._by_shortening.get(key)) and _is_slip(word, known)]
        return max(meant, key=self._uses.__getitem__) if meant else word

    @cached_property
    def _by_shortening(self) -> dict[str, str]:
        words = [word for word in reversed(self.commonest(10_000)) if len(word) > 3]
        return {key: word for word in words for key in _shortened(word)} | {word: word for word in words}


def _shortened(word: str) -> list[str]:
    """The word, and the word less each letter but its first."""
    return [word, *[word[:place] + word[place + 1 :] for place in range(1, len(word))]]


def _is_slip(word: str, known: str) -> bool:
    """A letter added, dropped or moved. A changed letter too often makes another real word, unless the word is long."""
    if len(word) != len(known):
        return word[:-1] != known and known[:-1] != word
    return sorted(word) == sorted(known) or (len(word) > 6 and sum(map(str.__ne__, word, known)) == 1)
