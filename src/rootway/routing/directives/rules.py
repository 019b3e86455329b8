"""The grammar: each rule is one frame that a clause may fill, from its start, after any lead-in.

Because a frame must begin its clause, a negation, a subject or a "whether" in front of it stops it from matching.
"""

from typing import Literal, NamedTuple

from rootway.routing.directives.notation import Pattern
from rootway.routing.directives.phrases import NOTATION

Kind = Literal["assign", "stand", "release", "normal", "exclude", "correct", "disown", "bare", "mention"]
"""`normal` is a release only where there is an order to end. `disown` says that the last turn was not that mission's,
and `bare` is a name alone."""
Place = Literal["clause", "opening", "address"]
Firmness = Literal["firm", "plain", "loose"]
"""A firm frame is about routing whatever the name. A plain one is too, unless an everyday name follows "the".
A loose one is also ordinary speech, so it takes no everyday name, no "the" and no slip without some further sign."""

_Table = list[tuple[Firmness, str]]

# Verb phrases that give a turn to a mission. After "do not" each one excludes, and after "I meant to" it corrects.
_HANDOVERS: _Table = [
    ("firm", "ROUTE [IT | this _] TO NAME | assign [:] § | ((let | have) NAME | make §) [be the one to] TAKE_IT"),
    ("firm", "(get | ask | tell | use | allow | trust) NAME to TAKE_IT | (give | let) NAME [have] ATTEMPT [IT]"),
    ("plain", "SEND IT TO NAME | SEND [over] NAME THIS | (send | pass | forward | sending) [over | on] to NAME"),
    ("plain", "(throw | toss | chuck | fire | point | aim | direct) IT at NAME | SEND IT § is way"),
    ("plain", """(dump | drop | put | land) THIS (on | onto) § | put THIS (in front of | before) NAME
        | put THIS in § is (hands | queue | lap)"""),
    ("plain", "make NAME (responsible for | the owner of | own) IT  | put IT on § is plate"),
    ("plain", "(run | bounce) THIS (by | past | off) NAME | (take | bring | leave | turn | put) THIS TO NAME"),
    ("plain", "leave THIS (with | for | up to) NAME | (flag | tag | mark | queue | earmark) THIS [up] for NAME"),
    ("plain", "(put | get | patch) (me | us) (through | over | on) to NAME | (have | get | let) IT REACH NAME"),
    ("plain", "get through to NAME | (be | get) (put | transferred | connected | routed) (TO | with) NAME"),
    ("loose", "get (me | us) §"),
    ("plain", "get THIS (over | through | across) to NAME | get THIS to §"),
    ("plain", "(put | file | log | run | TAKE) [IT] (under | through | via) NAME"),
    ("plain", "(treat | tag | mark | route | handle | classify | count | consider) IT as [a | an] § [ITEM]"),
    ("plain", "(ask | asking | consult | ping | involve | involving | (check | confer) with) NAME [about THIS]"),
    ("plain", "(loop | looping | bring | bringing | pull | call | tag | rope) (in NAME | NAME (in | into IT | on IT))"),
    ("plain", """get NAME involved | cc § on IT
        | (get | put) NAME (on | onto | in on) IT | (put | leave) NAME in charge [of IT]"""),
    ("plain", """(get | have) (NAME is VIEW | (a | an | some) VIEW from NAME)
        | (hear | get) (what NAME thinks | from §)"""),
    ("plain", "see what NAME (thinks | says | makes of THIS | has to say | can do | comes up with)"),
    ("loose", """(put | do | run | handle | stick | drop | answer | file | work on | open) IT (in | into | with
            | using) NAME"""),
    ("loose", "(move | switch | transfer | shift | connect | take | flip | swap) IT (TO | into | with) NAME"),
    ("loose", "(switch | switching | swap | flip | change | jump | hop | go | head | move) (TO | into) NAME"),
    ("loose", "(use | using | try | pick | choose | select | go with | (talk | speak) (to | with)) NAME"),
]  # fmt: skip
_HANDOVER = " | ".join(frame for _, frame in _HANDOVERS)

_ASSIGNMENTS: _Table = [
    *_HANDOVERS,
    ("firm", "WISH NAME ([to | could | would] TAKE_IT | TAKING | TAKES | (TAKEN | took | did) IT)"),
    ("plain", """WISH (§ FOR_THIS | NAME is VIEW | (a | an | some) VIEW from NAME | IT [to] REACH NAME
            | IT went TO NAME)"""),
    ("firm", """NAME (MUST | to) [be (the one | able) to] TAKE_IT | NAME MUST be [the one] TAKING
        | § will TAKE this [ITEM]"""),
    ("firm", """(can | could | would) !(the § do) NAME [please | maybe | be able to] TAKE_IT
        | (can | could) IT [please] REACH NAME"""),
    ("plain", """§ TAKES | § is (turn | up next | REMIT) | over to [you] [,] NAME | § is got this [ITEM]
        | § please"""),
    ("plain", "IT (is | are) [really | definitely | more | probably | all] [one | meant | intended | a ITEM] for NAME"),
    ("plain", "this ones for NAME | [here is | i have [got] | got] [a | an | another] [quick] ITEM for NAME"),
    ("plain", """!(it all | everything goes) IT [MUST | will | is] REACH NAME
        | everything REACH NAME &([,] TAIL | . | $)"""),
    ("plain", "(THIS | EVERYTHING) [ALWAYS] TO NAME | (MUST | needs to) go TO NAME"),
    ("plain", """(THIS is | [THIS] (sounds | looks | feels | seems) like) [really | more [of] | definitely] (a
            | an) § ITEM"""),
    ("plain", "[THIS] (sounds | looks | feels | seems) like (a ITEM | one | something) for NAME"),
    ("plain", "THIS is [really | definitely] NAME (territory | is [REMIT]) | [THIS] needs § is VIEW"),
    ("plain", "NAME is (the (right | best | correct) (PLACE | one) | the one FOR_THIS | best placed) [to TAKE_IT]"),
    ("plain", "(mission | route | agent | assignee) (: | %) § | (set | change | switch) [the] mission to § | → §"),
    ("loose", """back to NAME | let me (talk | speak) to NAME | (you are | we are) [now] (in | on) §
        | (for | to | via | through | under) § please"""),
    ("plain", "(straight | over | off) to NAME with THIS"),
    ("plain", "< (for | to | via) NAME | (do | answer | take) THIS as (a | an) § ITEM"),
    ("loose", "[i | we] (will be | am | are) (working | talking) (with | in | to) NAME &(ALWAYS)"),
    # A clause that points at the turn and holds no word of content is about routing, however it is worded.
    ("loose", """!(should | must | can | has | have (you | this) | SENT | TAKEN) (GLUE){0,4} this (GLUE){0,5}
        ((to | with | under | via | through | by | as | in | into | needs) § | (a | an) § ITEM)"""),
    ("loose", """(let | have | get | make | WISH | it is) § (to | be | i (want | need) | TAKE) (GLUE){0,5} (this
            | it) (GLUE){0,2}
        | § (MUST | to) (GLUE){1,5} this (GLUE){0,2}"""),
]  # fmt: skip

# These run straight into the request, so nothing needs to close them.
_OPENINGS: _Table = [
    ("plain", "(ask | tell) NAME to &(ORDER) | (ask | check with) NAME &(WH | if | about | for)"),
    ("plain", "see (what NAME (thinks | says | makes) &(_) | if § can &(ORDER))"),
    ("plain", "((have | let | can | could) [SOMEONE] § | get [SOMEONE] § to) &(ORDER) !(_ it is)"),
    ("plain", "((have | let) the § | get the § to) &(WORK (this | it | that | these | my | me | our))"),
    ("plain", "WISH § to &(WORK (this | it | that | these | my | me | our | at | into | something) | TAKE _)"),
    ("plain", "(WISH | get) § is VIEW (on | about) &(_)"),
    ("plain", "[i] would (like | love) § to &(ORDER) | § (should | needs to | can) &((look | dig) (at | into) _)"),
    ("loose", "use § to &(ORDER) | (switch | go | hop | jump) (TO | into) § and &(ORDER)"),
    ("loose", """(under | via | using | as | with | to | through) § (, | -) &(ORDER)
        | for § (, | -) &(!(WH) ORDER)
        | (under | via | using) § &(ORDER)"""),
    ("plain", "(for | to | under | via | attn [:] | attention [:]) NAME (: | -) &(_) | < [for | to] § > &(_)"),
    ("plain", "§ [please] , &(ORDER) | § &((can | could | would) you _ | please ORDER)"),
    ("plain", """§ (, | -) (over to you | you are up | this [one] is (yours | for you) | [you] TAKE_IT | all yours
            | your (turn | call | go)) &(STOP)"""),
]  # fmt: skip

# Being spoken to. These count only at the very start of the turn.
_ADDRESSES: _Table = [
    ("plain", "§ [please] [handle] : | § (- | →) &(ORDER | please | the | my | i | we | need)"),
    ("loose", """§ - &(!(or | and | which | that | not | like | especially | as | at | in | for | unlike | a
            | an | up | down) _ _) | § . &(ORDER) | § , &(please !(,) | my | we | need | there is | i (have | am | just)
        | quick ITEM)"""),
    ("plain", "[a | quick] § (question | query | request) (: | -) &(_)"),
    ("plain", "(hey | hi | yo | dear | hello) § (, | . | - | &(ORDER)) &(_)"),
]  # fmt: skip

_STANDING: _Table = [
    ("loose", "[we (are | will) | i will] STAY (in | with | on | to | under | using) NAME | default [IT] to NAME"),
    ("loose", "keep (using | (talking | speaking) to | (this | it | things) (in | with | on | under)) NAME"),
    ("loose", "keep NAME (on | active)  | (do not | never) leave §"),
    ("plain", "(keep | hold | leave) (me | us | EVERYTHING) (in | with | on | under) NAME"),
    ("plain", "(do not | never) (switch | move | route | go) [IT] (away from | out of | off) NAME"),
    ("firm", """(keep | continue | carry on) SENDING [IT] TO NAME
        | IT (stays | remains | MUST stay) (in | with | on) NAME"""),
    ("plain", """(lock | pin | tie | bind | fix | park | dedicate) [IT] (to | on | onto | in | into | in to
            | on to) NAME"""),
    ("plain", """(park | stick | set) EVERYTHING (with | on | to) NAME | EVERYTHING is §
        """),
    ("plain", "(lock in | pin) NAME | lock NAME in | (set | switch | change) (THREAD | (the | my) default) to NAME"),
    ("plain", "(make | set | use | keep) NAME [as] [the | my | our] default [mission] | NAME is (the | my) default"),
    ("plain", """THREAD is [now] ((all | only) [for] NAME | [a] § [only | conversation])
        | make this a § [only] conversation"""),
]  # fmt: skip

_RELEASES: _Table = [
    ("plain", """(stop | quit | no more | enough | (no need | [you] (do not | no longer) (have | need)) to keep)
        (using | (sticking | defaulting | talking) (to | with) | staying (in | with | on) | SENDING [IT] TO
        | (forcing | pinning | locking | keeping) [IT] [to | in | on]) (NAME !(for | from) | NAME for everything)"""),
    ("plain", """(no need | [you] (do not | no longer) (have | need)) to
        ((stay | stick | remain) (in | with | on | to) | SEND EVERYTHING TO) NAME"""),
    ("plain", "(unpin | unlock | release | unstick | unassign | unset) [IT] [from] NAME"),
    ("plain", """(drop | lift | remove | clear | end | cancel | release | undo) the (§ (PIN | rule | assignment)
            | PIN on NAME)"""),
]  # fmt: skip

# With no order to end, these are requests.
_LEAVINGS: _Table = [
    ("loose", """[(we | i) (are | am)] (done | finished) with NAME
        | [we can] (exit | leave | (get | come) out of | move on from) NAME"""),
    ("loose", "[that is] enough [of] NAME | that is (it | all) for NAME"),
]  # fmt: skip

_EXCLUSIONS: _Table = [
    ("plain", f"""(do not [ever | you dare] | never | let us not | not | avoid | refrain from | stop | no | without
        | i do not want (you to | to) | [you] (must | should) not | WISH [you | we] (did not | not [to])
        | (try | be sure) not to)
        ({_HANDOVER} | (include | bother | bug | trouble | drag | burden) NAME [with THIS | into IT]
                | (let | have) NAME TOUCH)"""),
    ("plain", """[i | we] (do not (want | need) | would (rather | prefer) not [to] have)
        (NAME [to] (TAKING | TOUCH) | IT [to] REACH NAME | IT (in | near) NAME)"""),
    ("loose", "[i | we] (do not (want | need) | would (rather | prefer) not [to] have) NAME"),
    ("firm", "WISH (NAME (did not | not [to] | does not) TOUCH | NAME (stayed | kept | left | stay) out [of IT])"),
    ("firm", """(keep | leave) NAME (out [of IT | of THREAD] | [well] away [from IT] | off [of] IT | off !(the | my))
        | count NAME out"""),
    ("firm", "(keep IT | take THIS) (away from | out of | off | clear of) NAME | keep IT from NAME"),
    ("firm", "(steer | stay | keep) (clear of | away from | out of) NAME"),
    ("plain", "(exclude | excluding | omit) NAME from IT | (bypass | rule out) NAME"),
    ("loose", "(skip | avoid | exclude | excluding | omit | leave out | without) NAME"),
    ("loose", """(no | no more | ignore | forget | ban | block | mute | minus | do IT without [using]) NAME"""),
    ("plain", "(answer [IT] without [involving | asking | using] | do IT without (involving | asking)) NAME"),
    ("firm", """[use | pick | ask | SEND IT [to] | IT can go [to]] (anything | anyone | anybody | anywhere | whoever
            | wherever | any (PLACE | one) | (someone | something | somewhere) [else])
        [,] (but [not] | except [for] | other than | besides | apart from) NAME"""),
    ("plain", "(not | never) (via | through | one for | a ITEM for) NAME"),
    ("loose", "(not | never) [for | to | in] NAME | (instead of | rather than) NAME | THIS is not §"),
    ("plain", "[THIS is] not (a | an) § ITEM | THIS is not ([one | meant | a ITEM] for NAME | § is REMIT)"),
    ("plain", """NAME is not (the (right | best) (PLACE | one) | needed | wanted | involved)
        | THIS does not (need | concern | involve) NAME"""),
    ("plain", "[THIS (has | is)] nothing to do with NAME | [THIS is] none of § is (business | concern)"),
    ("firm", "IT MUST_NOT REACH NAME | nothing [MUST] REACH NAME | NAME MUST_NOT TOUCH"),
    ("firm", f"""under no circumstances ((should | must | may | is) (IT [to] REACH NAME | NAME [to] TOUCH)
            | [,] ({_HANDOVER}))"""),
    ("firm", """NAME (stays | MUST stay | is) (out [of IT] | off limits | off-limits | excluded)
        | § (, | -) stay out [of IT]"""),
]  # fmt: skip

_CORRECTIONS: _Table = [
    ("plain", f"""[i] [actually | really] (meant | intended | wanted you | was trying) to ({_HANDOVER} | say NAME)
        | [i] [actually | really] (meant | intended) ([THIS] [for] | THIS to REACH) NAME"""),
    ("plain", "[i] (wanted | meant [for] | expected | needed) (NAME to TAKE_IT | THIS [to] REACH NAME)"),
    ("loose", """i [actually | really] (wanted | was (asking [for] | after | talking to | addressing) | asked [for]
            | said) [THIS] [for
            | in] NAME"""),
    ("loose", "THIS was [actually | really] [one] for NAME"),
    ("plain", """[THIS] [was | is] [actually | really] (meant | intended | supposed) (for
            | to (REACH | be [for | in])) NAME"""),
    ("plain", "THIS was [actually | really | more [of]] ((a | an) § ITEM | a ITEM for NAME | § is REMIT)"),
    ("firm", """[THIS] (should (have | of) | ought to have) (gone | went | been [SENT | TAKEN] | landed | ended up)
        [TO | for | in | with | under | by] NAME | THIS (belonged (in | to | with | under) | needed to REACH) NAME"""),
    ("firm", """NAME (should (have | of) | was (supposed | meant) to) (TAKEN | TAKE | got | gotten | had
            | picked) THIS [up]"""),
    ("firm", "[you | i] should (have | of) (SENT THIS (TO | in | under) | used | asked | picked | chosen | said) NAME"),
    ("plain", "(redo | retry | rerun | re-run) [THIS] [again] (in | with | under | via | as | through) NAME"),
    ("plain", """(try | run | do | ask) [THIS] again [but] (in | with | under | via | through) NAME
        | NAME was the right (one | PLACE)"""),
    ("plain", "(reroute | reassign | redirect | resend) [that] to NAME | (reroute | resend) it to NAME"),
    ("loose", "(reassign | redirect) it to NAME | (belongs | belonged) (to | in | with | under) NAME"),
    ("plain", "((SEND | move) (that last | (the | my) (last | previous)) ITEM | move that [ITEM]) TO NAME"),
]  # fmt: skip

_DISOWNINGS: _Table = [
    ("plain", "THIS was (not | never) ([meant | supposed to go | one] (for | to) NAME | (a | an) § ITEM)"),
    ("firm", """[THIS | you] should (not | never) have (gone | been SENT | SENT THIS) TO NAME
        | i did not mean [THIS for] NAME"""),
    ("firm", "why (did (THIS go | you SEND THIS) TO NAME | (did | is) NAME (TAKE_IT | TAKING))"),
    ("firm", """NAME (was | is) the wrong (PLACE | one | call | choice)
        | NAME should not have (TAKEN | got | gotten) THIS"""),
]  # fmt: skip

_MENTIONS: _Table = [
    ("plain", """(like | as | per what | following what) (we | i | you) (_){1,3} (in | with | under | to) NAME
            [earlier | before | yesterday | last _]
        | (like | as) (discussed | mentioned | agreed | noted) (in | with | under) NAME [earlier | before | yesterday]
        | (like | as) NAME (said | suggested | mentioned | noted | pointed out) [earlier | before | yesterday]"""),
    ("firm", """(no (need | point | reason | sense | use) [to | in | for]
            | [you] (do not (have to | need to | bother) | need not)
            | never mind | forget [about] | rather than | instead of | [it is] not worth
            | [i] (never | did not) (said | say | asked | ask | told | tell) | i would not
            | [i am | this is] not [me] (asking | telling | saying) | [i] was (going | about) to)
        (_){0,4} (SEND | ask | asking | get | getting | have | having | let | use | using | switch | switching
            | involve | involving | loop | looping | bring | bringing | bother | bothering) (_){0,3} §
        [[to] TAKE_IT | involved | in | on THIS | yet]"""),
]  # fmt: skip

# A name alone. It counts only beside a rejection or a "from now on".
_BARE: _Table = [
    (
        "plain",
        "[%] [THIS (is | was) [all] | [THIS] should be | try | make that | more like | i [only] (want | need)] NAME",
    )
]

WRONG = NOTATION.compile("""
    [THIS (is | was) | you (picked | chose | used | got | asked) | THIS went to] [the] (wrong | incorrect) PLACE
    | you (SENT | filed) THIS (to | in | under) the wrong (PLACE | one) | THIS (ended up | landed) in the wrong PLACE
    | [THIS (was | got | is) | you] (misrouted | mis-routed | misfiled) [THIS] | bad (route | routing)
    | (you routed THIS | THIS (was | got) routed) (wrong | wrongly | incorrectly | to the wrong PLACE)
    | [THIS (is | was)] not (the right PLACE | (who | the PLACE) i (wanted | meant | asked for))
""")
RELEASE = NOTATION.compile("""
    [(go | switch | get | going | revert | return | set IT) [back] to | back to | resume | use | restore | turn on
        | enable]
        ([the | your] (normal | automatic | auto | regular | usual | default | standard) routing [back on]
        | routing [IT] (normally | automatically | (as | like) (usual | normal | before) | [by] yourself | on your own))
    | (route | SEND IT) [IT] (normally | automatically | (as | like) (usual | normal | before) | freely | yourself
        | (wherever | however | as | where) (you | it | they) (_){1,3})
    | (use | (go | switch) [back] to | back to) auto [mode] | auto route | resume routing
    | (switch | set | put | change) [the] routing [back] to (auto | automatic | normal) | stop (pinning
        | locking) THREAD
    | turn [auto | automatic] routing back on
    | [you] (pick | choose | decide) (the [right | best] (mission | missions | route) | where IT (go | goes)
        | who (handles | answers | gets) _) [yourself]
    | ([go] back to | resume) (picking | choosing | deciding) ([the] (mission | missions) | &(STOP)
        | [the] [mission | missions] ([for] yourself | on your own | for me | automatically))
    | let (the router | rootway) (pick | choose | decide) | (unpin | unlock | release) (THREAD | the mission) | unpin
    | (release | clear | drop | cancel | end | remove | lift | undo | forget | turn off | no more) [the | that | my]
        (standing (assignment | instruction | order &((for | on | in) THREAD)) | (mission | routing) PIN
            | pinned mission)
""")
NORMAL_AGAIN = NOTATION.compile("""
    [go | switch] back to (normal | automatic | default) | you (pick | choose | decide) &(again | ALWAYS)
    | (drop | release | lift | turn off) the (lock | pin)
""")
"""With no order to end, this is a request, such as for a device's settings."""


class Rule(NamedTuple):
    kind: Kind
    firmness: Firmness
    frame: Pattern
    place: Place
    rank: int
    """Of two rules that fit, the lower rank wins."""


class Fit(NamedTuple):
    """Where a frame stands among a turn's words, and where its clause starts and ends."""

    clause: int
    frame: int
    frame_end: int
    end: int


_TABLES: list[tuple[Kind, Place, _Table]] = [
    ("release", "clause", _RELEASES),
    ("normal", "clause", _LEAVINGS),
    ("disown", "clause", _DISOWNINGS),
    ("exclude", "clause", _EXCLUSIONS),
    ("mention", "clause", _MENTIONS),
    ("correct", "clause", _CORRECTIONS),
    ("stand", "clause", _STANDING),
    ("assign", "clause", _ASSIGNMENTS),
    ("assign", "opening", _OPENINGS),
    ("assign", "address", _ADDRESSES),
    ("bare", "clause", _BARE),
]
RULES = [
    Rule(kind, firmness, NOTATION.compile(frame), place, rank)
    for rank, (kind, place, table) in enumerate(_TABLES)
    for firmness, frame in table
]
