"""A quick test that spares most turns the grammar."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rootway.routing.directives.names import name_key
from rootway.routing.directives.replies import FIRST_WORDS, LONGEST_REPLY
from rootway.routing.directives.vocabulary import MISSION_NOUNS, SPELLINGS, slips, words

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_PART = re.compile(r"[a-z0-9]+")


def _spelt(listed: Iterable[str]) -> frozenset[bytes]:
    """The words with every spelling that leads to one."""
    wanted = set(listed)
    wanted |= {typed for typed, spelt in SPELLINGS.items() if spelt.split()[0] in wanted}
    return frozenset(word.encode() for word in wanted)


# With one of these a turn may hold a directive although it names no mission, or mistypes the name.
_TELLING = _spelt(
    MISSION_NOUNS
    | words("""
        route routed routing reroute misrouted misfiled assign delegate handle meant wrong incorrect unpin unlock release
        auto automatic automatically normal normally standing wherever lock pinned pick choose decide picking choosing
        deciding send give pass hand forward ask belongs
    """)
)
_REPLYING = _spelt(FIRST_WORDS - {"i", "the", "for", "it", "that", "let", "do", "please", "make", "all"})
_AFTER_A_WEAK_START = _spelt(
    words("""
        first second third fourth fifth last latter former 1st 2nd 3rd 4th 5th one two three four five 1 2 3 4 5 6 7 8 9
        approve confirm agree deny decline reject good fine correct right it that so not don do go proceed cancel stop yes no
    """)
)
_WEAK_STARTS = _spelt(FIRST_WORDS | {"don"}) - _REPLYING


class Prefilter:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._keys: dict[bytes, list[bytes]] = {}
        """From the longest word of a name, and its slips, to what the turn must then hold."""
        for name in (name for mission, aliases in names.items() for name in (mission, *aliases)):
            parts = _PART.findall(name.casefold()) or _PART.findall(name_key(name))
            if parts:
                whole, longest = "".join(parts), max(parts, key=len)
                self._keys.setdefault(longest.encode(), []).append(whole.encode())
                for spelling in {whole, *slips(longest)} if len(longest) > 3 else {whole}:
                    self._keys.setdefault(spelling.encode(), []).append(spelling.encode())
        self._anchors = frozenset(self._keys)

    def passes(self, text: str) -> bool:
        """False only if the grammar would find nothing."""
        if not text.isascii():
            text = text.replace("’", "'")
            if not text.isascii():
                return True
        if "@" in text or "#" in text:
            return True
        said = text.encode().translate(_FOLD).split()
        if not _TELLING.isdisjoint(said):
            return True
        if 0 < len(said) <= LONGEST_REPLY // 2 + 2 and (
            said[0] in _REPLYING or (said[0] in _WEAK_STARTS and not _AFTER_A_WEAK_START.isdisjoint(said[1:]))
        ):
            return True
        anchors = self._anchors.intersection(said)
        if not anchors:
            return False
        joined = b"".join(said)
        return any(key in joined for anchor in anchors for key in self._keys[anchor])
