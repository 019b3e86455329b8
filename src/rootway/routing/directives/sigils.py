"""`@name`, `#name` and "the name mission", where they stand in no frame."""

from collections.abc import Sequence

from rootway.routing.directives import scope
from rootway.routing.directives.clauses import Finding
from rootway.routing.directives.naming import Naming
from rootway.routing.directives.phrases import NOTATION
from rootway.routing.directives.tokens import ASIDE

_SPOKEN_OF = NOTATION.compile("""
    said | says | told | wrote | asked | suggested | replied | mentioned | means | gave (me | us) | keeps | decorator
    | annotation | hashtag | channel | syntax | (does | did) (not work | nothing) | is (not working | what | how)
    | (is | was) [just | not] (a | an | the | my | our | their) [_] (decorator | annotation | handle | tag | hashtag
        | alias | name | username | channel | typo)
""")
_REPORTED_ON = NOTATION.compile("already | gave | sent | flagged | found | did | had | was | has | tag | label")
_TAKES_AN_OBJECT = NOTATION.compile("""
    the | a | an | my | our | your | their | his | her | at | by | from | of | on | in | to | with | for | about
    | like | as | or
    | is | am | are | was | be | me | us | him | them | you | not | never | no | than | called | named | mention | tag
    | tagged
    | follow | type | use | used | using | ping | pinged | ask | cc | email | contact | dm | add | remove | SAID
    | twitter | instagram | x | slack | discord | telegram | github | tiktok | handle | username
""")
_NEGATED = NOTATION.compile("not | never | no | without | nothing | forget | like | unlike | as | than")
_ASKED = NOTATION.compile(", (ORDER | (is | are | does | did) !(it | that))")
_ASKING_ABOUT = frozenset(("what", "how", "where", "when", "has", "did", "is"))
_ENDS_SENTENCE = NOTATION.compile("[please | thanks] (. | $ | , | >)")


def is_spoken_of(words: Sequence[str], end: int) -> bool:
    return bool(_SPOKEN_OF.ends(words, end))


def fit_sigil(words: Sequence[str], naming: Naming) -> Finding:
    start, end = naming.start, naming.end
    if not scope.is_unasserted(words, start):
        if (
            naming.titled
            and len(naming.missions) == 1
            and start == scope.skip_lead(words, 0)
            and _ASKED.ends(words, end)
        ):
            return Finding("assign", naming.missions, start, end, points="forward")
        if naming.sigil != "@":
            if _refers(words, naming):
                return Finding("refer", naming.missions, start, start)
        elif _addresses(words, naming) and not is_spoken_of(words, end) and not scope.is_withdrawn(words, end):
            return Finding("assign", naming.missions, start, end, points="forward")
    return Finding("mention", naming.missions, start, end if naming.sigil == "@" else start)


def _refers(words: Sequence[str], naming: Naming) -> bool:
    """The mission is the topic, and not the source or the foil of some other request."""
    sentence = scope.sentence_start(words, naming.start)
    if _NEGATED.within(words, max(sentence, naming.start - 6), naming.start):
        return False
    if naming.titled and words[sentence] in _ASKING_ABOUT:
        return True
    opens_with_sigil = naming.sigil and naming.start == 0
    return not is_spoken_of(words, naming.end) and bool(opens_with_sigil or not _REPORTED_ON.ends(words, naming.end))


def _addresses(words: Sequence[str], naming: Naming) -> bool:
    """An `@name` speaks to the mission when it opens a clause or is tacked on to the end of one."""
    start = naming.start
    if scope.skip_lead(words, scope.sentence_start(words, start)) == start or words[start - 1] in (
        ",",
        "-",
        "<",
        ">",
        ASIDE,
    ):
        return True
    if naming.everyday and words[start - 1] in ("working", "staying", "stuck", "back", "dinner", "lunch", "meet"):
        return False
    return bool(_ENDS_SENTENCE.ends(words, naming.end)) and not _TAKES_AN_OBJECT.ends(words, start - 1)
