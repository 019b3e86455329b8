"""Durable rules: a phrase that corrections keep sending to one mission. They are proposed here, and never promoted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from rootway.contracts.evidence import Evidence
from rootway.contracts.terms import GENERAL
from rootway.learning.artifacts import Lesson, Rule
from rootway.learning.controller import address_of

Phrase = tuple[str, ...]

SUPPORT_NEEDED: Final = 3
_LONGEST: Final = 3
_SHORTEST_CHARACTERS: Final = 4
_PROPOSED: Final = 10
_READ: Final = 400
"""A longer turn is mostly pasted text, in which a phrase says little, so no rule applies to it."""
_WORD: Final = re.compile(r"\w+")


class RuleBook:
    def __init__(self, phrases: Mapping[Phrase, Rule]) -> None:
        self._rules = {f" {' '.join(phrase)} ": rule for phrase, rule in phrases.items()}

    def __call__(self, request: str) -> Evidence | None:
        """Rules that disagree about a turn say nothing of it."""
        if len(request) > _READ:
            return None
        spaced = f" {' '.join(_words(request))} "
        matched = [rule for phrase, rule in self._rules.items() if phrase in spaced]
        if len({rule.mission for rule in matched}) != 1:
            return None
        return Evidence("rule", (matched[0].mission,), note=matched[0].id)


def phrase_of(rule: Rule, requests: Mapping[str, str]) -> Phrase | None:
    """None once too few of the turns that gave the rule are kept to agree on it."""
    said = [
        _words(requests[lesson.decision])[start : start + rule.words]
        for lesson, start in rule.sources
        if lesson.decision in requests
    ]
    return said[0] if len(said) >= SUPPORT_NEEDED and len(set(said)) == 1 else None


def is_contradicted(rule: Rule, requests: Mapping[str, str], labelled: Iterable[tuple[str, str]]) -> bool:
    """Whether its phrase is gone, or stands in a text that is labelled with another mission."""
    phrase = phrase_of(rule, requests)
    if phrase is None:
        return True
    book = RuleBook({phrase: rule})
    return any(mission != rule.mission and book(text) for text, mission in labelled)


def propose_rules(
    corrected: Sequence[Lesson], requests: Mapping[str, str], known: Iterable[tuple[str, str]], common: Iterable[str]
) -> list[Rule]:
    """`known` pairs texts with their missions. A phrase of another mission's text, or of a `common` one, is no rule."""
    sources: defaultdict[tuple[Phrase, str], dict[Lesson, int]] = defaultdict(dict)
    for lesson in corrected:
        for start, phrase in _phrases(requests[lesson.decision]):
            sources[phrase, lesson.mission].setdefault(lesson, start)
    repeated = {
        phrase: mission
        for (phrase, mission), turns in sources.items()
        if len(turns) >= SUPPORT_NEEDED and mission != GENERAL and len("".join(phrase)) >= _SHORTEST_CHARACTERS
    }
    if not repeated:
        return []
    everyday = {word for text in common for word in _words(text)}
    repeated = {phrase: mission for phrase, mission in repeated.items() if not everyday.issuperset(phrase)}
    for text, mission in known:
        for _, phrase in _phrases(text):
            if repeated.get(phrase, mission) != mission:
                del repeated[phrase]
    rules: list[Rule] = []
    covered: set[Lesson] = set()
    for phrase, mission in sorted(repeated.items(), key=lambda item: (-len(sources[item]), len(item[0]), item)):
        turns = sources[phrase, mission]
        if not covered.issuperset(turns):
            covered.update(turns)
            first, start = next(iter(turns.items()))
            id = address_of((first.decision, start, len(phrase), mission))[:8]
            rules.append(Rule(id, mission, len(phrase), tuple(turns.items())))
    return rules[:_PROPOSED]


def _phrases(text: str) -> Iterator[tuple[int, Phrase]]:
    words = _words(text)
    for size in range(1, _LONGEST + 1):
        for start in range(len(words) - size + 1):
            yield start, words[start : start + size]


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(text[:_READ].casefold()))
