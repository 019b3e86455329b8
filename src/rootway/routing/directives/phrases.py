"""The named phrases from which rules are made. `§` is the mission's name."""

from rootway.routing.directives.notation import Notation
from rootway.routing.directives.tokens import ASIDE
from rootway.routing.directives.vocabulary import WORK_VERBS, could_be_verb, inflected, is_past

_OBJECTS = {
    "SOMEONE": "(someone | somebody) (from | in | on | at)",
    "NAME": "[SOMEONE] [the] §",
    "ITEM": """one | question | request | message | task | job | query | thing | ask | bit | part | turn | issue
        | problem | enquiry | inquiry | matter | item | case | prompt | topic | stuff | work | ticket | bug | idea""",
    "THIS": """this [next | whole | particular] [ITEM] | that [last] [ITEM] | it | these [ones | two] | [the] next one
        | the (following | next | below | above) [ITEM] | (the | my) (last | previous | same | earlier) ITEM | last one
        | (my | the) (question | request | message | query) | what follows""",
    "THREAD": "(this | the | our) [whole | entire | current] conversation | [the] whole conversation",
    "MESSAGES": "messages | questions | requests | turns | queries | replies | prompts | enquiries | follow-ups",
    "EVERYTHING": """(everything | anything | all of (this | it) | it all | all this | whatever &(i | comes)) [else]
            [[that] i (say | send | ask | type | write) [you] | that follows | comes next] [here | from here | next
                | today | tonight]
        | (all [of] [my | the] | my | any) [future | further | following | next | subsequent | remaining] MESSAGES
        | (future | further | subsequent | (the | my) next (few | several)) MESSAGES
        | (every | each) [single | new] (message | question | request | turn)
        | the rest [of (THREAD | this)] | THREAD""",
    "IT": "(THIS | EVERYTHING) [ALWAYS] | me | us | things | stuff | all",
    "TO": """[straight | directly | right | only] [over | on | off | along | back | across | up | out | down]
        (to | through [to] | via | toward | towards | →)""",
    "PLACE": """mission | place | agent | bot | team | desk | department | route | routing | queue | lane | bucket
        | assistant | person | specialist | expert | category""",
    "REMIT": "ITEM | call | area | department | territory | domain | turf | wheelhouse | remit | baby | responsibility",
    "VIEW": """take | opinion | input | view | thoughts | eyes | help | advice | answer | perspective | read | response
        | attention""",
    "ATTEMPT": "a [quick | good | proper] (look | go | crack | stab | shot | pass | swing | peek | try) [at | on]",
    "INFORMATION": """ITEM | error | errors | fault | warning | alert | notice | notification | email | reply | answer
        | complaint | doubt | concern | feeling | hunch | follow-up | draft | outline | script | function | log""",
    "PIN": """lock | pin | default | override | standing (assignment | order | instruction | rule) | pinning
        | stickiness""",
}

_ROUTE = "route reroute assign reassign direct redirect delegate dispatch escalate hand"
_SEND = f"""{_ROUTE} send resend give pass forward refer kick toss throw punt bounce shoot chuck fire ship flick push
    address pipe funnel steer lob sling bump run point submit relay channel feed fling ping flip yeet hand-off handoff
    shunt zip whack bung hurl offload farm"""
_TAKE = """handle own field answer tackle cover do get grab check review manage drive lead see read process take sort
    investigate"""
_PHRASAL = {
    "take": "care of | over | on | charge of | point on | the lead on | ownership of | ATTEMPT",
    "look dig": "at | into | after | over | in to",
    "deal run help": "with",
    "work jump get hop lead advise": "on",
    "weigh chime": "in on",
    "see respond reply attend": "to",
    "pick": "up",
    "sort figure check": "out",
    "go": "over | through",
}


def _taking(*endings: str) -> str:
    phrasal = (f"({inflected(verbs, *endings)}) ({rest})" for verbs, rest in _PHRASAL.items())
    return " | ".join((inflected(_TAKE, *endings), *phrasal))


_VERBS = {
    "WORK": " | ".join(WORK_VERBS) + " | double check",
    "ROUTE": inflected(_ROUTE, "", "ing"),
    "SEND": inflected(_SEND, "", "ing"),
    "SENDING": f"{inflected(_SEND, 'ing')} | transferring",
    "SENT": inflected(f"{_SEND} move put transfer connect", "ed"),
    "TAKE": f"{_taking('')} | have ATTEMPT",
    "TAKEN": _taking("ed"),
    "TAKE_IT": """be (responsible for | in charge of | on) IT | TAKE this _ &(STOP)
        | TAKE IT [up | over | out | on] [from here] | (pick | figure | work | look) IT (up | out | over)
        | take (over | the (lead | wheel | reins)) | (have | take) ATTEMPT | (weigh | step | jump | chime) in
        | answer | reply | respond | decide | handle | help [out] | advise | have (THIS | EVERYTHING)
        | do (their | your) (thing | magic)""",
    "TAKING": f"({_taking('ing')} | touching | [anywhere] near | on | in on | involved (in | with)) IT | involved",
    "TAKES": f"({_taking('s')}) IT [up | over] [from here] | takes over | is in charge [of IT] | has got this [ITEM]",
    "TOUCH": "TAKE_IT | (touch | [anywhere] near | go near | receive) IT | [get | be] involved [(in | with) IT]",
    "MUST": """(should | must | can | (needs | need | has | ought | is | gets) to | shall | had better | better
        | (would | will) (need | have) to) [probably | really | just | definitely | only | all | now | always]""",
    "MUST_NOT": """(should | must | is | does | may | can | need | shall) (not | never)
        [to | need to | get to | allowed to | supposed to]""",
    "REACH": """(go | goes | going | head | heads) TO | (end | ends | ending) up (in | with | at)
        | (land | lands) (in | with | on) | (get | gets) to | reach | reaches
        | (belong | belongs | sit | sits) (in | to | with | under) | (fall | falls | go | goes | come | comes) under
        | [be | get | gets] (SENT TO | TAKEN (by | under))""",
    "WISH": """[i | we] [really | only | just] (want | need | [would] prefer | would (like | love | rather [have]))
        | i (would | will) (appreciate it | be (grateful | happier)) if
        | it would be (great | good | best | nice) if""",
    "STAY": inflected("stay remain stick continue", "", "ing") + " | carry on | keep going",
    "SAID": """said | says | say | saying | wrote | writes | written | told | tells | telling | asked | asks | asking
        | reads | reading | titled | labelled | labeled | replied | typed | types | suggested | suggests | insisted
        | insists | demanded | demands | claimed
        | stated | shouted | yelled | texted | emailed | messaged | responded | instructed | instructs | recommends
        | recommended | advised | advises | commented | noted | joked | (was | were) like | (he | she) goes""",
}

_MODIFIERS = {
    "ALWAYS": """from (now | this (point | moment | message)) [on [out | in] | onward | forward]
        | from here (on [out | in] | onward | forward) | (going | moving) forward | henceforth | hereafter
        | permanently | always | by default | for good | indefinitely | starting (now | from now) | after this
        | in [the] future | for the time being | for (the next [little] | a) (while | bit | hour)
        | [for] the (rest | remainder) of [the | this | our] (conversation | day | morning | afternoon | evening
            | today | night | this) | for the (rest | duration | whole conversation)
        | (for | in | on | throughout) THREAD | for EVERYTHING | for the next (few | several) (MESSAGES | hours)
        | until further notice | until (this | it) is (done | sorted | fixed | resolved | finished)
        | (until | unless) (told otherwise | (i | we) (say | tell | change | switch | ask | am
            | are | have | finish | release | lift | cancel | undo | stop | let | give | turn) (_){0,4})
        | any more | ever again | and (stay | remain | keep it) (there | put) | all (day | the time)""",
    "FOR_THIS": "(for | on | with) THIS | this time [around | round] | [just] this once",
    "NO": """no | nope | nah | naw | noo | nooo | wrong [one] | oops | whoops | oop | woops | correction | incorrect
        | (that is | that was | you got (that | it)) (wrong | not right | incorrect) | not quite
        | not (that one | there) | [that is] not what i (meant | wanted)""",
    "RETHINK": """NO | actually | sorry | wait | hang on | hold on | my (bad | mistake | fault) | apologies | ugh | argh
        | on second (thought | thoughts) | scratch that | i said | instead""",
    "FILLER": """please | ok | hey | hi | hello | yo | oh | ah | um | uh | hm | hmm | er | erm | so | and | but | also
        | now | well | right | just | thanks | thank you | [good] (morning | afternoon | evening) | btw | fyi | ps | p.s
        | anyway | yes | yeah | yep | sure | cool | great | fine | good | perfect | nice | lol | then | only | rootway
        | router | by the way | [one] (more | last | other) thing | (quick | new | next | another) (ITEM | rule)
        | heads up | for now | today | honestly | really | definitely | simply | again | mate | dude | tbh | imo
        | ideally | preferably | obviously | clearly | seriously | quickly | explicitly | to be (clear | safe) | ~""",
    "ASKING": """(can | could | would | will) (you | we) [be able to | mind | possibly] | (can | could | may) i | let us
        | go ahead and | WISH (you [to | could | would] | to) | you (can | should | may | must | need to | could)
        | (be | make) sure [to | that] [you] | ensure [that] | (remember | feel free | try | do not forget) to
        | do me a (favor | favour) [and] | if (you (can | could | would | do not mind) | possible) | why not | mind
        | why do not (you | we) | how about [we | you] | i (think | reckon | guess | believe | suggest | feel like
            | would say) [you | we]
        | [i am] going to &(SEND | let) | i will &(let | route | assign | delegate)
        | maybe | perhaps | probably | (best | better) [to | if] | time to | we (should | need to) | whatever you do
        | go | i am &(ROUTE | sending | giving | passing) | (would it be | is it) possible to
        | any chance (you | we) (can | could)
        | need to | do &(send | use | route) | be a dear and | be (so kind as | kind enough | good enough) to
        | (can | could | may) i (ask | get) you to | it (is | would be | might be) (best | better) (to | if)
        | (it makes | makes) sense to | i (vote | say) [we] | you (might | may) (want | as well) [to]""",
    "PAUSE": ", | . | - | : | < | >",
    "LEAD": "ASKING | ALWAYS | FOR_THIS | RETHINK | FILLER | PAUSE",
    "TAIL": """ALWAYS | FOR_THIS | please | thanks | thank you | instead | [right | for] now | asap | ok | only | too
        | though | here | today | again | directly | first | then | really | actually | specifically | at all | entirely
        | for me | (will | would | could | can) you &(PAUSE | $)
        | if (you (can | could | would | do not mind) | possible)
        | exclusively | btw | obviously | i (think | guess | reckon) | sorry | mate | completely | altogether | lol
        | (right | straight) away | real quick | quickly | immediately | urgently | as (well | usual) | imo | tbh | yeah
        | for sure | when you (can | get a (chance | sec | second | minute)) | at once | from here | automatically
        | before (anything | anyone) else | either | alone | ~""",
    "WH": "what | why | how | when | where | which | who | whether",
    "QUESTION": """WH (is | are | was | were | do | does | did | can | should | would | will | have | has | much | many
            | long | about | time | day | often | far | soon)
        | (what | which) _ (is | are | do | does | did | should | can) | who _
        | (can | could | would | will | do | did | should | am | have) (you | i | we)
        | (is | are | does | did) (there | my | the | it | we | this | our)
        | i (need | want | would like) | any (idea | ideas | news | chance | update | tips)""",
    "ORDER": """[please | quickly | just] ((WORK | show) !(and | or) _
        | VERB (this | it | these | the | a | an | my | me | our | some | up | out)) | QUESTION""",
    "GLUE": """you | me | us | be | to | a | an | one | really | just | now | please | definitely | all | up | over
        | out | on
        | off | along | at | with | for | have | get | make | put | let | go | goes | should | must | can | need
        | needs | has
        | i (want | need | would like) | ITEM | PLACE | ATTEMPT | SEND | TAKE | TAKEN | SENT""",
    "STOP": f"$ | PAUSE | {ASIDE}",
}

NOTATION = Notation(_OBJECTS | _VERBS | _MODIFIERS, {"VERB": could_be_verb, "PAST": is_past})
