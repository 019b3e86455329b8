"""The third level of replay: asking a model again."""

import pytest

from rootway.runtime.live import Parts
from tests.delivery.test_thought import ALWAYS, DOUBTFUL, UNSURE, verdict


@pytest.mark.parametrize(("said", "counts"), [("travel", (1, 0, 0)), ("billing", (1, 1, 0)), ("payroll", (0, 0, 1))])
def test_a_model_is_asked_again_about_its_own_turns_and_the_record_stays(desk, said, counts):
    desk.fake.script("ok", verdict("travel"), verdict(said))
    router = desk.open(reasoning=ALWAYS, parts=Parts(policy=UNSURE))
    decision = router.route(DOUBTFUL)
    router.route(f"@billing {DOUBTFUL}")
    account = router.account(decision)
    again = router.requery()
    assert (again.level, (again.replayed, again.different, again.skipped)) == ("live", counts)
    assert (router.account(decision), router.replay().different) == (account, 0)
