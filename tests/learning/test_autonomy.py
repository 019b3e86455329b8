"""The artifacts that are numbers, and their way to automatic activation."""

import pytest

from rootway import Router
from rootway.config import load_config
from rootway.contracts.errors import ConfigError
from rootway.learning.adaptation import AUTOMATIC
from rootway.routing.policy import Policy
from tests.learning.support import taught, teach, write_roster


def invoices(router, numbers):
    return [router.route(f"Send me a copy of invoice {number}") for number in numbers]


def test_a_row_that_is_often_corrected_gets_a_higher_bar_and_nothing_else_moves(router):
    for decision in invoices(router, range(120))[:30]:
        router.correct(decision, "support")
    router.learning.learn(classes=["thresholds"], activate=True)
    policy, factory = router.runtime.live.effective.manifest.policy, Policy()
    assert [(row.name, row.at_least) for row in policy.rows if row not in factory.rows] == [("clear_words", 0.9)]
    assert (policy.private, policy.strong, taught(router)) == (factory.private, factory.strong, [])


def test_missions_that_were_confused_get_a_second_look_in_both_directions(router):
    text = "The app crashes when I upload an invoice"
    assert router.route(text).rung == "intuition"
    for number in range(2):
        teach(router, f"Refund order {number}", "support")
    router.learning.learn(classes=["confusions"], activate=True)
    assert (router.route(text).rung, router.route(text).mission) == ("encoder", "support")


def test_a_low_risk_class_earns_automatic_activation_and_loses_it_by_doing_harm(tmp_path):
    roster = write_roster(tmp_path / "rootway.yaml", learning={"automatic": ["priors"], "every_hours": 1e-9})
    with Router(load_config(roster), background=False) as router:
        learning = router.learning
        confirmed = iter(invoices(router, range(60)))
        for _ in range(3):
            for _ in range(4):
                router.correct(next(confirmed), "billing")
            assert learning.tend() is None
            learning.learn(classes=["priors"], activate=True)
        router.correct(next(confirmed), "billing")
        receipt = learning.tend()
        assert (receipt.action, receipt.by, taught(router)) == ("activate", AUTOMATIC.id, [])
        assert learning.tend() is None

        for decision in invoices(router, range(100, 110)):
            router.correct(decision, "people")
        receipt = learning.tend()
        assert (receipt.action, receipt.reason.startswith("corrections rose")) == ("rollback", True)
        assert (learning.standing().automatic, learning.tend()) == ([], None)


@pytest.mark.parametrize("name", ["classifier", "rules"])
def test_a_consequential_class_cannot_be_made_automatic(tmp_path, name):
    with pytest.raises(ConfigError, match=name):
        load_config(write_roster(tmp_path / "rootway.yaml", learning={"automatic": [name]}))
