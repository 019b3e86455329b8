"""The notation in which the grammar is written, and its matcher.

    word     that word               (a | b)      either
    _        any word                [a]          optional
    UPPER    a named phrase          (a){1,3}     repeated
    $        the end of the text     &(a), !(a)   followed, or not followed, by

A pattern gives every place where it can end. It carries them all forward at once, so nothing backtracks.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

END = ("$", "")
"""Closes every list of words, so that no pattern runs off it."""

_PIECE = re.compile(r"[A-Z][A-Z_]+|[a-z0-9][a-z0-9./-]*|[&!]\(|\{\d,\d\}|\S")
_NOT_WORDS = frozenset((*END, *".,:<>-"))
_ANY = "_"


class Pattern(NamedTuple):
    ends: Callable[[Sequence[str], int], Collection[int]]
    first: frozenset[str]
    """The words it can start with."""
    optional: bool = False
    single: bool = False
    """It is exactly one of `first`."""

    def longest(self, words: Sequence[str], at: int) -> int | None:
        return max(self.ends(words, at), default=None)

    def within(self, words: Sequence[str], start: int, end: int) -> bool:
        """Whether a match lies between two places."""
        anywhere = _ANY in self.first
        places = [at for at in range(start, end) if anywhere or words[at] in self.first]
        return any(stop <= end for at in places for stop in self.ends(words, at))


class Notation:
    def __init__(self, phrases: Mapping[str, str], classes: Mapping[str, Callable[[str], bool]]) -> None:
        """`classes` are phrases of one word, which a test tells."""
        self._phrases = phrases
        self._compiled = {name: _passing(test) for name, test in classes.items()}
        self._compiled[_ANY] = _passing(lambda word: word not in _NOT_WORDS)

    @property
    def words(self) -> frozenset[str]:
        """Every word of the patterns compiled so far."""
        return frozenset(piece for piece in list(self._compiled) if piece.islower())

    def compile(self, pattern: str) -> Pattern:
        return self._choice(_PIECE.findall(f"{pattern})")[::-1])

    def _choice(self, pieces: list[str]) -> Pattern:
        options: list[list[Pattern]] = [[]]
        while (piece := pieces.pop()) not in ")]":
            if piece == "|":
                options.append([])
            elif piece[0] == "{":
                options[-1][-1] = _repeated(options[-1][-1], int(piece[1]), int(piece[3]))
            else:
                options[-1].append(self._part(piece, pieces))
        return _either([_sequence(parts) for parts in options])

    def _part(self, piece: str, pieces: list[str]) -> Pattern:
        if piece == "(":
            return self._choice(pieces)
        if piece == "[":
            return _repeated(self._choice(pieces), 0, 1)
        if piece in ("&(", "!("):
            return _followed(self._choice(pieces), wanted=piece == "&(")
        if piece not in self._compiled:
            self._compiled[piece] = self.compile(self._phrases[piece]) if piece.isupper() else _one_of([piece])
        return self._compiled[piece]


def _passing(test: Callable[[str], bool]) -> Pattern:
    return Pattern(lambda words, at: (at + 1,) if test(words[at]) else (), frozenset(_ANY))


def _one_of(options: Iterable[str]) -> Pattern:
    first = frozenset(options)
    return Pattern(lambda words, at: (at + 1,) if words[at] in first else (), first, single=True)


def _followed(ahead: Pattern, *, wanted: bool) -> Pattern:
    return Pattern(lambda words, at: (at,) if bool(ahead.ends(words, at)) == wanted else (), frozenset(), True)


def _either(options: list[Pattern]) -> Pattern:
    if len(options) == 1:
        return options[0]
    first = frozenset().union(*(option.first for option in options))
    if all(option.single for option in options):
        return _one_of(first)
    always = [option.ends for option in options if option.optional or _ANY in option.first]
    by_word: dict[str, list[Callable[[Sequence[str], int], Collection[int]]]] = {}
    for option in options:
        if option.ends not in always:
            for word in option.first:
                by_word.setdefault(word, [*always]).append(option.ends)

    def ends(words: Sequence[str], at: int) -> Collection[int]:
        found: list[int] = []
        for option in by_word.get(words[at], always):
            found += option(words, at)
        return found

    return Pattern(ends, first, any(option.optional for option in options))


def _sequence(parts: list[Pattern]) -> Pattern:
    if len(parts) == 1:
        return parts[0]
    head, *steps = [part.ends for part in parts]

    def ends(words: Sequence[str], at: int) -> Collection[int]:
        places = head(words, at)
        for step in steps:
            if not places:
                break
            places = {end for place in places for end in step(words, place)}
        return places

    needed = next((index for index, part in enumerate(parts) if not part.optional), len(parts))
    return Pattern(ends, frozenset().union(*(part.first for part in parts[: needed + 1])), needed == len(parts))


def _repeated(part: Pattern, least: int, most: int) -> Pattern:
    step = part.ends
    if (least, most) == (0, 1):
        return Pattern(lambda words, at: (at, *step(words, at)), part.first, True)

    def ends(words: Sequence[str], at: int) -> Collection[int]:
        found, places = set() if least else {at}, {at}
        for count in range(1, most + 1):
            places = {end for place in places for end in step(words, place)}
            if not places:
                break
            if count >= least:
                found |= places
        return found

    return Pattern(ends, part.first, part.optional or not least)
