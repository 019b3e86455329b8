"""`@name`, `#name` and "the name mission", where they stand in no frame."""

from collections.abc import Sequence

from rootway.routing.directives import scope
from rootway.routing.directives.clauses import Finding, skip_lead
from rootway.routing.directives.naming import Naming
from rootway.routing.directives.phrases import NOTATION

_SPOKEN_OF = NOTATION.compile("""
    SAID | decorator | annotation | handle | tag | hashtag | channel | alias | mention | syntax | account | label | means
    | (is | was) (a | an | the | not | what | how | just) | already | gave | sent | flagged | mentioned | found | did | had
    | was | has | keeps | does not | %
""")
_TAKES_AN_OBJECT = NOTATION.compile("""
    the | a | an | my | our | your | their | his | her | at | by | from | of | on | in | to | with | for | about | like | as | or
    | is | am | are | was | be | me | us | him | them | you | not | never | no | than | called | named | mention | tag | tagged
    | follow | type | use | used | using | ping | pinged | ask | cc | email | contact | dm | add | remove | SAID
""")
_NEGATED = NOTATION.compile("not | never | no | without | nothing | forget | like | unlike | as | than")
_ASKING_ABOUT = frozenset(("what", "how", "where", "when", "has", "did", "is"))
_ENDS_SENTENCE = NOTATION.compile("[please | thanks] (. | $ | , | >)")


def is_spoken_of(words: Sequence[str], end: int) -> bool:
    return bool(_SPOKEN_OF.ends(words, end))


def fit_sigil(words: Sequence[str], naming: Naming) -> Finding:
    start, end = naming.start, naming.end
    asked_about = naming.titled and words[scope.sentence_start(words, start)] in _ASKING_ABOUT
    if not scope.is_unasserted(words, start) and (asked_about or not is_spoken_of(words, end)):
        if naming.sigil == "@":
            if _addresses(words, naming) and not scope.is_withdrawn(words, end):
                return Finding("assign", naming.missions, start, end, points="forward")
        elif not _NEGATED.within(words, max(scope.sentence_start(words, start), start - 6), start):
            return Finding("refer", naming.missions, start, start)
    return Finding("mention", naming.missions, start, start)


def _addresses(words: Sequence[str], naming: Naming) -> bool:
    """An `@name` speaks to the mission when it opens a clause or is tacked on to the end of one."""
    start = naming.start
    if skip_lead(words, scope.sentence_start(words, start)) == start or words[start - 1] in (",", "-", "<", ">"):
        return True
    if naming.everyday and words[start - 1] in ("working", "staying", "stuck", "back", "dinner", "lunch", "meet"):
        return False
    return bool(_ENDS_SENTENCE.ends(words, naming.end)) and not _TAKES_AN_OBJECT.ends(words, start - 1)
