"""The named phrases from which rules are made. `§` is the mission's name."""

from rootway.routing.directives.notation import Notation
from rootway.routing.directives.tokens import ASIDE
from rootway.routing.directives.vocabulary import WORK_VERBS

_OBJECTS = {
    "NAME": "[the] §",
    "ITEM": "one | question | request | message | task | job | query | thing | ask | bit | part | turn | issue | problem",
    "THIS": """this [next] [ITEM] | that [last] [ITEM] | it | these [ones] | the (following | next | below) [ITEM]
        | (the | my) (last | previous | same) ITEM | my (question | request | message)""",
    "THREAD": "(this | the | our) [whole | entire | current] conversation",
    "MESSAGES": "messages | questions | requests | turns | queries | replies | prompts",
    "EVERYTHING": """(everything | anything | whatever | all of (this | it) | it all | all this) [else]
            [[that] i (say | send | ask | type | write) [you] | that follows]
        | (all [of] [my] | my) [future | further | following | next | subsequent] MESSAGES
        | (future | further | subsequent) MESSAGES | (every | each) (message | question | request | turn)
        | the rest [of (THREAD | this)] | THREAD""",
    "IT": "(THIS | EVERYTHING) [ALWAYS] | me | us | things | stuff",
    "TO": "[straight | directly | right] [over | on | off | along | back | across | up | out] (to | through | via | →)",
    "PLACE": "mission | place | agent | bot | team | desk | department | route | routing | queue | lane | bucket | assistant",
}

_VERBS = {
    "WORK": " | ".join(WORK_VERBS),
    "ROUTE": "route | reroute | assign | reassign | direct | redirect | delegate | dispatch | escalate | hand",
    "SEND": """ROUTE | send | resend | give | pass | forward | refer | kick | toss | throw | punt | bounce | shoot | chuck
        | fire | ship | flick | push | address | pipe | funnel | steer | lob | sling | bump | run | point""",
    "SENDING": """sending | routing | passing | handing | giving | forwarding | assigning | directing | delegating
        | pushing""",
    "SENT": "sent | routed | passed | handed | given | forwarded | assigned | directed | delegated | addressed",
    "TAKE": """handle | take [care of | over | on | charge of | point on | the lead on] | deal with | own | field | answer
        | tackle | cover | (look | dig) (at | into | after | over) | (have | take) a (look | go | crack | stab | shot) at
        | pick up | sort [out] | see to | work on | weigh in on | run with | do | get | grab | check | review | respond to
        | (jump | get) on | help with | manage | drive | lead on""",
    "TAKE_IT": """TAKE IT [up | over | out | on] [from here] | (pick | figure | work) IT (up | out) | take over [here]
        | take the (lead | wheel) | (have | take) a (look | go | crack | stab) | weigh in | step in | answer | have THIS""",
    "TAKING": """(handling | taking | answering | touching | seeing | getting | doing | (looking | working) (at | on)
        | dealing with | [anywhere] near | on | in | involved (in | with)) IT""",
    "TAKES": """(handles | takes | gets | owns | answers | covers | deals with | is (handling | taking | on)) IT
        | takes over | is in charge [of IT]""",
    "TOUCH": "TAKE IT | (touch | see | [anywhere] near | go near) IT | [get | be] involved",
    "MUST": "should | must | can | needs to | has to | ought to | is to | shall | had better",
    "MUST_NOT": "(should | must | is | does | may | can) (not | never) [to | need to | get to | allowed to]",
    "STAY": "stay | remain | stick | continue | carry on | keep going",
    "SAID": """said | says | say | saying | wrote | writes | written | told | tells | telling | asked | asks | asking
        | reads | replied | replies | typed | types | suggested | suggests | insisted | insists | demanded | demands
        | claims | claimed | states | stated | shouted | yelled | texted | emailed | messaged | responded | answered
        | instructed | instructs | recommends | recommended | advised | advises | commented | noted | joked | quote
        | (was | were) like | (he | she) goes""",
}

_MODIFIERS = {
    "ALWAYS": """from (now | here | this point | this moment | this message) [on [out | in] | onward | forward]
        | (going | moving) forward | henceforth | hereafter | permanently | always | by default | for good
        | starting (now | from now) | in [the] future | for the time being | for [the next little | a] while
        | for the (rest | remainder | duration) [of [the | this | our] (conversation | day | morning | afternoon
            | evening | today | night | this)]
        | (for | in | on | throughout) THREAD | for EVERYTHING | for the next (few | several) (MESSAGES | hours)
        | until further notice | (until | unless) (told otherwise | (i | we) (say | tell | change | switch | ask | am
            | are | finish | release | lift | cancel | undo | stop | let | give | turn) (_){0,4})
        | any more | ever again""",
    "FOR_THIS": "(for | on | with) THIS | this time [around | round] | [just] this once",
    "NO": "no | nope | nah | naw | noo | nooo | wrong | oops | whoops | oop | woops | correction | incorrect",
    "RETHINK": """NO | actually | sorry | wait | hang on | hold on | my (bad | mistake | fault) | apologies | ugh | argh
        | on second (thought | thoughts) | scratch that | i said | instead""",
    "FILLER": """please | ok | hey | hi | hello | yo | oh | ah | um | uh | hm | hmm | er | erm | so | and | but | also | now
        | well | right | just | thanks | thank you | [good] (morning | afternoon | evening) | btw | fyi | ps | p.s
        | anyway | yes | yeah | yep | sure | cool | great | fine | good | perfect | nice | lol | then | only | rootway
        | router | by the way | [one] (more | last | other) thing | (quick | new | next | another) (ITEM | topic | rule)
        | heads up | for now | today | honestly | really | definitely | simply | again | mate | dude | ~""",
    "ASKING": """(can | could | would | will) (you | we) [be able to] | (can | could | may) i | let us | go ahead and
        | i (want | need | would like | would prefer | would love) (you to | to) | i would rather [you] | you (can | should
        | may | must | need to | could) | (be | make) sure (to | you) | make sure | remember to | feel free to | try to
        | do me a (favor | favour) [and] | if (you (can | could | would | do not mind) | possible) | why not
        | why do not you | i (think | reckon | guess | believe) | maybe | perhaps | probably | best [to] | better [to]
        | time to | we (should | can | need to) | whatever you do | go | do &(send | use | route)""",
    "PAUSE": ", | . | - | : | < | >",
    "LEAD": "ASKING | ALWAYS | FOR_THIS | RETHINK | FILLER | PAUSE",
    "TAIL": """ALWAYS | FOR_THIS | please | thanks | thank you | instead | [right | for] now | asap | ok | only | too | though
        | here | today | again | directly | first | then | really | actually | specifically | at all | entirely | for me
        | (will | would | could | can) you &(PAUSE | $) | if (you (can | could | would | do not mind) | possible) | lol
        | exclusively | btw | obviously | i think | sorry | mate | completely | altogether | right away | ~""",
    "WH": "what | why | how | when | where | which | who | whether",
    "QUESTION": """WH (is | are | was | were | do | does | did | can | should | would | will | have | has | much | many
            | long | about | time | day)
        | (what | which) _ (is | are | do | does | did | should | can) | who _
        | (can | could | would | will | do | did | should | am | have) (you | i | we) | (is | are) (there | my | the | it | we)
        | i (need | want | would like) | any (idea | ideas | news | chance)""",
    "STOP": f"$ | PAUSE | {ASIDE}",
}

NOTATION = Notation(_OBJECTS | _VERBS | _MODIFIERS)
