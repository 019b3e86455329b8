"""Whether the words around a frame take away its force: reported, supposed, negated, put off or taken back."""

from collections.abc import Sequence

from rootway.routing.directives.phrases import NOTATION

_LEAD = NOTATION.compile("LEAD")
_REPORTING = NOTATION.compile("""
    SAID !([me | us | in] (about | for | WH | if)) | (he | she | they) (wants | want | wanted) (me | us | you | this
        | it)
    | according to | in (his | her | their | _ is) words | repeat after me | for (example | instance) | e.g | such as
    | the (phrase | words | command | saying) | (things | stuff | something | lines) like
    | (is | are | was | were | be | go | goes | went | like | with | of | as) (, | -)
""")
_OWN_REPORT = NOTATION.compile(
    "(i | we) [just | already | would] (said | say) | i am (asking | telling) you | i was asking"
)
# These count only where they open a clause.
_SUPPOSING = NOTATION.compile("""
    (if | unless) !(you (can | could | would | do not mind) STOP | possible | i (say | tell | change) | told otherwise)
    | (when | whenever | once) !(is | are | was | were | do | does | did | can | should | will
        | you (can | get a | have a) | i !(say | tell | am | give | ask | get))
    | supposing | assuming | provided | in case | in theory | otherwise | should (it | that | they | this) | what if
    | or | either | failing that | worst case | as a last resort | next time | later | eventually | someday
    | (normally | usually | sometimes | previously | yesterday | last time | after that | afterwards | tomorrow) ,
    | per (the | my | our | _ is)
    | [the | a | his | her | their | our] [!(WORK | need) _] (phrase | sentence | slogan | motto | headline | caption
        | quote | command | advice | policy | instructions | suggestion | subject | title | line | joke | tagline)
        [idea] (, | -)
""")
_FORBIDDING = NOTATION.compile("""
    (do not | never | (must | should | can | will) not | not to) [ever] (, | - | <) | never ever
    | under no circumstances | on no account | no way (, | -) | (to | would | could | might) (, | - | <)
""")
# "And" carries an earlier subject, modal or negation over to the next verb.
_CARRIED = NOTATION.compile("""
    not | never | no | (i | we) !(need | want | think | have | am) | they | he | she | people | to WORK
    | (should | would | could | might) !(you)
""")
_ATTRIBUTING = NOTATION.compile("""
    (_){1,5} SAID (STOP | and | but | to (me | us) | (me | us) STOP | yesterday | earlier | in | on)
    | SAID (the | my | our | _ STOP) | according to | or so | appears | shows up | means
    | (is | was) (what | how | all | not) | was (the | a | an | his | her | their)
    | (if | unless) !(you | possible | i (say | tell | change) | told | that is (ok | fine))
    | [but] (only | not) (if | when | after | until | once) | [but] not (yet | now) | or (not | maybe)
""")
_PUT_OFF = NOTATION.compile("""
    (_){1,3} (it | this | that) (if | when | later | tomorrow | next time)
    | (_){0,6} (unless | only if | if (it | that) (fails | does not))
""")
_TAKEN_BACK = NOTATION.compile("""
    [actually | wait | no | oh | on second thought] [,] (never mind | scratch that | forget (that | it) | jk
        | [just] kidding | do not [do that] | ignore that | cancel that | actually no | wait no | no way | as if
        | why would (i | we) | i do not think so | nah | nope) STOP
    | [% | ~] (that | this | the above) (is | was) (what | how) (_){1,5} (SAID | sent | put | got | received)
    | (that | this | the above) (is | was) (a quote | from (_){1,4} STOP) | (his | her | their) words
    | what does that (mean | even mean) | translate that | how do (you | i) say that
    | (is | does) that (sound | read | grammatical | polite | rude | too (rude | blunt | formal) | a good (_){1,2} STOP)
""")
_FEW_WORDS = 6
_PAUSES = frozenset(",-<>")
_CLAUSE_OPENERS = frozenset((",", ".", "-", ":", "<", "and", "but", "so", "then", "only", "now", "ok", "please"))


def skip_lead(words: Sequence[str], at: int) -> int:
    """Where the pleasantries and punctuation that start at `at` end."""
    while end := _LEAD.longest(words, at):
        at = end
    return at


def sentence_start(words: Sequence[str], at: int) -> int:
    while at and words[at - 1] != ".":
        at -= 1
    return at


def is_unasserted(words: Sequence[str], at: int) -> bool:
    """Whether the sentence up to `at` reports, supposes or forbids what follows."""
    start = sentence_start(words, at)
    for place in range(start, at):
        opens = place == start or words[place - 1] in _CLAUSE_OPENERS
        if opens and _SUPPOSING.ends(words, place):
            return True
        if _REPORTING.ends(words, place) and not _is_own_report(words, place) and not _concludes(words, place, at):
            return True
    return _FORBIDDING.within(words, start, at)


def is_carried(words: Sequence[str], at: int) -> bool:
    """Whether the clause that "and" or "then" joins on at `at` inherits something that makes it no order."""
    return _CARRIED.within(words, sentence_start(words, at), at)


def is_put_off(words: Sequence[str], at: int) -> bool:
    return bool(_PUT_OFF.ends(words, at))


def clause_end(words: Sequence[str], at: int) -> int:
    """The end of a clause that has only a few words left, or else `at`."""
    return next((end for end in range(at, min(at + _FEW_WORDS, len(words))) if words[end] in _PAUSES), at)


def is_withdrawn(words: Sequence[str], end: int) -> bool:
    """Whether what follows a frame gives it to another speaker, sets it a condition or takes it back."""
    if words[end] in _PAUSES and _ATTRIBUTING.ends(words, end + 1):
        return True
    return any(
        (words[at] == "." or words[at] in _PAUSES) and _TAKEN_BACK.ends(words, at + 1)
        for at in range(end, len(words) - 2)
    )


def _is_own_report(words: Sequence[str], verb: int) -> bool:
    return any(verb + 1 <= end for at in range(max(verb - 2, 0), verb) for end in _OWN_REPORT.ends(words, at))


def _concludes(words: Sequence[str], verb: int, at: int) -> bool:
    """In "they say it is late, so ask billing" the conclusion is the operator's."""
    return "so" in words[max(verb + 3, at - 2) : at]
