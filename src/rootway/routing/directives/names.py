"""When two spellings name the same mission."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence

_SEPARATORS = re.compile(r"[\s_\-\u2010\u2011]+")
_SHORTEST_SWAPPED = 4
_SHORTEST_MISTYPED = 5
_MOST_COMPARED = 40


def name_key(name: str) -> str:
    """The form under which two names are the same: case, width, spaces, `_` and `-` do not count."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()).replace("’", "'")


class Names:
    """A roster's names and aliases, by key."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self.missions = {name_key(alias): mission for mission, aliases in names.items() for alias in aliases}
        self.missions.update((name_key(mission), mission) for mission in names)
        self.missions.pop("", None)
        self.prefixes = {key[:end] for key in self.missions for end in range(1, len(key) + 1)}
        self.longest = max(map(len, self.missions), default=0)
        # Two spellings that are one slip apart become the same when each loses at most one letter.
        self._by_shortened: dict[str, list[str]] = {}
        self._by_ends: dict[str, list[str]] = {}
        for key in self.missions:
            for shortened in _shortened(key):
                self._by_shortened.setdefault(shortened, []).append(key)
            for end in _ends(key):
                self._by_ends.setdefault(end, []).append(key)

    def slipped(self, key: str) -> str | None:
        """The key that `key` misses by one slip of the finger, unless that could be two missions."""
        if not _SHORTEST_SWAPPED <= len(key) <= self.longest + 1:
            return None
        shared = self._by_shortened.keys() & _shortened(key)
        near = sorted(name for shortened in shared for name in self._by_shortened[shortened] if _one_slip(key, name))
        return near[0] if len({self.missions[name] for name in near}) == 1 else None

    def resolve(self, name: str) -> str | None:
        key = name_key(name)
        return self.missions.get(key) or self.missions.get(self.slipped(key) or "")

    def suggest(self, name: str) -> tuple[str, ...]:
        key = name_key(name)[: self.longest + 1]
        alike = dict.fromkeys(known for end in _ends(key) for known in self._by_ends.get(end, ())[:_MOST_COMPARED])
        begun = [known for known in alike if len(key) > 1 and known.startswith(key)]
        near = [*begun, *difflib.get_close_matches(key, alike, cutoff=0.65)]
        return tuple(dict.fromkeys(self.missions[known] for known in near))[:3]


def _shortened(key: str) -> set[str]:
    return {key[:at] + key[at + 1 :] for at in range(len(key) + 1)}


def _ends(key: str) -> tuple[str, ...]:
    """Of a name that is recognisable at all, the start, the end, or the first and last letters are right."""
    return key[:2], f" {key[-3:]}", f"{key[:1]} {key[-1:]}"


def _one_slip(typed: str, name: str) -> bool:
    if abs(len(typed) - len(name)) > 1 or typed == name:
        return False
    at = next((i for i, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), min(len(typed), len(name)))
    typed_rest, name_rest = typed[at:], name[at:]
    if typed_rest[:2] == name_rest[1::-1] and typed_rest[2:] == name_rest[2:]:
        return True
    # Another first letter makes another word (billing, filling), and another digit another thing (tier1, tier2).
    if at == 0 or len(name) < _SHORTEST_MISTYPED or typed_rest[:1].isdigit() or name_rest[:1].isdigit():
        return False
    return typed_rest[1:] in (name_rest, name_rest[1:]) or typed_rest == name_rest[1:]
