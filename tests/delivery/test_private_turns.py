"""Ways in which a turn is private that its own words do not show."""

import pytest

from tests.delivery.test_history import FLIGHT, PRIVATE, REFUND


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
