import pytest

from rootway.routing.classifier.manner import manner_of
from rootway.routing.continuity import asks_something
from tests.classifier.rosters import TWO, router_of


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    with router_of(tmp_path_factory.mktemp("threads"), TWO) as router:
        yield router


@pytest.mark.parametrize(
    ("reply", "text", "mission"),
    [
        ("Done.", "go ahead", "billing"),
        ("Done.", "how long will that take?", "billing"),
        ("Done.", "reset my password", "support"),
        ("Done.", "the program freezes on startup", "support"),
        ("Why do you want it refunded?", "too many login crashes", "billing"),
        ("Why do you want it refunded?", "Never mind. How do I reset my password?", "support"),
        ("Why do you want it refunded?", "unrelated: too many login crashes", "support"),
        ("Refunded. Anything else?", "too many login crashes", "support"),
    ],
)
def test_stay_or_switch_after_twenty_turns(router, reply, text, mission):
    thread = f"{reply} {text}"
    for _ in range(20):
        router.observe(router.route("refund order 1182", thread=thread), reply=reply)
    assert router.route(text, thread=thread).mission == mission


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("Which order?", True),
        ("哪个订单？", True),
        ("Shall I send it? Anything else?", True),
        ("Sent. Can I help with anything else?", False),
        ("Sent.", False),
        ("", False),
    ],
)
def test_only_a_real_question_is_open(reply, asks):
    assert asks_something(reply) is asks


@pytest.mark.parametrize(
    ("text", "manner"),
    [
        ("On another note, the fridge", "new_topic"),
        ("ok, now book a table", "addition"),
        ("book a table right now", "request"),
        ("I’d like a window seat", "request"),
        ("my server is down", "request"),
        ("bitte schick mir meine Rechnung", "request"),
        ("make it shorter", "remark"),
        ("the blue one", "remark"),
        ("Freitag", "remark"),
    ],
)
def test_manner(text, manner):
    assert manner_of(text) == manner
