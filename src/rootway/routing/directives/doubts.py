"""Whether a frame that fits is about routing, or about the world: an errand, a place, a thing that the name names."""

from collections.abc import Sequence
from typing import Literal

from rootway.routing.directives.naming import Naming
from rootway.routing.directives.notation import END
from rootway.routing.directives.phrases import NOTATION
from rootway.routing.directives.rules import Fit, Rule
from rootway.routing.directives.scope import sentence_start, skip_lead

Sense = Literal["routing", "doubtful", "world"]
"""A doubtful frame counts only beside another directive."""

_EXPLICIT = NOTATION.compile("ALWAYS | EVERYTHING | FOR_THIS | NO | instead | this ITEM | one for")
_ALWAYS = NOTATION.compile("ALWAYS | EVERYTHING")
_RETHINKING = NOTATION.compile("RETHINK")
_OWNING_UP = NOTATION.compile("my (bad | mistake) | oops")
_DESCRIBING = NOTATION.compile("(good | great | nice | cool | fine | perfect | wrong | incorrect | right) §")
_DIAGNOSING = NOTATION.compile("""
    it is (a | an) § (problem | issue | thing | bug) | it is not § | THIS (is | was) for § [,] so
""")
_DENYING = NOTATION.compile("[this is | that is] not")
_NOT_WANTING = NOTATION.compile("want | need | have")
_CAUSING = NOTATION.compile("get § to _ !(this | it | that | these | the | a | an | me | my | our | up | at | into)")
_PLACING = NOTATION.compile("(put | take | bring | leave | keep | hold | file | log | park) (it | these | that | me)")
_RELOCATING = NOTATION.compile(
    "(WISH to | (can | could | may) (i | we)) (go | move | head | transfer) | (take | move) us"
)
_PERMITTING = NOTATION.compile("""
    (let | can | could) § ((see | work | come | go | get | use | spend | charge) !(on | through | over | to | this
        | if | WH) | take (more | longer | up to))
""")

_MOVING_IT = NOTATION.compile("""
    (SEND | move | take | bring | transfer | put | leave | get) (it | these) !(§ | all | ITEM)
    | it (belongs | goes | MUST go | should have (gone | been))
""")
_MEANS_ROUTING = NOTATION.compile("route | reroute | delegate | run")
_INTRODUCING = NOTATION.compile("""
    ((i | we | someone | somebody | (a | the | my) _) [have | just] (have | PAST) [up | in | out | off]
        | (there | here) is)
    (a | an | the | my | our | some | someone) !((_){0,2} INFORMATION)
    | (a | an | the | my) (_){1,2} (came | arrived | turned up)
""")
_SCHEDULING = NOTATION.compile("""
    (after | before | as soon as | once | when | at the (end | start) of | on (your | the) way) !(you (can | get a))
    | (afterwards | next | then | finally) [,] &(SEND)
""")
_ASKING_LEAVE = NOTATION.compile("(can | could | may) i")
_REBUKING = NOTATION.compile("wrong | useless | not | answer | reply | misunderstood")
_STORY_GOES_ON = NOTATION.compile("[,] (and | but | so | not | nobody | they | he | she | you | the)")
_AFTERTHOUGHT = NOTATION.compile("(. | <) not | not (_){0,2} § (please | though)")
_INSTEAD = NOTATION.compile("[,] just WORK")


def sense(rule: Rule, naming: Naming, words: Sequence[str], fit: Fit) -> Sense:
    if naming.marked or rule.kind == "mention":
        return "routing"
    if _is_no_name(rule, naming, words, fit) or _is_errand(naming, words, fit):
        return "world"
    if rule.firmness == "firm" or rule.kind == "bare":
        return "routing"
    if naming.slipped and (rule.firmness == "loose" or _has_article(naming, words)):
        return "routing" if words[fit.end] == ":" or _ALWAYS.within(words, fit.clause, fit.end) else "world"
    if not _is_ordinary_speech(rule, naming, words, fit) or _is_explicit(rule, naming, words, fit):
        return "routing"
    return "doubtful" if rule.kind in ("exclude", "correct") or _gives_a_reason(naming, words, fit) else "world"


def _is_no_name(rule: Rule, naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    """Whether the word is there for its own meaning, whatever else the turn says."""
    after = words[naming.start + 1]
    if naming.spoken or (naming.idiom and rule.firmness != "firm" and after != "to"):
        return True
    if fit.frame == naming.start and _DESCRIBING.ends(words, naming.start - 1):
        return True
    if rule.kind == "bare":
        return naming.slipped or _has_article(naming, words)
    if fit.frame == naming.start and after in ("please", "can", "could", "would") and rule.firmness != "firm":
        # "Weather please" asks for the weather, and a name with nothing else said only picks it.
        return naming.everyday or (fit.clause == 0 and _is_all_said(words, naming.start + 1))
    return False


def _is_errand(naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    """Whether "it" is some thing and not the turn, as in "I found a wallet, hand it to security"."""
    if not _MOVING_IT.ends(words, fit.frame) or _MEANS_ROUTING.ends(words, fit.frame):
        return False
    if not _follows_content(words, fit) or _RETHINKING.within(words, fit.clause, fit.frame):
        return False
    return (
        (naming.everyday and words[fit.clause] != "but" and words[fit.frame] != "assign")
        or _INTRODUCING.within(words, 0, fit.clause)
        or _ASKING_LEAVE.within(words, fit.clause, fit.frame)
        or any(_SCHEDULING.ends(words, at) for at in (sentence_start(words, fit.frame), fit.frame - 1))
    )


def _is_ordinary_speech(rule: Rule, naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    article = _has_article(naming, words)
    if _gives_a_reason(naming, words, fit) or _PERMITTING.ends(words, fit.frame):
        return True
    if _RELOCATING.within(words, fit.clause, naming.start):
        return True
    if rule.firmness == "plain":
        placed = _PLACING.ends(words, fit.frame) or _CAUSING.ends(words, fit.frame)
        return naming.everyday and bool(article or placed)
    if rule.kind == "exclude":
        return _declines_a_thing(naming, words, fit)
    if naming.everyday or article:
        return True
    if rule.kind == "correct":
        # "I asked for housekeeping, and nobody came" tells a story.
        if _follows_content(words, fit):
            return not _REBUKING.within(words, 0, fit.clause)
        return bool(_STORY_GOES_ON.ends(words, fit.end)) and not _is_all_said(words, fit.end)
    return False


def _gives_a_reason(naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    """Such as "it is for security" and "it is a design problem"."""
    return (naming.purpose and words[fit.frame] in ("for", "it", "without")) or bool(_DIAGNOSING.ends(words, fit.frame))


def _declines_a_thing(naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    """A terse exclusion opens the turn or is set off from it, and steers a request. "Skip onboarding" is none."""
    if "today" in words[fit.frame_end : fit.end]:
        return True
    if _follows_content(words, fit):
        return naming.everyday or not _AFTERTHOUGHT.within(words, fit.frame - 1, fit.end)
    if _INSTEAD.ends(words, fit.end):
        return naming.everyday
    if _DENYING.ends(words, fit.frame):
        return naming.everyday
    everyday = naming.everyday and words[fit.frame] != "exclude"
    unwanted = _NOT_WANTING.within(words, fit.frame, fit.frame_end)
    return everyday or unwanted or _has_article(naming, words) or _is_all_said(words, fit.end)


def _is_explicit(rule: Rule, naming: Naming, words: Sequence[str], fit: Fit) -> bool:
    if ":" in words[fit.end - 1 : fit.end + 1] or _OWNING_UP.within(words, 0, fit.frame):
        return True
    if rule.kind == "correct" and not _has_article(naming, words) and _RETHINKING.within(words, fit.clause, fit.frame):
        return True
    # The "no" of "no housekeeping" is part of the frame, and rejects nothing.
    start = fit.frame + 1 if words[fit.frame] == "no" else fit.clause
    return _EXPLICIT.within(words, start, fit.end)


def _has_article(naming: Naming, words: Sequence[str]) -> bool:
    return naming.start > 0 and words[naming.start - 1] == "the"


def _follows_content(words: Sequence[str], fit: Fit) -> bool:
    return skip_lead(words, 0) < fit.clause


def _is_all_said(words: Sequence[str], at: int) -> bool:
    return words[skip_lead(words, at)] == END[0]
