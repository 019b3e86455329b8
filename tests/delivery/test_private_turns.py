"""Ways in which a turn is private that its own words do not show."""

from itertools import cycle

import pytest
from msgspec.structs import replace

from rootway import Answer, Handoff
from rootway.contracts.chat import ChatRequest, Message
from rootway.contracts.errors import StoreError
from rootway.contracts.turn import Turn
from rootway.routing.policy import ROWS, Row
from rootway.runtime.live import Parts
from tests.delivery.desk import BILLING, TRAVEL
from tests.delivery.test_history import FLIGHT, HOTEL, PRIVATE, REFUND, remote
from tests.delivery.test_thought import ALWAYS, DOUBTFUL, UNSURE, wants
from tests.providers.dialects import Say

SECRET = "You are owed 4111."


@pytest.mark.parametrize("in_the_chat", [True, False])
def test_what_follows_the_answer_to_a_private_request_that_was_approved_late_is_private(desk, in_the_chat):
    router = desk.open({**PRIVATE, "access": "approval", "reply": "Refunded."})
    held = router.run(REFUND, "t")
    assert router.run(FLIGHT, "t").decision.data == "any"
    assert (router.run("/approve", "t") if in_the_chat else router.approve(held.decision)).text == "Refunded."
    assert router.route("and the other one?", "t").data == "local_only"


@pytest.mark.parametrize(
    ("billing", "before", "text"),
    [
        ({"directed_only": True}, "hello", FLIGHT),
        ({}, "from now on keep billing out of this", FLIGHT),
        ({}, "hello", f"#travel {FLIGHT}"),
    ],
)
def test_a_turn_corrected_to_a_private_mission_is_private_even_where_it_cannot_go_there(desk, billing, before, text):
    router = desk.open({**PRIVATE, **billing})
    first = router.route(text)
    router.correct(first, "billing")
    router.route(before, "t")
    assert (first.data, router.route(text, "t").data) == ("any", "local_only")
    assert router.replay().different == 0


@pytest.mark.parametrize("key", [None, "key"])
def test_what_follows_a_private_result_that_is_given_again_is_private(desk, key):
    router = desk.open({**PRIVATE, "access": "approval", "reply": "Refunded."})
    approve = f"/approve {router.run(REFUND, 't').approval}"
    router.run(approve, "t", idempotency_key=key)
    assert router.run(FLIGHT, "t").decision.data == "any"
    assert router.run(approve, "t", idempotency_key=key).repeated
    assert router.route("and the other one?", "t").data == "local_only"


@pytest.fixture
def travel_bot(desk, seen):
    """A remote agent that hands flights on to billing."""

    def agent(task):
        seen.append(task)
        return Answer("Passed on.", handoff=Handoff("billing", "yours")) if task.text == FLIGHT else "Booked."

    return {"python": desk.function(agent)}


def test_a_private_answer_to_work_that_was_handed_on_is_not_resent(desk, converse, travel_bot, seen):
    router = desk.open({**PRIVATE, "reply": SECRET}, {"agents": ["bot"]}, agents={"bot": travel_bot})
    assert SECRET in converse(router, HOTEL, FLIGHT).text
    converse(router, f"@travel {HOTEL}, please")
    assert [said.text for said in seen[-1].history] == [HOTEL, "Booked."]


def test_a_private_answer_is_withheld_if_that_cannot_be_recorded(desk, travel_bot, monkeypatch):
    def refuse(*_):
        raise StoreError("the disk is full")

    router = desk.open({**PRIVATE, "reply": SECRET}, {"agents": ["bot"]}, agents={"bot": travel_bot})
    monkeypatch.setattr("rootway.store.ledger.conceal", refuse)
    result = router.run(FLIGHT, "t")
    assert (result.status, result.had_effect, SECRET in result.text) == ("failed", True, False)


def test_a_private_result_that_is_given_again_for_a_public_turn_is_no_history(desk, seen):
    agents = {"home": {"python": desk.function(lambda text: SECRET), "local": True}, "away": desk.recorder(seen)}
    router = desk.open(PRIVATE, {"agents": ["home", "away"]}, agents=agents)
    run = router.delivery.loop.wait
    run(router.delivery.run(Turn(FLIGHT, "t", mission="travel", data="local_only")))
    assert run(router.delivery.run(Turn(FLIGHT, "t", mission="travel"))).text == SECRET
    router.colony.suspend("home")
    router.run(f"@travel {HOTEL}", "t")
    assert [task.history for task in seen] == [()]


def resend(router, *messages):
    """Users' and assistants' messages take turns, and None leaves one out."""
    said = [Message(role, text) for role, text in zip(cycle(("user", "assistant")), messages) if text is not None]
    return router.run(messages[-1], "t", chat=ChatRequest(tuple(said)))


@pytest.mark.parametrize("regenerated", [0, 1])
def test_words_that_were_public_once_do_not_vouch_for_an_unknown_time_before(desk, providers, regenerated):
    router = desk.open(PRIVATE, providers=providers)
    for text in (FLIGHT, *["@travel go on"] * (1 + regenerated)):
        router.run(text, "t")
    resend(router, REFUND, "Hm.", "@travel go on", SECRET, FLIGHT, "Oslo.", "@travel go on", "Booked.", HOTEL)
    assert desk.sent() == [FLIGHT, "Oslo.", "@travel go on", "Booked.", HOTEL]


def test_a_private_reply_whose_request_was_deleted_is_not_resent(desk, providers):
    router = desk.open(PRIVATE, providers=providers)
    router.run(FLIGHT, "t"), router.run(REFUND, "t")
    resend(router, FLIGHT, "Oslo.", None, SECRET, f"@travel {HOTEL}")
    assert desk.sent() == [FLIGHT, "Oslo.", f"@travel {HOTEL}"]


def test_unknown_history_does_not_reach_a_remote_agent_by_way_of_a_local_model(desk, providers, seen):
    desk.fake.script("ok.home", lambda body: Say(str(body["messages"])))
    missions = {"billing": {"examples": BILLING, **PRIVATE}, "travel": {"examples": TRAVEL}}
    missions["sales"] = {"description": "Offers.", "agents": ["away"]}
    router = desk.open(missions=missions, providers={"home": providers["home"]}, agents={"away": desk.recorder(seen)})
    resend(router, REFUND, SECRET, f"@travel {FLIGHT}")
    router.run("@sales make an offer for #travel", "t")
    assert FLIGHT in str(seen[0].history)
    assert SECRET not in str(seen[0].history)


@pytest.mark.parametrize("change", ["reload", "correct"])
def test_a_turn_is_private_from_when_its_mission_is(desk, converse, providers, change):
    general = {"data": "local_only"}
    router = desk.open(providers=providers, general=general)
    decision = converse(router, f"@billing {SECRET}").decision
    if change == "reload":
        desk.write(PRIVATE, providers=providers, general=general)
        router.reload()
    else:
        router.correct(decision, None)
        assert router.runtime.open_thread("operator\x1f\x1ft").head.private
    desk.fake.seen.clear()
    converse(router, f"@travel {HOTEL}, see #billing")
    assert (HOTEL in remote(desk), SECRET in remote(desk)) == (True, False)


@pytest.mark.parametrize("call", ["run", "route"])
def test_a_turn_that_a_local_agent_gives_the_router_is_as_private_as_its_own(desk, providers, call):
    def agent():
        getattr(router, call)(DOUBTFUL, mission=None if call == "route" else "travel")
        return "Asked."

    missions = {"billing": {"examples": BILLING}, "travel": {"examples": TRAVEL}}
    missions["health"] = {"examples": ["Read my blood test"], "agents": ["bot"], **PRIVATE}
    agents = {"bot": {"python": desk.function(agent), "local": True}}
    terms = {"reasoning": ALWAYS, "parts": Parts(policy=replace(UNSURE, private=1.1))}
    router = desk.open(missions=missions, agents=agents, providers=providers, **terms)
    assert router.run(f"@health {SECRET}").text == "Asked."
    assert {seen.provider for seen in desk.fake.seen} == {"home"}


@pytest.mark.parametrize("billing", [{}, PRIVATE])
def test_a_model_that_judges_the_route_is_not_shown_a_turn_whose_mission_has_become_private(desk, providers, billing):
    rows = (Row("always", ("lexical", "continuity", "semantic"), "escalate", to="model", doubts=(None, "shift")), *ROWS)
    router = desk.open(providers=providers, reasoning=ALWAYS, parts=Parts(policy=replace(UNSURE, rows=rows)))
    router.route(f"@billing {SECRET}", "t")
    desk.write(billing, providers=providers, reasoning=ALWAYS)
    router.reload()
    desk.fake.script("ok", wants("recent"))
    router.route("Change my flight to Oslo", "t")
    assert ("Oslo" in remote(desk), SECRET in remote(desk)) == (True, not billing)


@pytest.mark.parametrize("text", ["what does my biopsy cost", DOUBTFUL])
def test_a_turn_that_may_fall_to_a_private_general_is_judged_locally(desk, providers, text):
    desk.open(providers=providers, reasoning=ALWAYS, general=PRIVATE, parts=Parts(policy=UNSURE)).route(text)
    assert {seen.provider for seen in desk.fake.seen} == {"home"}
