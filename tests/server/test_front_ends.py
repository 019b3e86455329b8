"""What real chat front ends send."""

import json
from pathlib import Path

import openai
import pytest

from rootway.contracts.chat import Message
from rootway.server.chat.front_ends import is_background
from tests.providers.dialects import Say
from tests.server.chatting import Window, client, user

RECORDED = Path(__file__).with_name("open_webui")
LIBRECHAT_TITLE = (
    "Provide a concise, 5-word-or-less title for the conversation, using title case conventions. "
    "Only return the title itself.\n\nConversation:\nUser: {}\nAI: {}"
)


def replay(served, fake, name):
    """The mission or disposition of each turn. Each history holds the replies that this server gave."""
    replies, turns, threads = {}, [], set()
    with client(served.url) as sdk:
        for line in (RECORDED / name).read_text(encoding="utf-8").splitlines():
            sent = json.loads(line)
            for message in sent["body"]["messages"]:
                if message["role"] == "assistant":
                    message["content"] = replies[message["content"].strip()]
            raw = sdk.chat.completions.with_raw_response.create(**sent["body"], extra_headers=sent["headers"])
            if sent["body"]["stream"]:
                replies[sent["reply"].strip()] = "".join(chunk.choices[0].delta.content or "" for chunk in raw.parse())
                turns.append(raw.headers.get("x-rootway-mission", raw.headers["x-rootway-disposition"]))
                threads.add(raw.headers["x-rootway-thread"])
            else:
                assert "x-rootway-decision" not in raw.headers
                assert "tools" not in fake.seen[-1].body
    assert len(threads) == 1
    return turns


def test_open_webui_as_it_comes(served, fake, effects):
    turns = replay(served, fake, "default.jsonl")
    assert turns == ["billing", "billing", "refunds", "refunds", "refunds", "support", "support"]
    assert effects == ["Refund order 1182"]
    assert "Send me the invoice" in fake.seen[-1].body["messages"][-1]["content"]


def test_open_webui_with_its_headers(served, fake):
    with pytest.raises(openai.PermissionDeniedError, match="weapons"):
        replay(served, fake, "with_headers.jsonl")
    decisions = list(served.router.decisions(limit=None))
    assert [decision.mission for decision in decisions] == ["support", None, "support", "weapons"]
    assert {(d.principal.user, d.thread) for d in decisions} == {
        ("d49e5cee-0441-4556-8943-616d10f36e99", "52caf387-b339-42f8-9252-2c98d75c7a09")
    }


def title(served, window, *, quoted=None):
    prompt = LIBRECHAT_TITLE.format(*(quoted or [message["content"] for message in window.messages[:2]]))
    body = {"model": "a-model-of-its-own", "messages": [user(prompt)]}
    return served.http.post("/v1/chat/completions", json=body, headers=window.sent).json()["choices"][0]["message"]


@pytest.mark.parametrize("thread", [None, "named"])
def test_a_background_request_is_as_private_as_what_it_quotes(served, thread):
    public, private = Window(served, thread), Window(served, thread and "other")
    public.say("Why was I charged twice?")
    private.say("What is my salary?")
    assert title(served, public)["content"] == "ok from ok.cloud"
    assert title(served, private)["content"] == "ok from ok.home"
    assert title(served, public, quoted=("never seen here", "ok from ok.cloud"))["content"] == "ok from ok.home"


def test_a_title_stays_local_once_its_turn_is_corrected_to_a_private_mission(served):
    window = Window(served)
    window.say("@billing the kestrel flared up")
    first = window.decision
    window.say("@support and again")
    served.router.correct(first, "people")
    assert title(served, window)["content"] == "ok from ok.home"


@pytest.mark.parametrize(
    ("text", "model"),
    [("@nosuch What is my salary?", "home"), ("/approve but tell me my salary", "home"), ("/use support", "cloud")],
)
def test_a_title_is_as_private_as_words_that_were_never_routed(served, text, model):
    window = Window(served)
    window.say(text)
    assert title(served, window)["content"] == f"ok from ok.{model}"


def test_a_background_request_leaves_a_waiting_approval_and_the_thread_alone(served, effects):
    window = Window(served, "t")
    window.say("Refund order 1182")
    marked = Window(served, "t")
    marked.sent["X-Rootway-Task"] = "custom"
    for text in ("yes", "/deny", "/use support"):
        marked.messages = []
        marked.say(text)
    assert len(list(served.router.decisions())) == 1
    window.say("yes")
    assert effects == ["Refund order 1182"]


def test_a_turn_with_an_attachment_stays_in_its_missions_history(served, fake):
    window = Window(served)
    fake.script("ok.cloud", Say("It lists two charges."))
    window.say('<attached_files>\n<file name="@support.txt"/>\n</attached_files>\n\nWhy was I charged twice?')
    window.say("go ahead")
    assert window.mission == "billing"
    assert "It lists two charges." in json.dumps(fake.seen[-1].body)


def test_markup_that_the_user_pasted_is_no_front_ends_context(served):
    window = Window(served)
    window.say("The app crashes on start with <context>x</context> thanks")
    assert window.mission == "support"


@pytest.mark.parametrize(
    ("document", "model"),
    [("My salary, and the vacation days that I have left", "home"), ("Invoice 7: two charges", "cloud")],
)
@pytest.mark.parametrize("in_system_prompt", [False, True])
def test_retrieved_text_chooses_no_mission_but_keeps_its_privacy(served, document, model, in_system_prompt):
    window, text = Window(served), "Why was I charged twice?"
    context = f'### Task:\nAnswer.\n<context>\n<source id="1">{document}</source>\n</context>\n\n'
    window.messages = [{"role": "system", "content": f"Be kind.\n{context}"}] if in_system_prompt else []
    assert window.say(text if in_system_prompt else context + text) == f"ok from ok.{model}"
    assert window.mission == "billing"


def test_sources_under_a_template_of_the_users_own_keep_their_privacy(served):
    for document, model in (("My salary, and the vacation days that I have left", "home"), ("Two charges", "cloud")):
        window = Window(served)
        window.messages = [{"role": "system", "content": f'Use these:\n<source id="1">{document}</source>\nBe brief.'}]
        assert window.say("Why was I charged twice?") == f"ok from ok.{model}"


def test_any_front_ends_request_for_a_title_is_no_turn():
    asking = "Write a short title for this conversation:"
    assert is_background([Message("user", f"{asking}\nUser: refund order 7\nAssistant: done")])
    assert not is_background([Message("user", f"{asking} two old friends meet")])
