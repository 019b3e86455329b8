"""A quick test that spares most turns the grammar."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rootway.routing.directives import replies
from rootway.routing.directives.names import name_key
from rootway.routing.directives.rules import RULES
from rootway.routing.directives.vocabulary import MISSION_NOUNS, SPELLINGS, TEAM_NOUNS, slips, word_set

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_SEVERAL_CLAUSES = re.compile(r"[:,;(\[>=|\n]|[.!?-] ")
_PART = re.compile(r"[a-z0-9]+")
_NEAR_THE_START = 6
"""In letters: room for a "hey" or a "please"."""


def _spelt(listed: Iterable[str]) -> frozenset[bytes]:
    """The words, with every spelling that leads to one."""
    wanted = set(listed)
    wanted |= {typed for typed, spelt in SPELLINGS.items() if spelt.split()[0] in wanted}
    return frozenset(word.encode() for word in wanted)


# With one of these a turn may hold a directive that names no mission, or mistypes the name.
_TELLING = _spelt(
    MISSION_NOUNS
    | word_set("""
        route routed routing router rootway reroute misrouted misfiled assign delegate handle meant wrong incorrect
        unpin
        unlock release auto automatic normal normally standing wherever lock pin pinned choose decide picking choosing
        deciding belongs wanted yourself
    """)
)
_HANDING = _spelt(word_set("send give pass hand forward ask pick"))
_POINTING = _spelt(word_set("this it that everything these again from"))
# Beside a name, any word that starts a frame is a cue, but for those that nearly every turn has.
_COMMONPLACE = word_set("""
    i we you me my the a an to for in on with is are can could would will do get need want like tell have how check look
    see make set change help find please just be go work put read give
""")
_CUES = _POINTING | _spelt(
    {word for rule in RULES for word in rule.frame.first} - _COMMONPLACE
    | TEAM_NOUNS
    | word_set("t now until rest default")
)
_REPLY_WORDS = _spelt(replies.VOCABULARY | word_set("t s ll d don"))


class Prefilter:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._keys: dict[bytes, list[bytes]] = {}
        """From the longest word of a name, and its slips, to what the turn must then hold."""
        for name in (name for mission, aliases in names.items() for name in (mission, *aliases)):
            parts = _PART.findall(name.casefold()) or _PART.findall(name_key(name))
            if parts:
                whole, longest = "".join(parts), max(parts, key=len)
                self._keys.setdefault(longest.encode(), []).append(whole.encode())
                for spelling in {whole, *slips(whole)} if len(whole) > 3 else {whole}:
                    self._keys.setdefault(spelling.encode(), []).append(spelling.encode())
        self._anchors = frozenset(self._keys)

    def passes(self, text: str) -> bool:
        """False when the turn has none of the words that a directive or a reply is made of."""
        if not text.isascii():
            text = text.replace("’", "'")
            if not text.isascii():
                return True
        if "@" in text or "#" in text:
            return True
        said = text.encode().translate(_FOLD).split()
        distinct = set(said)
        if not distinct.isdisjoint(_TELLING) or distinct <= _REPLY_WORDS:
            return True
        if not distinct.isdisjoint(_HANDING) and not distinct.isdisjoint(_POINTING):
            return True
        anchors = distinct & self._anchors
        if not anchors:
            return False
        joined = b"".join(said)
        named = [key for anchor in anchors for key in self._keys[anchor] if key in joined]
        if not named:
            return False
        if not distinct.isdisjoint(_CUES) or _SEVERAL_CLAUSES.search(text) or distinct - anchors <= _REPLY_WORDS:
            return True
        return any(_is_addressed(key, joined) for key in named)


def _is_addressed(key: bytes, joined: bytes) -> bool:
    """The frames that need no cue: "billing can you", "get billing to", "have billing", "can billing"."""
    before, _, after = joined.partition(key)
    return (
        len(before) <= _NEAR_THE_START
        or after.startswith((b"to", b"take", b"opinion"))
        or before.endswith((b"have", b"can", b"could", b"with", b"goto"))
    )
