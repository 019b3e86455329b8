"""Keeps an encoder from judging scripts that it cannot read. To such a one, all Chinese is much the same text."""

from collections.abc import Sequence
from typing import Final

from rootway.contracts.reasoning import Encoder, Floats
from rootway.routing.classifier.lexicon import meanings_of
from rootway.routing.classifier.tables import VERSION
from rootway.routing.classifier.words import SpelledVectors, is_latin, words_of

_UNRELATED: Final = (
    ("The cat sleeps on the sofa", "Share prices fell on Monday", "Bake the bread for an hour"),
    ("Кошка спит на диване", "Акции упали в понедельник", "Выпекайте хлеб один час"),
    ("猫在沙发上睡觉", "星期一股价下跌了", "把面包烤一个小时"),
)
_TOLD_APART: Final = 0.75


def for_any_script(encoder: Encoder) -> Encoder:
    """The encoder itself, if it tells sentences apart in other scripts about as well as in English."""
    english, *others = (float(encoder.encode(sentences).var(0).sum()) for sentences in _UNRELATED)
    return encoder if max(others) > _TOLD_APART * english else _LatinEncoder(encoder)


class _LatinEncoder:
    """Gives a text that is mostly in another script a vector from its spelling."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.id = f"{encoder.id} latin {VERSION}"

    def encode(self, texts: Sequence[str]) -> Floats:
        vectors = self._encoder.encode(texts)
        for vector, text in zip(vectors, texts, strict=True):
            if not text.isascii() and 2 * sum(map(is_latin, words := words_of(text))) < len(words):
                vector[:] = meanings_of([words], SpelledVectors(len(vector)))[0]
        return vectors
