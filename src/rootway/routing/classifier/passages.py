"""Finds the parts of a turn that could each be a request, at a cost that stays bounded however long the turn is."""

import re
from collections import Counter
from typing import Final, NamedTuple, TypeVar

from rootway.routing.classifier.manner import manner_of

T = TypeVar("T")

_SHORT: Final = 200
_MAX_CHARACTERS: Final = 512_000
_MAX_PIECES: Final = 2000
_MAX_PASSAGE: Final = 300
_MAX_WORK: Final = 11_000
"""Characters scored in one turn. Each passage counts for at least `_LEAST_WORK`."""
_LEAST_WORK: Final = 50
_PASTED: Final = 0.02
_QUOTATION: Final = 0.25

_CLAUSE_BREAK: Final = re.compile(
    r"[.?!;\n。？！；](?:\s+|(?<!\d.)(?=[^a-z\d]))|[, ](?:and|also|then|plus|but|after that|as well as)[, ]|，"
)
_PAUSE: Final = re.compile(r"[,:] | [-–—(] ?|\) | (?:because|since|for|about|after) ")
_SENTENCE_BREAK: Final = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|</?[\w-]{1,30}>|(?<=\")[,:] ?\"")
_PIECE: Final = re.compile(rf".{{1,{_MAX_PASSAGE}}}(?:\s|$)|.{{1,{_MAX_PASSAGE}}}")
_BEFORE_TIMESTAMP: Final = re.compile(r" (?=\[?\d{4}-\d\d-\d\d[T ]\d\d:)")
_QUOTED: Final = re.compile(r'(?<![^\s:(])["“]((?:[^"“”\s]{1,30} ){3,40}[^"“”\s]{1,30})["”](?![,:] ?["{\[\d]|\s*[}\]])')
_SERIAL: Final = re.compile(r"\b[a-fA-F]{0,16}\d\w*")
_MACHINE: Final = re.compile(
    r"^\W*(?:0[-/:.]0|\w{3} +0 0:0|at \S+[(:]|File \"|Traceback|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
    r"|[{};]$|=\S{1,60} \w{1,40}=|^[!-~]{40}|\": ?[\"\d\[{]"
)
_STANDING: Final = re.compile(
    r"\W*(?:(?:please (?:consider the|do not|note)|you're|you (?:are|must|should|will|may|have access)"
    r"|your (?:role|job|task|answers?)"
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


def is_plain(text: str) -> bool:
    """Whether a turn is short and has nothing pasted into it, so that it can be read as one piece."""
    return len(text) <= _SHORT and "\n" not in text and not (('"' in text or "“" in text) and _QUOTED.search(text))


def clauses_of(text: str) -> list[str]:
    """The clauses of a short text that are long enough to ask for something; none when it is all one clause."""
    parts = _CLAUSE_BREAK.split(text)
    if len(parts) == 1:
        return []
    clauses = [part for part in parts if " " in part.strip() or (len(part) > 3 and not part.isascii())]
    return clauses if len(clauses) > 1 else []


def phrases_of(text: str) -> list[str]:
    """As `clauses_of`, but cut at every pause."""
    return clauses_of(_PAUSE.sub("; ", text))


def passages_of(text: str) -> tuple[list[Passage], bool]:
    """The passages of a long text that are worth scoring, and whether they cover all of it."""
    whole = len(text) <= _MAX_CHARACTERS
    if not whole:
        # Half a line of a log would pass for prose.
        head, tail = text[: _MAX_CHARACTERS // 2], text[-_MAX_CHARACTERS // 2 :]
        head_end, tail_start = head.rfind("\n", -_MAX_PASSAGE), tail.find("\n", 0, _MAX_PASSAGE)
        text = f"{head[:head_end]}\n{tail[tail_start + 1 :]}"
    lines = _BEFORE_TIMESTAMP.sub("\n", text).splitlines()
    # Lines of a log differ in their numbers alone, so one of each shape stands for the rest.
    shapes = _SERIAL.sub("0", "\n".join(lines)).split("\n")
    times = Counter(shapes)
    distinct, all_lines = _ends(list(dict(zip(shapes, lines, strict=False)).items()))
    cut = [piece for shape, line in distinct for piece in _cut(line, _line_weight(shape.strip(), times[shape]))]
    pieces, all_pieces = _ends(list(dict(cut).items()))
    chosen: list[Passage] = []
    work = 0
    for passage in sorted(_weigh(pieces), key=lambda one: (-one.weight, min(one.place, len(pieces) - one.place))):
        work += max(len(passage.text), _LEAST_WORK) * (1 if passage.text.isascii() else 3)
        if work > _MAX_WORK:
            return chosen, False
        remark = passage.weight > _PASTED and manner_of(passage.text) == "remark"
        chosen.append(passage._replace(weight=passage.weight * 0.35) if remark else passage)
    return chosen, whole and all_lines and all_pieces


def _ends(items: list[T]) -> tuple[list[T], bool]:
    if len(items) <= _MAX_PIECES:
        return items, True
    return items[: _MAX_PIECES // 2] + items[-_MAX_PIECES // 2 :], False


def _line_weight(shape: str, times: int) -> float:
    if _MACHINE.search(shape[:_MAX_PASSAGE]):
        return _PASTED
    return _QUOTATION if times > 2 or shape.startswith(">") else 0.5 if _STANDING.match(shape) else 1.0


def _cut(line: str, weight: float) -> list[tuple[str, float]]:
    if len(line) <= _MAX_PASSAGE:
        quoted = [(quote, min(weight, _QUOTATION)) for quote in _QUOTED.findall(line)]
        return [(sentence.strip(), weight) for sentence in _SENTENCE_BREAK.split(_QUOTED.sub("", line))] + quoted
    sentences = dict.fromkeys(_SENTENCE_BREAK.split(line))
    # A long line may be a whole turn that lost its line breaks, so each piece is judged by itself.
    pieces = dict.fromkeys(piece.strip() for sentence in sentences for piece in _PIECE.findall(sentence))
    prose = max(weight, 0.5)
    return [(piece, _PASTED if _MACHINE.search(piece) else prose) for piece in pieces]


def _weigh(pieces: list[tuple[str, float]]) -> list[Passage]:
    passages, announced = [], False
    pieces = [piece for piece in pieces if piece[0]]
    for place, (text, weight) in enumerate(pieces):
        if weight > _PASTED:
            label = _LABEL.match(text)
            text = text[label.end() :] if label else text
            if label or announced:
                weight = 4.0
            elif _STANDING.match(text):
                weight *= 0.1
            else:
                weight *= (1.0 if 0 < place < len(pieces) - 1 else 1.6) * (1.5 if _PERSONAL.search(text) else 1.0)
        announced = not text
        if text:
            passages.append(Passage(text, place, weight))
    return passages
