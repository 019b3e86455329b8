"""A worker sees only what its mission may see, from the router's own history and from a caller's."""

import pytest

from rootway.contracts.chat import ChatRequest, Message
from rootway.contracts.execution import Ask
from rootway.contracts.turn import Turn
from tests.providers.dialects import Say

REFUND, INVOICE, FLIGHT, HOTEL = (
    "Refund order 1182",
    "Send me the invoice",
    "Book a flight to Oslo",
    "Find a hotel in Rome",
)
PRIVATE = {"data": "local_only"}


def remote(desk):
    return str([seen.body for seen in desk.fake.seen if seen.provider == "cloud"])


def test_a_mission_sees_its_own_turns_and_those_that_are_referred_to(desk, converse):
    router = desk.open({"instructions": "Be exact."})
    converse(router, REFUND, FLIGHT, "/why", INVOICE)
    assert desk.sent() == ["Be exact.", REFUND, "ok from ok", INVOICE]
    converse(router, f"@billing {INVOICE} for #travel")
    assert FLIGHT in desk.sent()


def test_an_approved_request_is_seen_as_itself(desk, converse):
    router = desk.open({"access": "approval"})
    converse(router, REFUND, "/approve", INVOICE, "/approve")
    assert desk.sent() == [REFUND, "ok from ok", INVOICE]


def test_a_corrected_request_is_seen_as_itself_also_after_a_command(desk, converse):
    desk.fake.script("ok", Say("First."), Say("Second."))
    converse(desk.open(), REFUND, "/why", "/wrong travel", FLIGHT)
    assert desk.sent() == [REFUND, "First.", REFUND, "Second.", FLIGHT]


def test_an_agent_gets_the_same_history_and_never_another_users(desk):
    seen = []
    router = desk.open({"agents": ["bot"]}, agents={"bot": desk.recorder(seen)})
    for text, user in ((REFUND, "ann"), (FLIGHT, "ann"), (INVOICE, "bob"), (INVOICE, "ann")):
        router.run(text, "t", user=user)
    assert [[said.text for said in task.history] for task in seen] == [[], [], [REFUND, "done 1"]]


def test_a_local_only_turn_never_reaches_a_remote_model(desk, converse, providers):
    desk.fake.script("ok.home", Say("You are owed 4111."))
    router = desk.open(PRIVATE, providers=providers)
    converse(router, REFUND, "and why is that?", FLIGHT, f"@travel {HOTEL}, see #billing", f"@travel {HOTEL}")
    assert HOTEL in remote(desk)
    assert not any(secret in remote(desk) for secret in (REFUND, "4111", "why is that"))


def test_it_does_not_leak_through_a_reply_that_was_written_while_everything_was_local(desk, converse, providers):
    desk.fake.script("ok.home", Say("You are owed 4111."), lambda body: Say(str(body["messages"])))
    router = desk.open(PRIVATE, providers={"home": providers["home"]})
    converse(router, REFUND, f"@travel {HOTEL}, see #billing")
    desk.write(PRIVATE, providers=providers)
    router.reload()
    converse(router, f"@travel {FLIGHT}")
    assert (FLIGHT in remote(desk), "4111" in remote(desk)) == (True, False)


def test_the_rerun_of_a_corrected_private_turn_stays_local(desk, converse, providers):
    result = converse(desk.open(PRIVATE, providers=providers), REFUND, "/wrong travel")
    assert (result.decision.mission, result.model, desk.sent()[-1]) == ("travel", "home/ok.home", REFUND)


def test_with_nothing_local_a_private_turn_fails(desk):
    router = desk.open(PRIVATE, {**PRIVATE, "agents": ["bot"]}, agents={"bot": desk.recorder(seen := [])})
    assert [router.run(text).status for text in (REFUND, FLIGHT)] == ["failed", "failed"]
    assert (desk.fake.seen, seen) == ([], [])


@pytest.mark.parametrize(("billing", "shown"), [({}, True), (PRIVATE, False)])
async def test_history_that_is_not_recognised_is_withheld_if_it_could_be_private(desk, providers, billing, shown):
    earlier = Message("system", "Be kind."), Message("user", "my card is 4111"), Message("assistant", "Noted.")
    router = desk.open(billing, providers=providers)
    await router.delivery.run(
        Turn(FLIGHT, "t", mission="travel"), Ask(ChatRequest((*earlier, Message("user", FLIGHT))))
    )
    assert ("Be kind." in remote(desk), "4111" in remote(desk), "Noted" in remote(desk)) == (True, shown, shown)


def test_a_corrected_turn_leaves_its_old_missions_history(desk, converse, providers):
    router = desk.open(PRIVATE, providers=providers)
    converse(router, FLIGHT, "@travel the kestrel flared up again", "/wrong billing")
    desk.fake.seen.clear()
    converse(router, f"@travel {HOTEL}")
    assert (FLIGHT in remote(desk), "kestrel" in remote(desk)) == (True, False)


def test_a_request_whose_outcome_is_unknown_stays_in_the_history(desk):
    histories = []

    def crash(history):
        histories.append([said.text for said in history])
        raise OSError

    router = desk.open({"agents": ["bot"]}, agents={"bot": {"python": desk.function(crash)}})
    first, _ = router.run(REFUND, "t"), router.run("try again", "t")
    assert histories == [[], [REFUND, first.text]]
