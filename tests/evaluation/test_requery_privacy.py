"""A turn that has since been found to be private is put to no remote model again."""

from rootway.runtime.live import Parts
from tests.delivery.desk import BILLING, TRAVEL, Desk
from tests.delivery.test_thought import ALWAYS, DOUBTFUL, UNSURE, verdict

HEALTH = {"data": "local_only", "examples": ["My knee hurts", "Renew my prescription", "See a doctor today"]}


def test_a_correction_to_a_private_mission_keeps_the_turn_at_home(tmp_path):
    missions = {"billing": {"examples": BILLING}, "travel": {"examples": TRAVEL}, "health": HEALTH}
    with Desk(tmp_path) as desk:
        desk.fake.script("ok", *[verdict("travel")] * 3)
        router = desk.open(reasoning=ALWAYS, parts=Parts(policy=UNSURE), missions=missions)
        decision = router.route(DOUBTFUL)
        assert (router.requery().replayed, len(desk.fake.seen)) == (1, 2)
        router.correct(decision, "health")
        assert (router.requery().skipped, len(desk.fake.seen)) == (1, 2)
