import json
from typing import get_args

import pytest
from msgspec.structs import replace

from rootway.contracts.evidence import Evidence
from rootway.routing.questions import MAX_REQUEST_CHARS, ModelQuestion, Option, QuestionKind, ask
from tests.providers.dialects import Say
from tests.providers.support import catalog_of, plan_for, serve

QUESTION = ModelQuestion(
    "disambiguate",
    "Why was I charged twice?",
    (Option("billing", "Invoices.", ("Refund my order",)), Option("travel", "Flights.")),
    recent=("I booked a flight to Oslo",),
    history=("double charge: billing",),
)


def answer(choice="billing", quote="charged twice", source="request", **more):
    return json.dumps({"claims": [{"source": source, "quote": quote}], "choice": choice, **more})


def run(*replies, question=QUESTION, **options):
    asking = ask(question, **options)
    requests = [next(asking)]
    with pytest.raises(StopIteration) as end:
        for reply in replies:
            requests.append(asking.send(reply))
    return end.value.value, requests


def sources(request):
    return list(json.loads(request.messages[1].text)["sources"])


@pytest.mark.parametrize("kind", get_args(QuestionKind))
def test_a_cited_choice_is_evidence_whatever_its_confidence(kind):
    for confidence in (0.01, 0.99):
        evidence, _ = run(answer(confidence=confidence), question=replace(QUESTION, kind=kind, current="travel"))
        assert evidence == Evidence("model", ("billing",), note=kind)


def test_none_of_them_is_an_answer_even_beside_a_mission_of_that_name():
    assert run(answer("none"))[0] == Evidence("model", (), unowned=1.0, note="disambiguate")
    awkward = replace(QUESTION, options=(Option("none"),))
    assert run(answer("none"), question=awkward)[0].missions == ("none",)


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "billing",
        answer("payroll"),
        answer(quote="a refund please"),
        answer(quote=""),
        answer(quote="a"),
        answer(quote="flight to Oslo", source="recent"),
        '{"choice": "billing"}',
        '{"choice": ["billing"], "claims": 3}',
        answer()[:-1],
        f"<think>{answer()}",
        '{"a":' * 5000,
    ],
    ids=range(12),
)
def test_anything_else_is_no_evidence(reply):
    assert run(reply)[0] is None


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>Perhaps {answer('travel')}? No.</think>\n{answer()}",
        f'The set {{a, b}} and {{"draft": 1}} and {{"broken ... so:\n```json\n{answer()}\n```\nDone.',
        answer(quote="CHARGED   twice."),
    ],
)
def test_thinking_aloud_is_survived(reply):
    assert run(reply)[0].missions == ("billing",)


def test_context_is_added_only_for_a_named_gap_and_passes_are_few():
    evidence, requests = run(
        answer(missing="recent"), answer(missing="history"), answer("travel", "flight", "recent", missing="examples")
    )
    assert [sources(r) for r in requests] == [["request"], ["request", "recent"], ["request", "recent", "history"]]
    assert evidence.missions == ("travel",)
    assert len(run(answer(missing="history"))[1]) == 1
    assert len(run(answer(missing="recent"), passes=1)[1]) == 1


def test_a_long_turn_keeps_its_start_and_its_end():
    _, (request,) = run(None, question=replace(QUESTION, text="FIRST \ud800" + "log " * 100_000 + "LAST"))
    shown = json.loads(request.messages[1].text)["sources"]["request"]
    assert (shown[:5], shown[-4:], len(shown) < MAX_REQUEST_CHARS + 10) == ("FIRST", "LAST", True)


async def test_through_the_provider_stack_a_choice_not_on_offer_falls_through(fake, models):
    fake.script("first", Say(answer("payroll", missing="nothing")))
    fake.script("second", Say(f"Let me think. {answer(missing='nothing')}"))
    request = next(ask(QUESTION))
    served = await serve(models, plan_for(catalog_of({"p": fake.settings("first", "second")}), request), request)
    assert served.service.attempts[0].failure.kind == "invalid_output"
    assert run(served.reply.text)[0].missions == ("billing",)
