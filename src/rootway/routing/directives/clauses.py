"""Fits the grammar's frames to the clause around a name."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rootway.routing.directives import scope
from rootway.routing.directives.naming import Naming
from rootway.routing.directives.notation import END, Pattern
from rootway.routing.directives.phrases import NOTATION
from rootway.routing.directives.rules import NORMAL_AGAIN, RELEASE, RULES, WRONG, Kind, Rule
from rootway.routing.directives.tokens import ASIDE

_LONGEST_FRAME = 14
_REACH = 28
"""How many words before a name its clause, with the lead-in, may start."""

_PAUSES = frozenset((",", ".", "-", ":", "<", ">", "~", ASIDE))
_CONJUNCTIONS = frozenset(("and", "but", "so", "then", "→"))
_LEAD = NOTATION.compile("LEAD")
_TAIL = NOTATION.compile("([, | - | <] TAIL){0,5}")
_CLOSED = NOTATION.compile("STOP | → | and | but | because | since | so | not | cause")
_RUNS_ON = NOTATION.compile(
    """to WORK | for | as (it | they | this | i) | !(is | are | does | who) QUESTION | it is | they | i | we | my | the
        | need | before """
)
_ALWAYS = NOTATION.compile("ALWAYS | EVERYTHING !(, | but | except | other | besides | apart)")
_EXPLICIT = NOTATION.compile("ALWAYS | EVERYTHING | FOR_THIS | NO | instead | this ITEM")
_REJECTING = NOTATION.compile("NO")
_OF_ROUTING = NOTATION.compile("mission | bot | agent | routed | routing | misrouted | mis-routed | sent")
_ORDER = NOTATION.compile("ORDER")
_GUESSING = NOTATION.compile("(maybe | perhaps | probably) § !(MUST)")
_RETHINKING = NOTATION.compile("RETHINK")
_BACKWARD = NOTATION.compile("that | last | previous | instead")
_FORWARD = NOTATION.compile("this | these | following | next")
_CONTENT_HANDED_ON = NOTATION.compile(
    "!(route | assign | delegate) _ (it | that | me | us) | use | try | ask | go | switch"
)
_SETS_RIGHT = NOTATION.compile("my (bad | mistake) | oops | wrong PLACE | was not for | , not")
_DIAGNOSING = NOTATION.compile("it is (a | an) § (problem | issue | thing | bug)")
_CAUSING = NOTATION.compile("get § to _ !(this | it | that | these | the | a | an | me | my | our | up | at | into)")
_PLACING = NOTATION.compile("(put | take | bring | leave | keep | hold | file | log | park) (it | these | that | me)")
_SENDING_IT = NOTATION.compile("(send | ship | move | throw | toss | chuck | run) (it | these)")
_RULES_BY_WORD = {
    word: [rule for rule in RULES if word in rule.frame.first] for word in {w for r in RULES for w in r.frame.first}
}


class Finding(NamedTuple):
    kind: Kind | Literal["refer", "wrong", "normal"]
    missions: tuple[str, ...]
    start: int
    end: int
    """The words to take out of the request."""
    lasting: bool = False
    rejecting: bool = False
    """It opens with a no."""
    rethinking: bool = False
    """It opens with any sign of second thoughts."""
    points: Literal["back", "forward"] | None = None
    """Whether it speaks of the last turn ("that") or of this one."""


class _Fit(NamedTuple):
    clause: int
    frame: int
    frame_end: int
    end: int


def skip_lead(words: Sequence[str], at: int) -> int:
    """Where the pleasantries and punctuation that start at `at` end."""
    while end := _LEAD.longest(words, at):
        at = end
    return at


def fit_name(words: Sequence[str], naming: Naming, last_end: int) -> Finding | None:
    """The directive, if any, in which a name stands. One may follow straight on from where the last one ended."""
    at = naming.start
    framed = [*words[:at], "§", *words[naming.end :]]
    starts = _frame_starts(framed, max(at - _REACH, 0), at)
    if last_end <= at and words[last_end] == "not":
        starts.setdefault(last_end, last_end)
    nearest = max(scope.sentence_start(framed, at), at - _LONGEST_FRAME)
    tries = [(rule, start) for start in starts if start >= nearest for rule in _RULES_BY_WORD.get(framed[start], ())]
    for rule, start in sorted(tries, key=lambda pair: pair[0].rank):
        for fit in _fits(rule, framed, starts[start], start, at):
            if _suits(rule, naming, framed, fit) and _has_force(rule, framed, fit):
                finding = _finding(rule.kind, naming.missions, framed, fit)
                return finding._replace(end=fit.end + naming.end - at - 1)
    return None


def fit_nameless(words: Sequence[str]) -> Iterator[Finding]:
    """Releases and corrections that name no mission."""
    frames: tuple[tuple[Literal["wrong", "release", "normal"], Pattern], ...] = (
        ("wrong", WRONG),
        ("release", RELEASE),
        ("normal", NORMAL_AGAIN),
    )
    for start, clause in _frame_starts(words, 0, len(words) - 3).items():
        for kind, frame in frames:
            ends = (_closing(words, end, runs_on=True) for end in frame.ends(words, start))
            end = max(filter(None, ends), default=None)
            if end and not scope.is_unasserted(words, start) and not scope.is_withdrawn(words, end):
                sure = _OF_ROUTING.within(words, start, end) or words[skip_lead(words, end)] == END[0]
                yield Finding(kind, (), clause, end, rejecting=sure)


def _frame_starts(words: Sequence[str], first: int, last: int) -> dict[int, int]:
    """Each place where a frame may start, with the start of its clause."""
    starts: dict[int, int] = {}
    for at in range(first, last + 1):
        if at not in starts and (at == 0 or words[at - 1] in _PAUSES or words[at] in _CONJUNCTIONS):
            starts[at] = at
        if at in starts:
            for end in _LEAD.ends(words, at):
                if end <= last:
                    starts.setdefault(end, starts[at])
    return starts


def _fits(rule: Rule, words: Sequence[str], clause: int, start: int, name: int) -> Iterator[_Fit]:
    if rule.place == "address" and clause:
        return
    if start == name and words[name - 1] in ("to", "you", "i", "we", "us", "and") and rule.place != "clause":
        return
    for frame_end in sorted(rule.frame.ends(words, start), reverse=True):
        if frame_end <= name:
            return
        if rule.place != "clause":
            yield _Fit(clause, start, frame_end, frame_end)
        elif end := _closing(words, frame_end, runs_on=rule.firmness != "loose" and rule.kind != "bare"):
            yield _Fit(clause, start, frame_end, end)
        elif rule.kind == "mention":
            yield _Fit(clause, start, frame_end, frame_end)


def _closing(words: Sequence[str], at: int, *, runs_on: bool) -> int | None:
    """Where the clause ends, if only modifiers stand between here and there."""
    for end in sorted(_TAIL.ends(words, at), reverse=True):
        pleaded = runs_on and end > at and words[end - 1] == "please"
        if pleaded or _CLOSED.ends(words, end) or ((runs_on or end > at) and _RUNS_ON.ends(words, end)):
            return end
    return None


def _suits(rule: Rule, naming: Naming, words: Sequence[str], fit: _Fit) -> bool:
    """Whether the frame is firm enough to show that this name means the mission."""
    if naming.marked or rule.kind == "mention":
        return True
    if naming.spoken or (naming.idiom and rule.firmness != "firm" and words[naming.start + 1] != "to"):
        return False
    article = naming.start > 0 and words[naming.start - 1] == "the"
    if rule.kind == "bare":
        return not article and not naming.slipped
    if fit.frame == naming.start and words[naming.start + 1] in ("please", "can", "could", "would"):
        # "Weather please" asks for the weather, and a name with nothing else said only picks it.
        return not naming.everyday and (fit.clause > 0 or words[skip_lead(words, naming.start + 1)] != END[0])
    if rule.firmness == "firm":
        return True
    if naming.slipped and (rule.firmness == "loose" or article):
        return words[fit.end] == ":" or _ALWAYS.within(words, fit.clause, fit.end)
    if rule.kind == "correct" and _SETS_RIGHT.within(words, 0, min(fit.end + 2, len(words) - 2)) and not article:
        return True
    if (naming.purpose and words[fit.frame] in ("for", "it")) or _DIAGNOSING.ends(words, fit.frame):
        doubtful = not _SETS_RIGHT.within(words, 0, fit.frame)
    elif rule.firmness == "loose":
        doubtful = naming.everyday or article
    else:
        doubtful = naming.everyday and (article or _is_about_a_thing(words, fit))
    return not doubtful or ":" in words[fit.end - 1 : fit.end + 1] or _EXPLICIT.within(words, fit.clause, fit.end)


def _is_about_a_thing(words: Sequence[str], fit: _Fit) -> bool:
    """Such as "put it in storage", "get music to play" and "the duvet is stained, send it to laundry"."""
    if _PLACING.ends(words, fit.frame) or _CAUSING.ends(words, fit.frame):
        return True
    return skip_lead(words, 0) < fit.clause and bool(_SENDING_IT.ends(words, fit.frame))


def _has_force(rule: Rule, words: Sequence[str], fit: _Fit) -> bool:
    if rule.kind == "mention":
        return True
    if scope.is_unasserted(words, fit.frame):
        return False
    if rule.kind in ("exclude", "disown"):
        return True
    if rule.place == "opening" and scope.is_put_off(words, fit.end):
        return False
    if _GUESSING.ends(words, fit.frame - 1) or not _may_be_joined(words, fit):
        return False
    return not scope.is_withdrawn(words, scope.clause_end(words, fit.end) if rule.place == "opening" else fit.end)


def _may_be_joined(words: Sequence[str], fit: _Fit) -> bool:
    """After "and" or "then", a frame is an order only if the sentence was one already."""
    sentence = scope.sentence_start(words, fit.frame)
    if words[fit.clause] not in ("and", "then") or fit.clause <= sentence:
        return True
    if scope.is_carried(words, fit.clause):
        return False
    if words[fit.clause - 1 : fit.clause + 1] == [",", "and"]:
        return True
    # In "print the invoice and send it to billing", "it" is the invoice.
    ordered = _ORDER.ends(words, skip_lead(words, sentence)) or words[fit.frame] in ("let", "have")
    return bool(ordered) and not _CONTENT_HANDED_ON.ends(words, fit.frame)


def _finding(kind: Kind, missions: tuple[str, ...], words: Sequence[str], fit: _Fit) -> Finding:
    back, forward = (pattern.within(words, fit.frame, fit.end) for pattern in (_BACKWARD, _FORWARD))
    return Finding(
        kind,
        missions,
        fit.clause,
        fit.end,
        lasting=_ALWAYS.within(words, fit.clause, fit.end),
        rejecting=_REJECTING.within(words, fit.clause, fit.frame),
        rethinking=_RETHINKING.within(words, fit.clause, fit.frame) or "instead" in words[fit.frame : fit.end],
        points="back" if back else "forward" if forward else None,
    )
