import subprocess
import sys

import pytest

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.routing.directives import DirectiveReader, name_key
from tests.directives.phrasings import operator_reader

READER = operator_reader()
DECISION = "0123456789abcdef0123"


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "why was I charged twice?",
        "the billing run failed",
        "/srv/app is full",
        "/helpful",
        "\0",
        "🎉 we shipped",
    ],
)
def test_a_turn_without_directives_comes_back_untouched(text):
    found, request = READER.read(text)
    assert found is NO_DIRECTIVES
    assert request is text


@pytest.mark.parametrize(
    ("text", "expected", "request_"),
    [
        ("/use billing", Directives(command="use", standing="billing", has_request=False), ""),
        ("/USE Support Inbox any tickets?", Directives(command="use", standing="support_inbox"), "any tickets?"),
        ("/use biling, thanks", Directives(command="use", standing="billing", has_request=False), "thanks"),
        ("/use auto\nhello there", Directives(command="use", release=True), "hello there"),
        ("/use", Directives(command="use", unclear=(), has_request=False), ""),
        ("/use bill", Directives(command="use", unclear=("billing",), has_request=False), ""),
        ("/use billing @dev fix it", Directives(command="use", standing="billing", assignment="code"), "fix it"),
        ("/approve", Directives(command="approve", has_request=False), ""),
        ("/approve ab3cde.", Directives(command="approve", code="AB3CDE", has_request=False), ""),
        ("/approve refund", Directives(command="approve"), "refund"),
        ("/approve AB3CDEF", Directives(command="approve"), "AB3CDEF"),
        ("/approve?", Directives(command="approve", has_request=False), ""),
        ("/approve maybe", Directives(command="approve"), "maybe"),
        ("/approve tomorrow", Directives(command="approve"), "tomorrow"),
        ("/approve no", Directives(command="approve"), "no"),
        ("/deny 123456", Directives(command="deny", code="123456", has_request=False), ""),
        (f"/why {DECISION}", Directives(command="why", code=DECISION, has_request=False), ""),
        ("/wrong", Directives(command="wrong", correction=True, has_request=False), ""),
        ("/wrong dev", Directives(command="wrong", correction=True, corrected_to="code", has_request=False), ""),
        (
            "/wrong it was for dev",
            Directives(command="wrong", correction=True, corrected_to="code", has_request=False),
            "",
        ),
        ("/help", Directives(command="help", has_request=False), ""),
    ],
)
def test_commands(text, expected, request_):
    assert READER.read(text) == (expected, request_)


@pytest.mark.parametrize(
    "text", ["please /approve", "> /approve", "`/approve`", "    /approve", "/approve/all", "/use.py"]
)
def test_a_command_counts_only_at_the_start(text):
    assert READER.read(text)[0].command is None


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("@billing refund it", "refund it"),
        ("Refund it, and let billing handle it", "Refund it"),
        ("like we discussed in billing, book a call", "book a call"),
        ("send this to dev:\n```\nsend this to billing\n```", "```\nsend this to  ```"),
        ('she wrote "the billing page is down"', 'she wrote "the billing page is down"'),
        ("send this to dev: .env is not read", ".env is not read"),
        ("anything new in #billing", "anything new in #billing"),
    ],
)
def test_the_request_is_what_remains(text, request_):
    assert READER.read(text)[1] == request_


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        *[
            (text, "yes")
            for text in ("yes", "Yes please.", "ok, go ahead", "yep do it", "Approved!", "sure", "I approve")
        ],
        *[(text, "no") for text in ("no", "No thanks", "nope", "don't do it", "cancel that", "never mind")],
        *[
            (text, None)
            for text in (
                "yes, but only half",
                "thanks",
                "ok thanks",
                "yes?",
                '"yes"',
                "yes no",
                "yes if it is cheap",
                "> yes",
            )
        ],
    ],
)
def test_answers(text, answer):
    assert READER.read(text)[0].answer == answer


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("billing", "billing"),
        ("Support inbox, please", "support_inbox"),
        ("the research one", "research"),
        ("reserach", "research"),
        ("let's go with finance", "billing"),
        ("the second one", 2),
        ("2", 2),
        ("option 1", 1),
        ("the latter", -1),
        ("2 tickets", None),
        ("billing or research", None),
        ("not billing", None),
    ],
)
def test_choices(text, choice):
    assert READER.read(text)[0].choice == choice


@pytest.mark.parametrize(
    ("text", "unclear"),
    [
        ("@bill refund it", ("billing",)),
        ("@zzz hello", ()),
        ("send this to billing and research", ("billing", "research")),
        ("@billing @research hello", ("billing", "research")),
        ("@property is a decorator, right?", None),
        ("ask @zzz", None),
    ],
)
def test_unclear_targets(text, unclear):
    found, _ = READER.read(text)
    assert (found.unclear, found.assignment) == (unclear, None)


def test_second_thoughts_in_one_turn_are_no_correction():
    found, _ = READER.read("send this to billing. no wait, send it to research. what do rivals charge")
    assert found == Directives(assignment="research")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("账单", "@账单请帮我退款"),
        ("账单", "账单：请帮我退款"),
        ("счета", "send this to СЧЕТА, it is late"),
        ("बिलिंग", "@बिलिंग hello there"),
        ("résumé", "send this to re\u0301sume\u0301"),
        ("straße", "send this to STRASSE"),
        ("c++", "have C++ look at this"),
        ("f#", "send this to F#"),
        ("r&d", "send this to R&D"),
        ("node.js", "@node.js why is it slow"),
        ("it", "send this to IT"),
        ("tier_2", "escalate to tier 2"),
        ("what's_new", "send this to what's new"),
        ("no", "@no hello there"),
        ("transfer", "transfer this to the transfer mission"),
    ],
)
def test_names_in_any_script(name, text):
    assert DirectiveReader({name: [], "c": []}).read(text)[0].assignment == name


@pytest.mark.parametrize("text", ["switch to home lab", "Home-Lab: is the disk full?", "have home lab check the disk"])
def test_a_name_of_one_word_may_be_typed_as_two(text):
    assert DirectiveReader({"homelab": []}).read(text)[0].assignment == "homelab"


def test_resolving_a_name():
    reader = DirectiveReader({"billing": ["Finance"], "tier1": [], "sales": [], "scales": []})
    assert [reader.resolve(name) for name in ("BILLING", "finance", "bililng", "billin")] == ["billing"] * 4
    assert [reader.resolve(name) for name in ("filling", "tier2", "scles", "", "x" * 10**5)] == [None] * 5
    assert reader.resolve("sacles") is None
    assert reader.read("@bill hello")[0].unclear == ("billing",)
    assert name_key("Support Inbox") == name_key("support-inbox") == name_key("ｓupport_inbox")


@pytest.mark.parametrize(
    ("step", "is_built"),
    [("read('why was I charged twice?')", False), ("read('send this to billing')", True), ("prepare()", True)],
)
def test_the_grammar_is_built_when_it_is_first_needed(step, is_built):
    script = f"""
import sys
from rootway.routing.directives import DirectiveReader
DirectiveReader({{"billing": []}}).{step}
print("rootway.routing.directives.rules" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == str(is_built)
