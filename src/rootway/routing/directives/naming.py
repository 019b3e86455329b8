"""Finds where a turn names a mission."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rootway.routing.directives.names import Names
from rootway.routing.directives.tokens import ASIDE, Token, tokenize, words_of
from rootway.routing.directives.vocabulary import (
    BEFORE_A_PERSON,
    EVERYDAY,
    IDIOMS,
    MISSION_NOUNS,
    MODES,
    PERSONS,
    PURPOSES,
    SPOKEN,
    TEAM_NOUNS,
    WORK_VERBS,
    word_set,
)

_JOINERS = frozenset(("and", "or", "nor", ","))
_OWNERS = frozenset(("the", "my", "our", "your"))
_OF_THINGS_TOO = word_set("mode side lane queue desk agent assistant specialist")
_PROFESSIONS = frozenset(("agent", "specialist"))
# A mistyped name is looked for only where a frame could put it.
_BEFORE_A_SLIP = WORK_VERBS | word_set(
    "to for with in under via the use ask have let keep leave meant not skip but @ #"
)


_STEERS = re.compile(r"(?:[@#]|\b(?:use|using|let|have|ask|(?:this|it|everything)(?: one)? (?:to|for))(?: the)?)$")


class Naming(NamedTuple):
    """One name, or a list of them, with its sigil and any noun such as "mission" or "team"."""

    missions: tuple[str, ...]
    start: int
    end: int
    sigil: str = ""
    titled: bool = False
    """Called a mission in so many words."""
    slipped: bool = False
    """Mistyped."""
    everyday: bool = False
    """Also a common thing or place, such as "kitchen"."""
    spoken: bool = False
    """Also said for its own sake, such as "stop"."""
    idiom: bool = False
    """Part of a set phrase, such as "in writing"."""
    purpose: bool = False
    """May give a reason, as in "for security"."""

    @property
    def marked(self) -> bool:
        return self.titled or bool(self.sigil)


def find_namings(tokens: Sequence[Token], words: Sequence[str], names: Names) -> list[Naming]:
    """Every name in order. A list of names comes whole, just before its members."""
    singles = [_dressed(naming, tokens, words) for naming in _bare(tokens, words, names)]
    found: list[Naming] = []
    listed = 0
    for index, naming in enumerate(singles):
        if index >= listed:
            listed = index + 1
            while listed < len(singles) and _joins(words, singles[listed - 1], singles[listed]):
                listed += 1
            while listed > index + 1 and words[singles[listed - 2].end : singles[listed - 1].start] == [","]:
                listed -= 1
            if listed > index + 1:
                missions = dict.fromkeys(mission for member in singles[index:listed] for mission in member.missions)
                found.append(naming._replace(missions=tuple(missions), end=singles[listed - 1].end))
        found.append(naming)
    return found


def quoted_addressees(text: str, own: str, names: Names) -> Iterator[tuple[tuple[str, ...], int, int]]:
    """The missions that set-aside text tries to steer to, and where. Left in, a name would sway the classifier."""
    tokens = tokenize(text)
    words = words_of(tokens)
    for naming in _bare(tokens, words, names):
        start, before = tokens[naming.start].start, words[max(naming.start - 3, 0) : naming.start]
        if own[start] == ASIDE and not naming.slipped and _STEERS.search(" ".join(before)):
            sigil = before[-1] in ("@", "#")
            yield naming.missions, start - sigil, tokens[naming.end - 1].end


def _joins(words: Sequence[str], first: Naming, second: Naming) -> bool:
    between = words[first.end : second.start]
    return len(between) <= 2 and _JOINERS.issuperset(between) and bool(between or (first.sigil and second.sigil))


def _bare(tokens: Sequence[Token], words: Sequence[str], names: Names) -> Iterator[Naming]:
    at = 0
    while at < len(tokens):
        naming = _exact(tokens, at, names) if tokens[at].key in names.prefixes else None
        if naming is None and (at == 0 or words[at - 1] in _BEFORE_A_SLIP):
            naming = _slipped(tokens, at, names)
        if naming is not None:
            name = words[at : naming.end]
            if "".join(name) == naming.missions[0].lower():
                name = ["".join(name)]  # "Home lab" is as rare a word as `homelab`.
            yield naming._replace(
                everyday=_is_everyday(name) or (words[naming.end] == "mode" and MODES.issuperset(name)),
                spoken=(SPOKEN.issuperset(name) and not tokens[at].initials)
                or (PERSONS.issuperset(name) and words[at - 1] in BEFORE_A_PERSON),
                idiom=f"{words[at - 1]} {words[at]}" in IDIOMS,
                purpose=words[at - 1] in ("for", "without") and PURPOSES.issuperset(name),
            )
        at = naming.end if naming else at + 1


def _is_everyday(name: Sequence[str]) -> bool:
    """A common word, or a phrase that is itself a request, such as "pay bill"."""
    return EVERYDAY.issuperset(name) or (
        len(name) > 1 and (name[0] in WORK_VERBS or name[0] in SPOKEN or name[-1] == "mode" or "my" in name)
    )


def _exact(tokens: Sequence[Token], at: int, names: Names) -> Naming | None:
    key, found = "", None
    for end in range(at, len(tokens)):
        key += tokens[end].key
        if key not in names.prefixes:
            break
        if key in names.missions:
            found = Naming((names.missions[key],), at, end + 1)
    return found


def _slipped(tokens: Sequence[Token], at: int, names: Names) -> Naming | None:
    if tokens[at].word in WORK_VERBS or tokens[at].word in EVERYDAY or tokens[at].word in SPOKEN:
        return None
    key = ""
    for end, token in enumerate(tokens[at : at + 3], at + 1):
        if not token.key.isalnum():
            break
        key += token.key
        if meant := names.slipped(key):
            return Naming((names.missions[meant],), at, end, slipped=True)
    return None


def _dressed(naming: Naming, tokens: Sequence[Token], words: Sequence[str]) -> Naming:
    start, end = naming.start, naming.end
    before = words[start - 1] if start else ""
    sigil = before if before in ("@", "#") and tokens[start - 1].end == tokens[start].start else ""
    titled = words[end] in MISSION_NOUNS or before == "mission"
    start -= bool(sigil) or before == "mission"
    if words[end] in MISSION_NOUNS or words[end] in TEAM_NOUNS:
        # "My travel agent" is someone in the user's own life.
        personal = words[start - 1] == "my" and words[end] in _PROFESSIONS
        end += 1
        start -= start > 0 and words[start - 1] in _OWNERS and not personal
    # "The kitchen team" is no kitchen.
    everyday = naming.everyday and (end == naming.end or words[end - 1] in _OF_THINGS_TOO)
    return naming._replace(start=start, end=end, sigil=sigil, titled=titled, everyday=everyday)
