"""When two spellings name the same mission."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

_SEPARATORS = re.compile(r"[\s_\-\u2010\u2011]+")
_SHORTEST_SWAPPED = 4
_SHORTEST_MISTYPED = 5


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
        # One slip leaves the start, the end, or the first and last letters as they were.
        self._alike: dict[str, list[str]] = {}
        for key in self.missions:
            for bucket in _buckets(key):
                self._alike.setdefault(bucket, []).append(key)

    def slipped(self, key: str) -> str | None:
        """The key that `key` misses by one slip of the finger, unless that could be two missions."""
        if not _SHORTEST_SWAPPED <= len(key) <= self.longest + 1:
            return None
        near = [name for bucket in _buckets(key) for name in self._alike.get(bucket, ()) if _one_slip(key, name)]
        return near[0] if len({self.missions[name] for name in near}) == 1 else None

    def resolve(self, name: str) -> str | None:
        key = name_key(name)
        return self.missions.get(key) or self.missions.get(self.slipped(key) or "")

    def suggest(self, name: str) -> tuple[str, ...]:
        key = name_key(name)[: self.longest + 1]
        begun = [known for known in self.missions if len(key) > 1 and known.startswith(key)]
        near = [*begun, *difflib.get_close_matches(key, self.missions, cutoff=0.65)]
        return tuple(dict.fromkeys(self.missions[known] for known in near))[:3]


def _buckets(key: str) -> Iterator[str]:
    yield key[:3]
    yield f"{key[0]} {key[-1]}"
    yield f" {key[-3:]}"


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
