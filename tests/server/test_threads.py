"""Conversations are told apart with or without a header, whatever the window does to their history."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from rootway.server.chat.completing import REPEAT_NOTE
from tests.server.chatting import Window, code_in, user

BILLING, SUPPORT, PRIVATE = "Why was I charged twice?", "The app crashes on start", "What is my salary?"


class Balancer:
    """Sends each request to the other node, sooner than that can have had the first one's batch."""

    def __init__(self, *nodes):
        self._nodes, self.router = cycle(nodes), nodes[0].router

    @property
    def http(self):
        return next(self._nodes).http


@pytest.fixture(params=["one server", "two nodes"])
def served(request, start, monkeypatch):
    if request.param == "one server":
        return start()
    # However busy this machine is, the batch comes.
    monkeypatch.setattr("rootway.server.chat.conversations.REPLY_LAG", 60)
    monkeypatch.setattr("rootway.runtime.texts.WRITE_LAG", 60)
    database = request.getfixturevalue("postgres").new_database()
    return Balancer(start(state=database), start(state=database))


@pytest.fixture(params=[None, "named"])
def window(served, request):
    return Window(served, request.param)


def test_a_follow_up_stays_in_its_thread(window):
    window.say(SUPPORT)
    thread = window.thread
    window.say("go ahead")
    assert (window.mission, window.thread) == ("support", thread)


def test_chats_that_begin_alike_do_not_share_orders(served):
    first, second = Window(served), Window(served)
    first.say(BILLING), second.say(BILLING)
    first.say("/use support")
    second.say("go ahead")
    first.say(BILLING)
    assert (first.mission, second.mission) == ("support", "billing")


def test_chats_that_begin_alike_stay_apart_when_used_at_once(start, any_state):
    served = start(state=any_state)

    def converse(mission):
        window = Window(served)
        for text in (BILLING, "thanks, go on", f"/use {mission}", "go ahead", "and again"):
            window.say(text)
        return window.mission

    wanted = ["billing", "support", "people"] * 6
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(converse, wanted)) == wanted


@pytest.mark.parametrize(
    ("meanwhile", "moment", "key"),
    [
        ("/use support", "decide", None),
        ("from now on keep billing out of this", "decide", "k"),
        ("/use support", "observe", None),
        (SUPPORT, "observe", "k"),
    ],
)
def test_chats_that_begin_alike_stay_apart_on_two_workers(start, any_state, monkeypatch, meanwhile, moment, key):
    monkeypatch.setattr("rootway.server.chat.conversations.REPLY_LAG", 60)
    first, second = Window(start(state=any_state)), Window(start(state=any_state))
    first.say(BILLING)
    second.messages, runtime = list(first.messages), first.served.router.runtime
    step = getattr(runtime, moment)
    first.sent = {"Idempotency-Key": key} if key else {}
    with monkeypatch.context() as patch:
        patch.setattr(runtime, moment, lambda *asked, **more: second.say(meanwhile) and step(*asked, **more))
        first.say("Update my credit card")
    first.sent, missions = {}, [first.mission]
    for text in ("go ahead", BILLING):
        first.say(text)
        missions.append(first.mission)
    assert missions == ["billing"] * 3


def test_a_chat_whose_reply_was_stopped_takes_no_order_from_one_that_began_alike(served):
    first, second = Window(served), Window(served)
    first.say(BILLING)
    second.messages = list(first.messages)
    first.say("Update my credit card"), second.say("/use support")
    first.messages[-1] = {"role": "assistant", "content": "ok fr"}
    first.say(BILLING)
    assert first.mission == "billing"


def test_an_order_outlives_an_edit_of_its_reply(served):
    window = Window(served)
    window.say(BILLING), window.say("/use support")
    window.messages[-1] = {"role": "assistant", "content": "something else"}
    window.say(BILLING)
    assert window.mission == "support"


@pytest.mark.parametrize("earlier", [[], [SUPPORT]])
def test_a_turn_that_is_sent_again_with_its_key_keeps_its_place(window, earlier):
    for text in earlier:
        window.say(text)
    named, window.sent = window.sent, window.sent | {"Idempotency-Key": "k"}
    window.say("/use people"), window.regenerate()
    window.sent = named
    window.say(BILLING)
    assert window.mission == "people"


def test_long_chats_that_end_alike_stay_apart(served):
    windows = {"billing": Window(served), "support": Window(served)}
    windows["billing"].say(BILLING), windows["support"].say(SUPPORT)
    for _ in range(8):
        for mission, window in windows.items():
            window.say("go ahead")
            assert window.mission == mission


@pytest.mark.parametrize("kept", [1, 2, 3, 4])
def test_a_thread_survives_a_trimmed_history(served, kept):
    window = Window(served)
    window.say("/use support")
    thread = window.thread
    for number in range(6):
        window.messages = window.messages[-kept:]
        window.say(f"Why was I charged {number} times?")
        assert (window.mission, window.thread) == ("support", thread)


@pytest.mark.parametrize("edited", [0, 1, 4, 5])
def test_a_thread_survives_an_edited_history(served, edited):
    window = Window(served)
    for text in ("hello there", "/use support", BILLING):
        window.say(text)
    window.messages[edited] = window.messages[edited] | {"content": "something else"}
    window.say("Send me last month's invoice")
    assert window.mission == "support"


def test_an_edit_goes_on_from_the_reply_before_it(window):
    window.say(BILLING)
    window.say(SUPPORT)
    window.edit("go ahead")
    assert window.mission == "billing"


def test_a_branch_can_be_returned_to(window):
    window.say(BILLING)
    window.say(SUPPORT)
    branch = list(window.messages)
    window.edit("Update my credit card")
    window.messages = branch
    window.say("go ahead")
    assert window.mission == "support"


def test_a_regenerated_or_edited_command_is_about_the_turn_before_it(window, served):
    window.say(BILLING)
    first = window.decision
    window.say(SUPPORT)
    second = window.decision
    assert first in window.edit("/why")
    window.edit("/wrong people")
    window.regenerate()
    assert window.mission == "people"
    assert {correction.decision for correction in served.router.runtime.notices.corrections()} == {first}
    assert not served.router.account(second).corrections


@pytest.mark.parametrize("answer", ["/approve", "yes"])
def test_a_regenerated_approval_never_approves_a_newer_request(window, effects, answer):
    window.say("Refund order 1182")
    assert window.say(answer) == "Refund number 1 is done."
    approving = window.messages[:-1]
    newer = code_in(window.say("Refund order 5555"))
    window.messages = approving
    assert window.send() == f"Refund number 1 is done.{REPEAT_NOTE}"
    assert effects == ["Refund order 1182"]
    assert [approval.code for approval in window.served.router.approvals()] == [newer]


def test_what_is_no_plain_yes_in_the_same_chat_approves_nothing(window, served, effects):
    code = code_in(window.say("Refund order 1182"))
    Window(served, "elsewhere").say(f"/approve {code}")
    copied = Window(served, window.sent.get("X-Rootway-Thread"), user="someone else")
    copied.messages = list(window.messages)
    copied.say("yes")
    window.say("yes, but only half")
    assert not effects


def test_deny(window, effects):
    code = code_in(window.say("Refund order 1182"))
    assert "denied" in window.say("/deny")
    assert "denied" in window.say(f"/approve {code}")
    assert not effects


@pytest.mark.parametrize("earlier", [[], [BILLING]])
def test_regenerate_gets_the_first_result_labelled(window, effects, earlier):
    for text in earlier:
        window.say(text)
    first = window.say("Ship parcel 77")
    again = window.regenerate()
    assert again.startswith(first)
    assert "Nothing was done again" in again
    assert len(effects) == 1
    window.say("/wrong support")
    assert window.disposition == "clarification_required"


@pytest.mark.parametrize("thread", [None, "same"])
def test_users_behind_one_key_have_threads_of_their_own(served, thread):
    ann, bob = Window(served, thread, user="ann"), Window(served, thread)
    bob.sent["X-OpenWebUI-User-Id"] = "bob"
    ann.say("/use support")
    bob.messages = list(ann.messages)
    bob.say(BILLING), ann.say(BILLING)
    assert (ann.mission, bob.mission) == ("support", "billing")


def test_configured_headers_name_the_user_and_the_thread(start):
    served = start(server={"user_header": "X-Who", "thread_header": "X-Chat"})
    window = Window(served, user="claimed")
    window.sent = {"X-Who": "ann", "X-Chat": "c1"}
    window.say(BILLING)
    decision = served.router.account(window.decision).record.decision
    assert (decision.principal.user, decision.thread) == ("ann", "c1")


def test_a_chat_can_move_between_servers(start, any_state):
    one, other = start(state=any_state), start(state=any_state)
    window = Window(one)
    window.say("/use support")
    window.served = other
    window.say(BILLING)
    assert window.mission == "support"
    window.say("/use people")
    window.served, window.messages = one, window.messages[2:]
    window.edit("go ahead")
    assert window.mission == "support"


def test_a_private_turn_is_not_resent_to_a_remote_model(window, fake):
    window.messages = [user("my unrecognised secret"), {"role": "assistant", "content": "noted"}]
    for text in (BILLING, PRIVATE, "@billing Update my credit card"):
        window.say(text)
    remote = json.dumps([seen.body for seen in fake.seen if seen.provider == "cloud"])
    assert BILLING in json.dumps(fake.seen[-1].body)
    assert "Update my credit card" in remote
    assert "salary" not in remote
    assert "secret" not in remote


@pytest.mark.parametrize("key", [None, "k"])
@pytest.mark.parametrize("private", [PRIVATE, "@people what about the kestrel?"])
@pytest.mark.parametrize("reply", [[{"role": "assistant", "content": "It is fo"}], []], ids=["stopped", "failed"])
def test_a_follow_up_stays_local_when_the_private_turn_has_no_place(start, fake, private, reply, key):
    window = Window(start(general={}))
    window.say(BILLING)
    window.messages += [user(private), *reply]
    window.sent = {"Idempotency-Key": key} if key else {}
    window.say("go on, zebra")
    assert fake.seen[-1].provider == "home"
    window.sent = {}
    window.say(SUPPORT)
    assert fake.seen[-1].provider == "cloud"


@pytest.mark.parametrize("model", ["auto", "billing"])
@pytest.mark.parametrize("earlier", [[], [BILLING]])
def test_a_private_reply_that_was_stopped_is_continued_locally(start, fake, earlier, model):
    window = Window(start(general={}), model=model)
    for text in earlier:
        window.say(text)
    window.messages += [user("@people what about the kestrel?"), {"role": "assistant", "content": "It is fo"}]
    window.send()
    assert fake.seen[-1].provider == "home"


def test_a_request_of_its_own_after_an_unknown_private_turn_is_not_kept_local(start, fake):
    window = Window(start())
    window.messages = [user(PRIVATE), {"role": "assistant", "content": "Enough."}]
    window.say(SUPPORT)
    assert fake.seen[-1].provider == "cloud"
