"""Finds the parts of a turn that could each be a request, at a cost that stays bounded however long the turn is."""

import re
from typing import Final, NamedTuple, TypeVar

T = TypeVar("T")

SHORT: Final = 200
"""A turn of up to this many characters is read as one piece."""
_MAX_CHARACTERS: Final = 512_000
_MAX_PIECES: Final = 6000
_MAX_PASSAGE: Final = 300
_MAX_WORK: Final = 14_000
"""Characters scored in one turn. Each passage counts for at least `_LEAST_WORK`."""
_LEAST_WORK: Final = 50

_CLAUSE_BREAK: Final = re.compile(
    r"[.?!;\n。？！；](?:\s+|(?<!\d.)(?=[^a-z\d]))|[, ](?:and|also|then|plus|but|after that|as well as)[, ]|，"
)
_SENTENCE_BREAK: Final = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|</?[\w-]{1,30}>|\",\s*\"")
_PIECE: Final = re.compile(rf".{{1,{_MAX_PASSAGE}}}(?:\s|$)|.{{1,{_MAX_PASSAGE}}}")
_SERIAL: Final = re.compile(r"\b[a-fA-F]{0,16}\d\w*")
_MACHINE: Final = re.compile(
    r"^\W*(?:0[-/:.]0|\w{3} +0 0:0|at \S+[(:]|File \"|Traceback|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
    r"|[{};]$|\w=\S+ \S{1,40}=|^\S{40}"
)
_STANDING: Final = re.compile(
    r"\W*(?:(?:you are|you're|you must|you should|you will|you may|you have access|your (?:role|job|task|answers?)"
    r"|always|never|do not|don't|avoid|be|keep|respond|answer|follow|if (?:you|the user|asked)|when (?:you|the user)"
    r"|this (?:e-?mail|message|conversation)|sent from|(?:the )?current (?:date|time))\b|system:)",
    re.IGNORECASE,
)
_LABEL: Final = re.compile(
    r"\W*(?:(?:the|my|user'?s?|customer'?s?)[ _])?(?:user|human|request|question|query|message|task)(?: is)?\W*:\s*",
    re.IGNORECASE,
)
_PERSONAL: Final = re.compile(r"[?？]|\b(?:i|my|me|please)\b", re.IGNORECASE)


class Passage(NamedTuple):
    text: str
    place: int
    weight: float
    """How much it looks like the request, and not like what was pasted or wrapped round it."""


def clauses_of(text: str) -> list[str]:
    """The clauses of a short text that are long enough to ask for something; none when it is all one clause."""
    parts = _CLAUSE_BREAK.split(text)
    if len(parts) == 1:
        return []
    clauses = [part for part in parts if " " in part.strip() or (len(part) > 3 and not part.isascii())]
    return clauses if len(clauses) > 1 else []


def passages_of(text: str) -> tuple[list[Passage], bool]:
    """The likeliest passages of a long text, best first, and whether they cover all of it."""
    whole = len(text) <= _MAX_CHARACTERS
    if not whole:
        text = f"{text[: _MAX_CHARACTERS // 2]}\n{text[-_MAX_CHARACTERS // 2 :]}"
    lines, all_lines = _ends(list(dict.fromkeys(text.splitlines())))
    # Lines of a log differ in their numbers alone, so one of each shape stands for the rest.
    shapes = dict(zip(_SERIAL.sub("0", "\n".join(lines)).split("\n"), lines, strict=False))
    pieces, all_pieces = _ends(list(dict.fromkeys(piece for shape in shapes.items() for piece in _cut(*shape))))
    chosen, work = [], 0
    for passage in sorted(
        _weigh(pieces), key=lambda found: (-found.weight, min(found.place, len(pieces) - found.place))
    ):
        work += max(len(passage.text), _LEAST_WORK) * (1 if passage.text.isascii() else 3)
        if work > _MAX_WORK:
            return chosen, False
        chosen.append(passage)
    return chosen, whole and all_lines and all_pieces


def _ends(items: list[T]) -> tuple[list[T], bool]:
    if len(items) <= _MAX_PIECES:
        return items, True
    return items[: _MAX_PIECES // 2] + items[-_MAX_PIECES // 2 :], False


def _cut(shape: str, line: str) -> list[tuple[str, bool]]:
    """A line's sentences, each with whether a program seems to have written it."""
    shape = shape.strip()
    machine = bool(_MACHINE.search(shape if len(shape) <= _MAX_PASSAGE else shape[:60]))
    if len(line) <= _MAX_PASSAGE and machine:
        return [(line.strip(), True)]
    sentences = dict.fromkeys(_SENTENCE_BREAK.split(line))
    if len(line) <= _MAX_PASSAGE:
        return [(sentence.strip(), False) for sentence in sentences if sentence.strip()]
    pieces = [piece.strip() for sentence in sentences for piece in _PIECE.findall(sentence)]
    return [(piece, machine and len(piece) > _MAX_PASSAGE // 2) for piece in pieces if piece]


def _weigh(pieces: list[tuple[str, bool]]) -> list[Passage]:
    passages, announced = [], False
    for place, (text, machine) in enumerate(pieces):
        label = None if machine else _LABEL.match(text)
        if label:
            text = text[label.end() :]
        if machine:
            weight = 0.05
        elif label or announced:
            weight = 2.0
        elif _STANDING.match(text):
            weight = 0.1
        else:
            weight = (0.5 if 0 < place < len(pieces) - 1 else 0.75) + 0.4 * bool(_PERSONAL.search(text))
        announced = not text
        if text:
            passages.append(Passage(text, place, weight))
    return passages
