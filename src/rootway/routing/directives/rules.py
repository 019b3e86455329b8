"""The grammar: each rule is one frame that a clause may fill, from its start, after any lead-in.

Because a frame must begin its clause, a negation, a subject or a "whether" in front of it stops it from matching.
"""

from typing import Literal, NamedTuple

from rootway.routing.directives.notation import Pattern
from rootway.routing.directives.phrases import NOTATION

Kind = Literal["assign", "stand", "release", "exclude", "correct", "disown", "bare", "mention"]
Place = Literal["clause", "opening", "address"]
Firmness = Literal["firm", "plain", "loose"]
"""A firm frame is about routing whatever the name. A plain one is too, unless an everyday name follows "the".
A loose one is also ordinary speech, so it takes no everyday name, no "the" and no slip without some further sign."""

_ASSIGNMENTS: list[tuple[Firmness, str]] = [
    ("firm", "ROUTE [IT] TO NAME"),
    ("plain", "SEND IT TO NAME | SEND [over] NAME THIS | (send | pass | forward) [over | on] to NAME"),
    ("plain", "(run | bounce) THIS (by | past | off) NAME | (take | bring | leave | turn) THIS TO NAME | leave THIS (with | for) NAME"),
    ("plain", "SEND THIS § is way | (put | get) (me | us) (through | over) to NAME | over to NAME"),
    ("plain", "(put | file | do | run | handle | treat | log | answer | process) IT (under | through | via) NAME"),
    ("plain", "(treat | tag | mark | route | handle | classify | count) IT as [a | an] § [ITEM | matter]"),
    ("loose", "(put | do | run | handle | stick | drop | answer) IT (in | into | with) NAME"),
    ("loose", "(move | switch | transfer | shift | connect | take | flip | swap) IT (TO | into | with) NAME"),
    ("loose", "(switch | swap | flip | change | jump | hop | go | head | move) (TO | into) NAME | back to NAME"),
    ("loose", "(use | try | pick | choose | select | go with) NAME | (talk | speak) (to | with) NAME | let me (talk | speak) to NAME"),
    ("plain", "(ask | consult | ping | involve | (check | confer) with | (loop | bring | pull | call) in) NAME"),
    ("plain", "(loop | bring | pull) NAME in | get NAME involved | (get | put | want | need) NAME (on | onto) IT"),
    ("firm", "(let | have | make) NAME TAKE_IT | (get | ask | tell | use | allow) NAME to TAKE_IT"),
    ("firm", "[i | we] (want | need | would like | would prefer | would love) NAME (to TAKE_IT | TAKING)"),
    ("firm", "NAME (MUST | will | to | gets to) [probably | really | just] [be the one to] TAKE_IT | NAME MUST be TAKING"),
    ("firm", "(can | could | would) NAME [please] TAKE_IT | i would rather NAME (TAKE_IT | TAKES | (handled | took | did) IT)"),
    ("plain", "NAME TAKES | (put | leave) NAME in charge [of IT] | § is (turn | job | call | up)"),
    ("plain", "IT (is | are) [really | definitely | more | probably] [one | meant | intended | a ITEM] (for | going to) NAME"),
    ("plain", "this ones for NAME | [here is | i have | got | i have got] [a | an | another] [quick] ITEM for NAME"),
    ("plain", "IT [MUST | will] (go | goes) TO NAME | (THIS | EVERYTHING) [ALWAYS] TO NAME"),
    ("plain", "IT (belongs | belong | (falls | goes | comes)) (in | to | with | under | on) NAME"),
    ("plain", "IT (MUST be | is | gets) (SENT TO | (handled | answered | done) (by | in | under)) NAME"),
    ("plain", "[i] (want | need | would like) IT [to be] (SENT TO | to go TO | (handled | answered | done) (by | in | under)) NAME"),
    ("plain", "THIS is [really | more [of] | definitely] ((a | an) § (ITEM | matter) | § (territory | is (ITEM | area | department | territory | call)))"),
    ("plain", "(mind | how about | try) SENDING IT TO NAME | would you mind SENDING IT TO NAME"),
    ("plain", "(mission | route | agent | assignee) (: | %) § | (set | change | switch) [the] mission to § | → §"),
]  # fmt: skip

# These run straight into the request, so nothing needs to close them.
_OPENINGS: list[tuple[Firmness, str]] = [
    ("plain", "(ask | tell) NAME to &(WORK _) | ask NAME &(WH | if | about | for) | (check with NAME | see what NAME (thinks | says | makes)) &(_)"),
    ("plain", "(have | let) § &([please | quickly | just] WORK _) | get § to &(WORK _) | (can | could) § [please] &(WORK _)"),
    ("plain", "(have | let) the § &(WORK (this | it | that | these | my | me | our)) | get the § to &(WORK (this | these | my | me | our))"),
    ("plain", "[i] (want | would like) § to &(WORK (this | it | that | these | my | me | our | at | into) | TAKE _)"),
    ("loose", "use § to &(WORK _) | (switch | go | hop | jump) (TO | into) § and &(WORK _)"),
    ("loose", "(under | via | using | as | in | with | for | to | through) § (, | -) &([please] WORK _ | QUESTION)"),
    ("loose", "(under | via | using) § &([please] WORK _ | QUESTION)"),
    ("plain", "(for | to | under | via | attn [:] | attention [:]) NAME (: | -) &(_) | < [for | to] § > &(_)"),
]  # fmt: skip

# Being spoken to. These count only at the very start of the turn.
_ADDRESSES: list[tuple[Firmness, str]] = [
    ("plain", "§ [please] : | § (- | →) &(WORK _ | QUESTION | please | the | my | i | we | need)"),
    ("plain", "§ [please] , &([please] WORK _ | QUESTION | please _ | over to you | you are up | this [one] is (yours | for you) | quick ITEM)"),
    ("loose", "§ - &(_ _) | § please (, | . | -) &(_) | § . &([please] WORK _ | QUESTION)"),
    ("plain", "(hey | hi | yo | dear | hello) § (, | . | - | &([please] WORK _ | QUESTION)) &(_)"),
]  # fmt: skip

_STANDING: list[tuple[Firmness, str]] = [
    ("loose", "STAY (in | with | on | to | under | using) NAME | keep (using | (talking | speaking) to) NAME | default to NAME"),
    ("plain", "(keep | hold | leave) (me | us | EVERYTHING) (in | with | on | under) NAME"),
    ("loose", "keep (this | it | things) (in | with | on | under) NAME | keep NAME (on | active) | only use NAME"),
    ("firm", "(keep | continue | carry on) SENDING [IT] TO NAME | IT (stays | remains | MUST stay) (in | with | on) NAME"),
    ("plain", "(lock | pin | tie | bind | fix | park | dedicate) [IT] (to | on | onto | in | into | in to | with | on to) NAME"),
    ("plain", "(lock in | pin) NAME | lock NAME in | (set | switch) (THREAD | the default) to NAME"),
    ("plain", "(make | set | use | keep) NAME [as] (the | my | our) default [mission] | NAME is (the | my) default"),
    ("plain", "THREAD is [now] (all | only) [for] NAME | THREAD is [a] § [only | conversation]"),
]  # fmt: skip

_RELEASES: list[tuple[Firmness, str]] = [
    ("plain", """(stop | quit | no need to keep | (do not | no longer) (have | need) to keep)
        (using | (sticking | defaulting | talking) (to | with) | staying (in | with | on) | SENDING [IT] TO
        | (forcing | pinning | locking) [IT] [to]) NAME"""),
    ("plain", """(no need | (do not | no longer) (have | need)) to (stay | stick | remain) (in | with | on | to) NAME
        | [you] (do not | no longer) (have | need) to (stay | stick | keep using) [in | with | on | to] NAME"""),
    ("plain", "(unpin | unlock | release | unstick | unassign | unset) [IT] [from] NAME"),
    ("plain", "(drop | lift | remove | clear | end | cancel | release | undo) the § (lock | pin | default | assignment | rule | override)"),
    ("loose", "[(we | i) (are | am)] (done | finished) with NAME | (exit | leave | (get | come) out of) NAME | [that is] enough [of] NAME"),
]  # fmt: skip

_EXCLUSIONS: list[tuple[Firmness, str]] = [
    ("plain", """(do not [ever] | never) ((SEND | put | move | switch | take | file | go) [IT] (TO | in | into | under) NAME
        | (use | ask | involve | include | pick | choose | consult | (loop | bring | pull) in | bother | try) NAME [with THIS]
        | (let | have) NAME TOUCH | (loop | bring | pull | drag | get) NAME (in | into IT | involved) | let IT go TO NAME
        | SEND NAME THIS | treat THIS as [a | an] § [ITEM])"""),
    ("plain", """[i | we] (do not want | would rather not have | would prefer not to have)
        (NAME [to] [TAKING | TOUCH] | IT (going | to go | SENT | ending up) (TO | in) NAME | IT (handled by | in | near) NAME)"""),
    ("firm", "(keep | leave) NAME (out [of IT] | (away | well away) [from IT] | off [of] [IT]) | count NAME out"),
    ("firm", "keep IT (away from | out of | off | clear of | from) NAME | (steer | stay | keep) (clear of | away from | out of) NAME"),
    ("plain", "(skip | avoid | exclude | bypass | omit | (leave | rule) out | without [using | involving | asking]) NAME"),
    ("loose", "(no | no more | ignore | forget | ban | block | mute) NAME"),
    ("firm", """[(use | pick | SEND IT to | IT can go to)] (anything | anyone | anybody | anywhere | any (PLACE | one) | whoever
        | (someone | something | somewhere) [else]) [,] (but [not] | except [for] | other than | besides | apart from) NAME"""),
    ("plain", "(not | never) [for | to | in | via | through | one for | a ITEM for] NAME | (instead of | rather than) NAME"),
    ("plain", "[THIS is] not (a | an) § (ITEM | matter) | THIS is not ([one | meant | a ITEM] for NAME | § is ITEM)"),
    ("firm", "IT MUST_NOT ((go | be SENT) TO | (be handled by | end up (in | with) | reach | belong (in | to | with))) NAME"),
    ("firm", "NAME MUST_NOT TOUCH | NAME (stays | MUST stay | is) (out [of IT] | off limits | off-limits | excluded) | nothing (goes | MUST go) TO NAME"),
]  # fmt: skip

_CORRECTIONS: list[tuple[Firmness, str]] = [
    ("plain", "[i] [actually | really] (meant | intended) [THIS] [to (say | ask | use | go to) | to SEND [THIS] to | for] NAME"),
    ("loose", "i (wanted | was (asking | after | talking to | asking for) | asked for | said) [THIS] [for | in | to go to] NAME"),
    ("loose", "THIS was [actually | really] (for | one for) NAME"),
    ("plain", "[THIS] [was | is] [actually | really] (meant | intended | supposed) (for | to (go TO | be [for | in | handled by])) NAME"),
    ("plain", "THIS was [actually | really | more [of]] ((a | an) § (ITEM | matter) | a ITEM for NAME | § is ITEM)"),
    ("firm", """[THIS] (should (have | of) | ought to have | needed to) (gone | go | went | been [SENT] | landed | ended up)
        [TO | for | in | with | under | (handled | answered) by] NAME | THIS belonged (in | to | with | under) NAME"""),
    ("firm", "NAME (should (have | of) | was (supposed | meant) to) (_){1,3} THIS [up] | NAME was the right (one | PLACE)"),
    ("firm", "[you | i] should (have | of) (SENT THIS TO | used | asked | picked | chosen | put THIS (in | under)) NAME"),
    ("plain", "(redo | retry | rerun | re-run | try) [THIS] [again] (in | with | under | via | as) NAME | (reroute | reassign | redirect) [that | it] to NAME"),
]  # fmt: skip

_DISOWNINGS: list[tuple[Firmness, str]] = [
    ("plain", "THIS was (not | never) [meant | supposed to go | one] (for | to) NAME | THIS was not (a | an) § ITEM"),
    ("firm", "[THIS | you] should (not | never) have (gone | been SENT | SENT THIS) TO NAME | i did not mean [THIS for] NAME"),
    ("firm", "why did (THIS go | you SEND THIS) TO NAME | NAME (was | is) the wrong (PLACE | one | call | choice)"),
]  # fmt: skip

_MENTIONS: list[tuple[Firmness, str]] = [
    ("plain", """(like | as | per what | following what) (we | i | you) [already | just] (_){1,3} (in | with | under | to) NAME
            [earlier | before | yesterday | last _]
        | (like | as) (discussed | mentioned | agreed | noted) (in | with | under) NAME [earlier | before | yesterday]
        | (like | as) NAME (said | suggested | mentioned | noted | pointed out) [earlier | before | yesterday]"""),
    ("firm", """(no (need | point | reason | sense | use) [to | in | for] | [you] (do not | need not) [have to | need to | bother]
            | never mind | forget [about] | rather than | instead of | [it is] not worth
            | [i] (never | did not) (said | say | asked | ask | told | tell)
            | [i am | this is] not [me] (asking | telling | saying) | [i] was (going | about) to)
        (_){0,4} (SEND | SENDING | ask | asking | get | getting | have | having | let | use | using | switch | switching
            | involve | involving | loop | looping | bring | bringing | bother | bothering) (_){0,3} §
        [[to] TAKE_IT | involved | in | on THIS | yet]"""),
]  # fmt: skip

WRONG = NOTATION.compile("""
    [THIS (is | was) | you (picked | chose | used | got) | THIS went to] [the] (wrong | incorrect | bad) PLACE
    | you (SENT | put | filed) THIS (to | in | under) the wrong (PLACE | one) | THIS (ended up | landed) in the wrong PLACE
    | [THIS (was | got | is) | you] (misrouted | mis-routed | misfiled) [THIS] | you routed THIS (wrong | wrongly | incorrectly)
    | [THIS (is | was)] not the right PLACE | THIS (was | got) routed (wrong | wrongly | incorrectly)
""")
RELEASE = NOTATION.compile("""
    [(go | switch | get | going | revert | return | set IT) [back] to | back to | resume | use | restore | turn on | enable]
        ([the] (normal | automatic | auto | regular | usual | default | standard) routing
        | routing (normally | automatically | as (usual | normal) | [IT] (yourself | by yourself | on your own)))
    | (route | SEND IT) [IT] (normally | automatically | as (usual | normal) | freely | yourself
        | (wherever | however | as | where) (you | it | they) (_){1,3})
    | (use | (go | switch) [back] to | back to) auto [mode] | auto route | resume routing | turn [auto] routing back on
    | [you] (pick | choose | decide) (the (mission | missions | route) | where (things | IT) (go | goes)) [yourself]
    | (go back to | resume) (picking | choosing | deciding) [the (mission | missions) | missions] [yourself | for yourself | on your own]
    | (release | clear | drop | cancel | end | remove | lift | undo | forget) (the | that | my)
        (standing (assignment | order | instruction | rule) | (mission | routing) (lock | pin | override) | pinned mission)
    | (unpin | unlock | release) (THREAD | the mission) | unpin
""")
NORMAL_AGAIN = NOTATION.compile("""
    [go | switch] back to (normal | automatic | default) | you (pick | choose | decide) &(again | ALWAYS)
    | (drop | release | lift) the (lock | pin)
""")
"""Might also be a request, such as for a device's settings, so it stays in the text."""


class Rule(NamedTuple):
    kind: Kind
    firmness: Firmness
    frame: Pattern
    place: Place
    rank: int
    """Of two rules that fit, the lower rank wins."""


_TABLES: list[tuple[Kind, Place, list[tuple[Firmness, str]]]] = [
    ("release", "clause", _RELEASES),
    ("disown", "clause", _DISOWNINGS),
    ("exclude", "clause", _EXCLUSIONS),
    ("mention", "clause", _MENTIONS),
    ("correct", "clause", _CORRECTIONS),
    ("stand", "clause", _STANDING),
    ("assign", "clause", _ASSIGNMENTS),
    ("assign", "opening", _OPENINGS),
    ("assign", "address", _ADDRESSES),
    ("bare", "clause", [("plain", "[it is | try | make that | more like] NAME")]),
]
RULES = [
    Rule(kind, firmness, NOTATION.compile(frame), place, rank)
    for rank, (kind, place, table) in enumerate(_TABLES)
    for firmness, frame in table
]
