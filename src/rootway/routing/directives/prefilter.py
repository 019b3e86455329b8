"""A quick test that spares most turns the grammar."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

from rootway.routing.directives import replies
from rootway.routing.directives.names import name_key
from rootway.routing.directives.phrases import NOTATION
from rootway.routing.directives.vocabulary import MISSION_NOUNS, SPELLINGS, TEAM_NOUNS, slips, word_set

SHORT = 2_000
"""In characters. A longer turn is tested a stretch at a time."""

Words = list[bytes]

_PAUSE = b"."
_FOLD = bytes(
    ord(char.lower() if char.isascii() and char.isalnum() else " " if char in " \t'_-" else ".")
    for char in map(chr, range(256))
)
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")


def _words(text: str) -> Words:
    """Lower-case words of ASCII, with `_PAUSE` for punctuation and for anything else."""
    return text.encode("ascii", "replace").translate(_FOLD).replace(_PAUSE, b" . ").split()


def _spelt(listed: Iterable[str]) -> frozenset[bytes]:
    """The words, with every spelling that leads to one."""
    wanted = set(listed)
    wanted |= {typed for typed, spelt in SPELLINGS.items() if spelt.split()[0] in wanted}
    return frozenset(word.encode() for word in wanted)


_PLACES = "place agent team desk department route routing queue lane bucket assistant person specialist expert category"
_ENDING = "release clear drop cancel end remove lift undo forget off more"
_NEAR = 3
"""In words."""
# A turn may hold a directive that names no mission, or mistypes the name, if it has a word from each side of a row,
# near one another.
_TELLING = (
    ("mission missions route routed rootway reroute misrouted misfiled assign delegate meant unpin", ""),
    ("router", "pick choose decide"),
    ("send give pass hand forward ask handle belongs", "this it that everything these again"),
    ("send", "normally automatically yourself wherever normal usual freely"),
    ("bot routing", "wrong incorrect right bad back resume use stop normal normally auto automatic automatically"),
    ("routing", "regular usual default standard yourself own before to"),
    ("wrong incorrect right", _PLACES),
    ("wrong", "one"),
    ("wanted asked", f"who {_PLACES}"),
    ("auto automatic normal default picking choosing deciding", "back use resume"),
    ("lock pin pinned standing", f"{_ENDING} conversation this"),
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
_TELLING_WORDS = frozenset(_COMPANIONS)
_REPLY_WORDS = _spelt(replies.VOCABULARY | word_set("t s ll d don ."))
_TITLES = _spelt(MISSION_NOUNS | TEAM_NOUNS)
_BEFORE_ANY_VERB = _spelt(word_set(". have get let can could hey hi yo dear hello under via using"))
_BEFORE_NO_MISSION = _spelt(word_set("my our your his her their some any which much"))
_ITEMS = _spelt(NOTATION.compile("ITEM | conversation | only | STOP").first)


def is_telling(words: Iterable[str]) -> bool:
    """Whether the words could make a directive without a mission's name."""
    return _tells(_words(" ".join(words)))


def _tells(said: Words) -> bool:
    return not _TELLING_WORDS.isdisjoint(said) and any(
        word in _COMPANIONS and not _COMPANIONS[word].isdisjoint(said[max(at - _NEAR, 0) : at + _NEAR + 1])
        for at, word in enumerate(said)
    )


@cache
def _grammar_words() -> frozenset[bytes]:
    from rootway.routing.directives import grammar  # noqa: F401  Compiles every pattern.

    negated = (typed.removesuffix("t") for typed, spelt in SPELLINGS.items() if spelt.endswith(" not"))
    return _spelt(NOTATION.words.union(negated, word_set(". s t d ll re ve m")))


def _could_be_framed(said: Words, start: int, end: int) -> bool:
    """False for a name among words that no frame has beside one, as in "my billing address"."""
    after = said[end] if end < len(said) else _PAUSE
    start -= start > 0 and said[start - 1] == b"the"
    before = said[start - 1] if start else _PAUSE
    if after in _TITLES or before in _BEFORE_ANY_VERB:
        return True
    if before in (b"a", b"an"):
        return after in _ITEMS
    return before not in _BEFORE_NO_MISSION and _grammar_words().issuperset((before, after))


class Prefilter:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        spelt = [name for mission, aliases in names.items() for name in (mission, *aliases)]
        self._in_other_letters = [key for key in map(name_key, spelt) if not key.isascii()]
        forms = [form for name in spelt if name_key(name).isascii() for form in _forms(name)]
        self._singles = frozenset(form[0] for form in forms if len(form) == 1)
        self._by_pair: dict[tuple[bytes, bytes], list[tuple[int, Words]]] = {}
        """Each longer form under its rarest two words, with their place in it."""
        shared = Counter(pair for form in forms for pair in pairwise(form))
        for form in forms:
            if len(form) > 1:
                at, pair = min(enumerate(pairwise(form)), key=lambda placed: shared[placed[1]])
                self._by_pair.setdefault(pair, []).append((at, form))
        self._pairs = frozenset(self._by_pair)
        self._notable = self._singles.union(_TELLING_WORDS, (max(pair, key=len) for pair in self._pairs))

    def passes(self, text: str) -> bool:
        """False when the turn has none of the words that a directive or a reply is made of."""
        plain = text.isascii()
        if not plain:
            text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
            if self._in_other_letters and any(map(name_key(text).__contains__, self._in_other_letters)):
                return True
        if "@" in text or "#" in text:
            return True
        said = _words(text)
        if _REPLY_WORDS.issuperset(said) and (plain or not _OTHER_LETTER.search(text)):
            return True
        if self._notable.isdisjoint(said):
            return False
        if _tells(said):
            return True
        if self._singles.isdisjoint(said) and self._pairs.isdisjoint(pairwise(said)):
            return False
        dashed = " -" in text or "- " in text or "--" in text
        return any(dashed or _could_be_framed(said, start, end) for start, end in self._names_in(said))

    def _names_in(self, said: Words) -> Iterator[tuple[int, int]]:
        for at, pair in enumerate(pairwise([*said, _PAUSE])):
            if pair[0] in self._singles:
                yield at, at + 1
            for offset, form in self._by_pair.get(pair, ()):
                if said[at - offset : at - offset + len(form)] == form:
                    yield at - offset, at - offset + len(form)


def _forms(name: str) -> Iterator[Words]:
    """The ways to type a name: as it is spelt, as one word, with a slip, and with a space in a single word."""
    parts, whole = _words(unicodedata.normalize("NFKC", name).casefold().replace("’", "'")), name_key(name)
    yield from filter(None, (parts, _words(whole)))
    if whole.isalnum() and len(whole) > 3:
        yield from ([slip.encode()] for slip in slips(whole))
        if len(parts) == 1:
            yield from ([parts[0][:at], parts[0][at:]] for at in range(1, len(parts[0])))
