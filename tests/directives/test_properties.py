from hypothesis import given, settings
from hypothesis import strategies as st

from rootway.contracts.directives import NO_DIRECTIVES
from rootway.routing.directives import grammar
from rootway.routing.directives.prefilter import Prefilter
from tests.directives.phrasings import DATA, load, operator_reader, targets

READER = operator_reader()
SEEDED = settings(derandomize=True, max_examples=600, deadline=None, database=None)
DIRECTIVES = [
    (reader, text)
    for reader, cases in map(load, sorted(DATA.glob("*.txt")))
    for label, text in cases
    if label.startswith(("assignment", "standing", "corrected_to", "release"))
]
QUOTINGS = [
    *(f"{opener}{{}}{closer}" for opener, closer in ('""', "''", "“”", "‘’", "«»", "„“", "「」", "``")),
    *("```\n{}\n```", "~~~text\n{}\n~~~", "```\n{}", '"{}', "<mail>{}</mail>", "<!-- {} -->", "~~{}~~"),
    *("She wrote: {}", "She wrote:\n\nHello.\n\n{}", "translate this: {}", "here is the email\n{}"),
    *("From: a@example.com\nSubject: hello\n\n{}", "---------- Forwarded message ----------\n\n{}"),
    *("> {}", ">> Hello.\n>> {}", "2027-01-02 03:14:07 WARN {}", "ERROR {}", "    {}"),
]
VERB_PHRASES = [
    *(
        "send this to {}",
        "route it to {}",
        "let {} handle it",
        "have {} look at this",
        "ask {}",
        "use {}",
        "switch to {}",
    ),
    *("give this one to {}", "stay in {}", "send everything to {} from now on", "get {} to draft a reply", "ask @{}"),
]
NAMELESS = [
    *("wrong desk", "you sent that to the wrong one", "bad routing", "not who I wanted", "that was not the right team"),
    *("use auto", "resume routing", "turn routing back on", "enable regular routing", "send things as usual"),
    *("you decide again", "decide who handles these", "unlock this chat", "drop the pin", "back to picking"),
    *("cancel my standing instruction", "send it wherever you like", "the wrong bot", "mis-routed", "auto-route"),
]
DISARMINGS = [
    *("don't {}", "do not ever {}", "never {}", "please do not {}", "do not, whatever happens, {}", "no need to {}"),
    *("I never said {}", "you shouldn't {}", "I won't {}", "I'm not asking you to {}", "don't reply and {}"),
    *("he said {}", "he said, {}", "she told me to {}", "{}, he said", "they usually {}", "my boss wants me to {}"),
    *("if it fails, {}", "{} if it fails", "{}, unless it is paid", "should I {}?", "suppose we {}", "what if you {}"),
    *("{}. actually no", "{}, just kidding", "I could close it and {}"),
]
WORDS = "send this to billing dev not no from now on the mission and meant keep out of yes 2 /use /wrong /approve"
MARKS = "@ # : , . \" ' ` ``` > < ( ) - -> § $ ~ % 账 İ ß ’s n't"
PIECES = [*WORDS.split(), *MARKS.split(), "\n", "\n\n", "\0", "\ud800", "\r\n"]


def test_no_quoted_directive_has_any_force():
    for quoting in QUOTINGS:
        for index, (reader, text) in enumerate(DIRECTIVES):
            by_line = not quoting.endswith(("\n{}", ": {}")) and quoting.endswith(" {}")
            # A closed quotation is the whole of what was introduced.
            if (by_line and "\n" in text) or (quoting.endswith((": {}", "email\n{}")) and text[0] in '"`'):
                continue
            turn = ("", "what does this mean?\n", "Look. \n\n")[index % 3] + quoting.replace("{}", text)
            found, _ = reader.read(turn)
            assert not (targets(found) or found.release or found.correction or found.command), turn


def test_the_prefilter_hides_no_directive(monkeypatch):
    turns = [(reader, text) for reader, cases in map(load, sorted(DATA.glob("*.txt"))) for _, text in cases]
    turns += [(READER, text.format("billing")) for text in (*VERB_PHRASES, *NAMELESS)]
    turns += [(reader, f"{text} (£5, für 账单)") for reader, text in turns[::3]]

    def orders():
        return [(text, reader.read(text)) for reader, text in turns]

    filtered = orders()
    monkeypatch.setattr(Prefilter, "passes", lambda *_: True)
    monkeypatch.setattr(grammar, "is_telling", lambda _: True)
    assert filtered == orders()


def test_no_negated_reported_or_supposed_directive_assigns():
    for disarming in DISARMINGS:
        for phrase in VERB_PHRASES:
            assert targets(READER.read(phrase.format("billing"))[0]) == {"billing"}, phrase
            turn = disarming.format(phrase.format("billing"))
            assert not targets(READER.read(turn)[0]), turn


@SEEDED
@given(st.text() | st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES), max_size=14)))
def test_any_text_is_read(text):
    found, request = READER.read(text)
    assert len(request) <= len(text)
    assert request is text or found is not NO_DIRECTIVES
    assert not targets(found) & {*found.exclusions, *found.thread_exclusions} or found.command
