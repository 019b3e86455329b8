"""Kernel ridge over words, character n-grams, static vectors and sentence vectors."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rootway.contracts.evidence import Evidence

_WORD = re.compile(r"\w+")


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [f"={word}", *(padded[i : i + n] for n in (3, 4, 5) for i in range(len(padded) - n + 1))]


class Classifier:
    def __init__(self, names: Sequence[str], pairs: Sequence[tuple[str, int]], vector: Callable[..., Any], encoded: Any):
        self.names, self.index, self.encoded = list(names), {n: i for i, n in enumerate(names)}, encoded
        self.vector = lru_cache(1 << 14)(vector)
        texts = [_WORD.findall(text.lower()) or ["?"] for text, _ in pairs]
        seen = Counter(g for words in texts for g in {g for w in words for g in _grams(w)})
        self.column = {g: i for i, g in enumerate(seen)}
        self.idf = np.log((1 + len(pairs)) / (1 + np.array(list(seen.values()), np.float32))) + 1
        self.lexical = np.zeros((len(seen), len(pairs)), np.float32)
        for i, words in enumerate(texts):
            columns = [self.column[g] for w in words for g in _grams(w)]
            np.add.at(self.lexical[:, i], columns, self.idf[columns] / np.linalg.norm(self.idf[columns]))
        static = np.array([sum(map(self.vector, words)) for words in texts])
        self.static = static / np.linalg.norm(static, axis=1, keepdims=True)
        labels = np.eye(len(names) + 1)[[i for _, i in pairs]][:, :-1]
        kernel = 0.3 * self.lexical.T @ self.lexical + np.exp(2 * (self.static @ self.static.T - 1))
        self.fast = self._fit(kernel, labels)
        if encoded is not None:
            self.deep = self._fit(kernel + 3 * np.exp(2 * (encoded @ encoded.T - 1)), labels)
        self.row = lru_cache(1 << 12)(self._row)

    def _fit(self, kernel: Any, labels: Any) -> Any:
        return np.linalg.solve(kernel + 0.2 * np.eye(len(kernel)), labels).astype(np.float32)

    def _row(self, word: str) -> Any:
        columns = [self.column[g] for g in _grams(word) if g in self.column]
        weights = self.idf[columns]
        return np.concatenate([[weights @ weights], self.vector(word), weights @ self.lexical[columns]])

    def read(self, text: str) -> "TurnReading":
        focus = text if len(text) < 600 else f"{text[:300]} {text[-300:]}"
        total = np.add.reduce([self.row(w) for w in _WORD.findall(focus.lower()) or ["?"]])
        static = total[1:257] / np.linalg.norm(total[1:257])
        kernel = 0.3 * total[257:] / (total[0] ** 0.5 or 1) + np.exp(2 * (self.static @ static - 1))
        return TurnReading(self, focus, kernel, self._chances(kernel @ self.fast))

    def _chances(self, scores: Any) -> Any:
        odds = np.exp(14 * (scores - (0.17 + 0.8 / (len(scores) + 1))))
        return odds / (1 + odds.sum())

    def refine(self, reading: Any, vector: Any, shortlist: tuple[str, ...]) -> Evidence:
        chances = self._chances((reading.kernel + 3 * np.exp(2 * (self.encoded @ vector - 1))) @ self.deep)
        ranked = sorted(shortlist, key=lambda name: -chances[self.index[name]])
        return Evidence("semantic", tuple(ranked), tuple(float(chances[self.index[n]]) for n in ranked), 1 - float(chances.sum()))


class TurnReading:
    def __init__(self, classifier: Classifier, focus: str, kernel: Any, chances: Any) -> None:
        self.classifier, self.focus, self.kernel, self.chances = classifier, focus, kernel, chances

    def evidence(self, also: tuple[str, ...] = ()) -> Evidence:
        order = (-self.chances).argsort().tolist()
        wanted = {self.classifier.index[name] for name in also}
        top = order[:8] + [i for i in order[8:] if i in wanted]
        names = tuple(self.classifier.names[i] for i in top)
        return Evidence("lexical", names, tuple(self.chances[top].tolist()), 1 - float(self.chances.sum()))

    def chance(self, missions: frozenset[str]) -> float:
        return float(sum(self.chances[self.classifier.index[name]] for name in missions))

    def second_request(self, owner: str) -> str | None:
        return None
