import pytest

from rootway import Principal, Router
from tests.learning.support import KESTREL, ORDINARY, write_roster

PARKING = (
    "where can I park my car at the office",
    "is there a parking space for visitors",
    "I need a parking permit for the garage",
    "the parking garage is full, where do I park",
    "how do I reserve a parking spot",
    "can I park my car overnight in the garage",
)
STRAYS = ("who won the world cup", "how do I boil an egg", "what is the tallest mountain", "write a poem about rain")
TALK = ("hello", "hello there", "hi", "thanks", "thank you so much", "ok thanks")


@pytest.mark.parametrize("encoder", [{}, {"model": None}])
def test_unmatched_turns_on_one_subject_look_like_a_missing_mission(tmp_path, encoder):
    with Router.from_file(write_roster(tmp_path / "rootway.yaml", encoder=encoder)) as router:
        for text in (*STRAYS, *PARKING, *TALK, *ORDINARY):
            router.route(text)
        (cluster,) = router.learning.inbox().clusters
    assert set(cluster.examples) <= set(PARKING)
    assert cluster.size >= 4
    assert {"park", "parking"} & set(cluster.keywords)


def test_doubtful_turns_are_offered_once_each_until_they_are_labelled(router):
    doubtful = ("my pay page will not load", "the pay page does not load for me")
    for text in (*ORDINARY, *TALK, *doubtful, f"@billing {doubtful[0]}"):
        router.route(text)
    (turn,) = router.learning.inbox().turns
    assert (turn.text in doubtful, turn.similar) == (True, 1)
    router.correct(turn.decision, turn.mission)
    assert turn.text not in [other.text for other in router.learning.inbox().turns]


def test_an_empty_ledger_has_an_empty_inbox(router):
    inbox = router.learning.inbox()
    assert (inbox.reviews, inbox.turns, inbox.clusters, inbox.rules) == ([], [], [], [])


def test_users_who_say_the_same_are_one_review_and_one_label_settles_them(router):
    users = [Principal(name) for name in ("ann", "bob", "cy")]
    decisions = [router.route(KESTREL, principal=user) for user in users]
    for decision, user in zip(decisions, users, strict=True):
        router.correct(decision, "billing", by=user)
    (review,) = router.learning.inbox().reviews
    router.correct(review.decision, "billing")
    assert router.learning.inbox().reviews == []
