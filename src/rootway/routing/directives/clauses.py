"""Fits the grammar's frames to the clause around a name."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rootway.routing.directives import doubts, scope
from rootway.routing.directives.naming import Naming
from rootway.routing.directives.notation import END, Pattern
from rootway.routing.directives.phrases import NOTATION
from rootway.routing.directives.rules import NORMAL_AGAIN, RELEASE, RULES, WRONG, Fit, Kind, Rule
from rootway.routing.directives.scope import skip_lead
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
        | need | before (it | we | i)"""
)
_ALWAYS = NOTATION.compile("ALWAYS | EVERYTHING !(, | but | except | other | besides | apart)")
_REJECTING = NOTATION.compile("NO")
_OF_ROUTING = NOTATION.compile("mission | bot | agent | routed | routing | misrouted | mis-routed | sent")
_ORDER = NOTATION.compile("ORDER")
_GUESSING = NOTATION.compile("(maybe | perhaps | probably) § !(MUST)")
_RETHINKING = NOTATION.compile("RETHINK")
_BACKWARD = NOTATION.compile("that | last | previous | instead")
_FORWARD = NOTATION.compile("this | these | following | next")
_CONTENT_HANDED_ON = NOTATION.compile("!(route | delegate) _ (it | that | me | us) | use | try | ask | go | switch")
_RULES_BY_WORD = {
    word: [rule for rule in RULES if word in rule.frame.first] for word in {w for r in RULES for w in r.frame.first}
}


class Finding(NamedTuple):
    kind: Kind | Literal["refer", "wrong"]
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
    doubtful: bool = False
    """It counts only beside another directive."""


def fit_name(words: Sequence[str], naming: Naming, last_end: int) -> Finding | None:
    """The directive, if any, in which a name stands. One may follow straight on from where the last one ended."""
    at = naming.start
    framed = [*words[:at], "§", *words[naming.end :]]
    starts = _frame_starts(framed, max(at - _REACH, 0), at)
    if last_end <= at and words[last_end] == "not":
        starts.setdefault(last_end, last_end)
    nearest = max(scope.sentence_start(framed, at), at - _LONGEST_FRAME)
    tries = [(rule, start) for start in starts if start >= nearest for rule in _RULES_BY_WORD.get(framed[start], ())]
    found = None
    for rule, start in sorted(tries, key=lambda pair: pair[0].rank):
        if found and rule.kind == "bare":
            break
        for fit in _fits(rule, framed, starts[start], start, at):
            sense = doubts.sense(rule, naming, framed, fit)
            if sense == "world" or not _has_force(rule, framed, fit):
                continue
            finding = _finding(rule.kind, naming.missions, framed, fit)._replace(end=fit.end + naming.end - at - 1)
            if sense == "routing":
                return finding
            found = found or finding._replace(doubtful=True)
    return found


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


def _fits(rule: Rule, words: Sequence[str], clause: int, start: int, name: int) -> Iterator[Fit]:
    if rule.place == "address" and clause:
        return
    if start == name and words[name - 1] in ("to", "you", "i", "we", "us", "and") and rule.place != "clause":
        return
    for frame_end in sorted(rule.frame.ends(words, start), reverse=True):
        if frame_end <= name:
            return
        if rule.place != "clause":
            yield Fit(clause, start, frame_end, frame_end)
        elif end := _closing(words, frame_end, runs_on=rule.firmness != "loose" and rule.kind != "bare"):
            yield Fit(clause, start, frame_end, end)
        elif rule.kind == "mention":
            yield Fit(clause, start, frame_end, frame_end)


def _closing(words: Sequence[str], at: int, *, runs_on: bool) -> int | None:
    """Where the clause ends, if only modifiers stand between here and there."""
    for end in sorted(_TAIL.ends(words, at), reverse=True):
        pleaded = runs_on and end > at and words[end - 1] == "please"
        if pleaded or _CLOSED.ends(words, end) or ((runs_on or end > at) and _RUNS_ON.ends(words, end)):
            return end
    return None


def _has_force(rule: Rule, words: Sequence[str], fit: Fit) -> bool:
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


def _may_be_joined(words: Sequence[str], fit: Fit) -> bool:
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


def _finding(kind: Kind, missions: tuple[str, ...], words: Sequence[str], fit: Fit) -> Finding:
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
