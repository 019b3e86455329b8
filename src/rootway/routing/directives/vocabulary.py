"""The word lists of the grammar."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORK_VERBS = word_set("""
    add address adjust advise amend analyse analyze answer apologise apologize approve archive arrange assess audit
    block book brainstorm build buy calculate call cancel change chase check choose clean clear close come compare
    confirm convert correct count cover crunch create cut deal debug decide delete deploy design diagnose dig do
    double-check draft draw dream edit email estimate evaluate examine explain export fetch field figure file fill find
    finish fix flag follow gather generate get give go grab handle help hunt implement inspect install investigate issue
    jump kick knock list locate log look make map merge message move note order organise organize outline own patch
    pay pencil pick plan polish post prep prepare price process produce proof proofread pull punch put queue raise rank
    read reboot rebuild recommend reconcile record redo refactor refund remind remove renew reply reschedule research
    reserve reset resolve respond restart restore review revise reword rework rewrite scan schedule search see send
    set shorten sign sketch sort source spin start suggest summarise summarize tackle take talk tally tell test think
    throw tidy tighten total trace track translate triage trim troubleshoot try turn update upgrade verify vet walk
    weigh whip work write
""")

# What a mission may be called after its name. The first kind leaves no doubt that a mission is meant.
MISSION_NOUNS = word_set("mission missions bot")
TEAM_NOUNS = word_set(
    "agent assistant team desk department dept folks people guys crew queue lane mode specialist side"
)

# People use, switch to and stay at these in ordinary life, so as a mission's name each needs a firmer frame.
EVERYDAY = word_set("""
    account accounts admin air alarm alarms archive archives attic audio auto backup backups balance bank banking banks
    basement bed bike boat books breakfast bus buses cache calls camera car card cards cars cash cellar charts chat
    checking checkout cheque city class cleaning clock coffee compost contacts content cooking copy coupons courses
    credit date debit delivery diet dinner directions documents downloads drafts editing email english events exercise
    family favorites favourites feedback files film flight flights food freezer french fridge friends fuel games garage
    garden gas german groceries gym heating help history home homes hotel hotels house images insurance inventory kids
    kitchen lab laundry light lights linen list logs lunch mail map maps media medicine meetings message messages mobile
    money movie movies music news night notes office order orders pantry parking payment payments paypal pets pharmacy
    phone photos pickup pipeline plants platform podcasts points pool portal printing production radio reading reception
    recipes recycling reminders repairs reports restaurant restaurants returns reviews rewards running savings school
    services settings shed shipping shop shopping sleep sms spa spam spanish sport sports staging stock storage store
    stores surgery taxi television templates text tickets time timer tools traffic train training trains transfer trash
    travel tv uber vault video videos voice volume vouchers wallet warehouse water weather whisper wifi work workshop
    yard
""")

# "For security" and "it is for research" give a reason, and name nobody.
PURPOSES = word_set("""
    analytics audit clarity compliance context insurance maintenance marketing planning privacy quality
    reference repairs research review safety sales security tax taxes testing training
""")

MODES = word_set("admin debug demo developer edit maintenance safe security test testing")
"""Of a device or a program."""

# Said for their own sake. As a name, each counts only beside a sigil or the word "mission".
SPOKEN = word_set("""
    again all anything are back bye cancel change do done everything goodbye hello here hi how i it later maybe me
    more next no none not nothing now ok okay other please repeat sorry start stop sure thank thanks that there this
    today tomorrow what when where who why yes you
""")

# "Ask people" and "let customers" speak of persons, whatever the roster holds.
PERSONS = word_set("people everyone customers users clients staff guests others")
BEFORE_A_PERSON = word_set("let have ask tell can could get make want need like")

# Set phrases, in which the noun is no mission.
IDIOMS = frozenset(
    (
        "in writing",
        "into writing",
        "in code",
        "into code",
        "in production",
        "in testing",
        "in order",
        "no code",
        "to work",
        "for work",
        "under maintenance",
        "under review",
        "under warranty",
    )
) | {
    f"{verb} {noun}"
    for verb in word_set("need needs want like")
    for noun in word_set("support research code writing data")
}

SPELLINGS = {
    **dict.fromkeys(word_set("pls plz plse pleas plss pleasee kindly"), "please"),
    **dict.fromkeys(word_set("thx ty thnx thanx tks ta cheers"), "thanks"),
    **dict.fromkeys(word_set("okay k kk okey okie alright"), "ok"),
    **dict.fromkeys(word_set("convo chat thread session discussion"), "conversation"),
    **dict.fromkeys(word_set("til till untill"), "until"),
    **dict.fromkeys(word_set("u ya"), "you"),
    **dict.fromkeys(word_set("msg"), "message"),
    **dict.fromkeys(word_set("msgs"), "messages"),
    **dict.fromkeys(word_set("shouldve shoulda"), "should have"),
    **{
        f"{verb}nt": f"{verb} not" for verb in word_set("do does did is was are were should would could must need have")
    },
    **{f"{subject}s": f"{subject} is" for subject in word_set("that it what here there how who")},
    "cant": "can not",
    "cannot": "can not",
    "wont": "will not",
    "im": "i am",
    "ive": "i have",
    "id": "i would",
    "youre": "you are",
    "lets": "let us",
    "lemme": "let me",
    "gimme": "give me",
    "wanna": "want to",
    "gonna": "going to",
    "nvm": "never mind",
    "nevermind": "never mind",
    "anymore": "any more",
    "re-route": "reroute",
    "re-assign": "reassign",
    "auto-routing": "auto routing",
    "autorouting": "auto routing",
    "auto-route": "auto route",
    "onwards": "onward",
    "forwards": "forward",
    "fwd": "forward",
    "thru": "through",
    "w/": "with",
    "w/o": "without",
    "cos": "because",
    "cuz": "because",
    "ment": "meant",
    "q": "question",
    "&": "and",
}

_OFTEN_MISTYPED = word_set("""
    this that send route give pass hand have take keep leave from with meant wrong should handle assign forward switch
    please belongs everything mission instead conversation until using look stick
""")


def slips(word: str) -> set[str]:
    """The word with two neighbouring letters swapped or, if it is long, with a letter dropped."""
    swapped = {word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)}
    dropped = {word[:i] + word[i + 1 :] for i in range(1, len(word))} if len(word) > 5 else set()
    return (swapped | dropped) - {word}


SPELLINGS.update((slip, word) for word in _OFTEN_MISTYPED for slip in slips(word) - {"belong"})
SPELLINGS.update(teh="the", ot="to", fro="for")

_DOUBLING = word_set("run get put dig hop ship flip lob submit refer transfer")
_PARTICIPLES = {
    "send": "sent",
    "resend": "resent",
    "give": "given",
    "throw": "thrown",
    "take": "taken",
    "do": "done",
    "see": "seen",
    "deal": "dealt",
    "lead": "led",
    **{same: same for same in ("run", "put", "read")},
}
_IRREGULAR_PASTS = word_set("bought brought built drew found got kept left lost made took wrote")

_NO_ORDERS = word_set("""
    about above across after against all along also although among and around at be because been before behind below
    beside between both but by down during either even except fail for from go got grow had half how if in inside into
    just keep know like made near neither no nor not of off on once only onto or out outside over paid per rest run sent
    since sit so stay than that then though through to under unlike until up via wait what when where whether which
    while who why with within without
    begun broken done fallen given gone gotten grown risen seen shown shrunk spent taken
""")


def could_be_verb(word: str) -> bool:
    """Whether a word that no list knows has the shape of an order."""
    return word.isalpha() and word not in _NO_ORDERS and not word.endswith(("s", "ed", "ing", "ly"))


def is_past(word: str) -> bool:
    return word in _IRREGULAR_PASTS or (word.endswith("ed") and word != "need")


def inflected(verbs: str, *endings: str) -> str:
    """Alternatives for the grammar: each verb with each of the endings "", "s", "ing" and "ed"."""
    return " | ".join(_inflect(verb, ending) for verb in verbs.split() for ending in endings)


def _inflect(verb: str, ending: str) -> str:
    if ending == "ed" and verb in _PARTICIPLES:
        return _PARTICIPLES[verb]
    if ending in ("", "s"):
        return verb + ("es" if ending and verb[-1] in "osh" else ending)
    stem = verb + verb[-1] if verb in _DOUBLING else verb if verb == "see" else verb.removesuffix("e")
    return stem + ending
