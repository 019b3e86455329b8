"""A quick test that spares most turns the grammar."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from rootway.routing.directives import replies
from rootway.routing.directives.names import name_key
from rootway.routing.directives.vocabulary import MISSION_NOUNS, SPELLINGS, TEAM_NOUNS, slips, word_set

SHORT = 2_000
"""In characters. A longer turn is tested a stretch at a time."""

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_SEVERAL_CLAUSES = re.compile(r"[:,;(\[>=|\n]|[.!?-] ")
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")
_PART = re.compile(r"[a-z0-9]+")
_WIDELY_SHARED = 16
_NEAR_THE_START = 6
"""In letters: room for a "hey" or a "please"."""


def _spelt(listed: Iterable[str]) -> frozenset[bytes]:
    """The words, with every spelling that leads to one."""
    wanted = set(listed)
    wanted |= {typed for typed, spelt in SPELLINGS.items() if spelt.split()[0] in wanted}
    return frozenset(word.encode() for word in wanted)


_PLACES = "place agent team desk department route routing queue lane bucket assistant person specialist expert category"
_ENDING = "release clear drop cancel end remove lift undo forget off more"
# A turn may hold a directive that names no mission, or mistypes the name, if it has a word from each side of a row.
_TELLING = (
    ("mission missions route routed router rootway reroute misrouted misfiled assign delegate meant unpin", ""),
    ("send give pass hand forward ask pick handle belongs", "this it that everything these again from"),
    ("send", "normally automatically yourself wherever normal usual freely"),
    ("bot routing", "wrong incorrect right bad back resume use stop normal normally auto automatic automatically"),
    ("routing", "regular usual default standard yourself own before to"),
    ("wrong incorrect right", _PLACES),
    ("wrong", "one"),
    ("wanted asked", f"who {_PLACES}"),
    ("auto automatic normal default picking choosing deciding", "back use resume"),
    ("lock pin pinned standing", f"{_ENDING} conversation to"),
    ("unlock release pinning locking", "conversation"),
    ("pick choose decide", "you where who yourself"),
)


def _companions() -> dict[bytes, frozenset[bytes]]:
    found: dict[bytes, frozenset[bytes]] = {}
    for words, others in _TELLING:
        for word in _spelt(words.split()):
            found[word] = found.get(word, frozenset()) | (_spelt(others.split()) or {word})
    return found


_COMPANIONS = _companions()
# Beside a name, any word that starts a frame is a cue, but for those that nearly every turn has.
_COMMONPLACE = word_set("""
    i we you me my the a an to for in on with is are can could would will do get need want like tell have how check look
    see make set change help find please just be go work put read give what at
""")
_REPLY_WORDS = _spelt(replies.VOCABULARY | word_set("t s ll d don"))


def is_telling(words: Iterable[str]) -> bool:
    """Whether the words could make a directive without a mission's name."""
    return _tells(set(" ".join(words).encode("ascii", "replace").translate(_FOLD).split()))


def _tells(distinct: set[bytes]) -> bool:
    return any(not distinct.isdisjoint(_COMPANIONS[word]) for word in distinct & _COMPANIONS.keys())


@cache
def _cues() -> frozenset[bytes]:
    from rootway.routing.directives.rules import RULES

    return _spelt(
        {word for rule in RULES for word in rule.frame.first} - _COMMONPLACE
        | TEAM_NOUNS
        | MISSION_NOUNS
        | word_set("t now until rest default this it that everything these again from follows wanted handle belongs")
    )


class Prefilter:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._keys: dict[bytes, list[bytes]] = {}
        """From one word of a name, and from its slips, to what the turn must then hold."""
        spelt = [name for mission, aliases in names.items() for name in (mission, *aliases)]
        self._in_other_letters = [key for key in map(name_key, spelt) if not key.isascii()]
        parted = [parts for name in spelt if (parts := _PART.findall(name.casefold()) or _PART.findall(name_key(name)))]
        shared = Counter(part for parts in parted for part in parts)
        for parts in parted:
            whole, anchor = "".join(parts), min(parts, key=lambda part: (shared[part] // _WIDELY_SHARED, -len(part)))
            self._keys.setdefault(anchor.encode(), []).append(whole.encode())
            for spelling in {whole, *slips(whole)} if len(whole) > 3 else {whole}:
                self._keys.setdefault(spelling.encode(), []).append(spelling.encode())
        self._anchors = frozenset(self._keys)
        self._notable = self._anchors.union(_COMPANIONS)

    def passes(self, text: str) -> bool:
        """False when the turn has none of the words that a directive or a reply is made of."""
        plain = text.isascii()
        if not plain:
            text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
            plain = text.isascii()
            if self._in_other_letters and any(map(name_key(text).__contains__, self._in_other_letters)):
                return True
        if "@" in text or "#" in text:
            return True
        said = text.encode("ascii", "replace").translate(_FOLD).split()
        distinct = set(said)
        if distinct <= _REPLY_WORDS and (plain or not _OTHER_LETTER.search(text)):
            return True
        if distinct.isdisjoint(self._notable):
            return False
        if _tells(distinct):
            return True
        anchors = distinct & self._anchors
        if not anchors:
            return False
        joined = b"".join(said)
        named = [key for anchor in anchors for key in self._keys[anchor] if key in joined]
        if not named:
            return False
        if not plain or not distinct.isdisjoint(_cues()) or _SEVERAL_CLAUSES.search(text):
            return True
        return distinct - anchors <= _REPLY_WORDS or any(_is_addressed(key, joined) for key in named)


def _is_addressed(key: bytes, joined: bytes) -> bool:
    """The frames that need no cue: "billing can you", "get billing to", "have billing", "can billing"."""
    before, _, after = joined.partition(key)
    return (
        len(before) <= _NEAR_THE_START
        or after.startswith((b"to", b"take", b"opinion", b"question"))
        or before.endswith((b"have", b"can", b"could", b"with", b"goto", b"onto"))
    )
