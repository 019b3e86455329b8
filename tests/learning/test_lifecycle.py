"""From a correction to an activation, and back."""

import threading

import pytest

from rootway import Router
from rootway.contracts.errors import InputError, NotPermittedError
from rootway.contracts.turn import Principal
from rootway.learning.errors import (
    EmptyLedgerError,
    FrozenError,
    NothingToLearnError,
    NothingToRollBackError,
    StaleProposalError,
)
from rootway.routing.policy import Policy
from tests.learning.support import (
    KESTREL,
    KESTREL_AGAIN,
    LANTERN,
    LANTERN_AGAIN,
    ORDINARY,
    taught,
    teach,
    write_roster,
)
from tests.waiting import eventually

ANN = Principal("ann", "user")


def test_one_correction_is_learned_activated_and_rolled_back(roster, any_state):
    with Router.from_file(roster, any_state) as router:
        for text in ORDINARY:
            router.route(text)
        paraphrase = router.route(KESTREL_AGAIN)
        corrected = teach(router)
        assert paraphrase.mission is None

        candidate = router.learn()
        assert (candidate.status, candidate.report.classes) == ("ready", ("classifier",))
        changes = {shift.decision: (shift.after.mission, shift.label) for shift in candidate.report.past.changes}
        assert changes == {paraphrase.id: ("billing", None), corrected.id: ("billing", "fixes")}
        assert router.route(KESTREL_AGAIN).mission is None

        receipt = router.learning.activate(candidate.id, reason="kestrel is the ledger export")
        assert (receipt.version, receipt.rollback_point, receipt.packet) == (1, 0, candidate.proposal.packet)
        assert router.route(KESTREL_AGAIN).mission == "billing"
        assert {text: router.route(text).mission for text in ORDINARY} == ORDINARY

    with Router.from_file(roster, any_state) as router:
        assert router.route(KESTREL_AGAIN).mission == "billing"
        router.rollback()
        assert router.route(KESTREL_AGAIN).mission is None
        assert router.replay().different == 0


def test_rollbacks_walk_down_to_the_factory_baseline(router):
    factory = router.runtime.live.effective.id
    teach(router)
    router.learn(activate=True)
    first = router.runtime.live.effective.id
    teach(router, LANTERN, "people")
    router.learn(activate=True)
    assert [router.route(text).mission for text in (KESTREL_AGAIN, LANTERN_AGAIN)] == ["billing", "people"]
    assert router.learning.standing().rollback_points == [1, 0]
    with pytest.raises(InputError, match="no rollback point"):
        router.rollback(to=7)
    for state in (first, factory):
        router.rollback()
        assert router.runtime.live.effective.id == state
    with pytest.raises(NothingToRollBackError):
        router.rollback()
    assert [candidate.status for candidate in router.learning.candidates()] == ["retired", "retired"]


def test_another_router_follows_and_no_turn_sees_a_mixture(roster, any_state):
    with Router.from_file(roster, any_state) as learner, Router.from_file(roster, any_state) as server:
        teach(learner)
        teach(learner, LANTERN, "people")
        seen, stop = set(), threading.Event()

        def load():
            while not stop.wait(0.005):
                for text in (KESTREL_AGAIN, LANTERN_AGAIN):
                    decision = server.route(text)
                    seen.add((decision.state, text, decision.candidates))

        threads = [threading.Thread(target=load) for _ in range(2)]
        for thread in threads:
            thread.start()
        try:
            eventually(lambda: len(seen) >= 2)
            learner.learn(activate=True)
            eventually(lambda: len(seen) >= 4)
            assert server.route(KESTREL_AGAIN).mission == "billing"
            learner.rollback()
            eventually(lambda: server.route(KESTREL_AGAIN).mission is None)
        finally:
            stop.set()
            for thread in threads:
                thread.join()
    assert (len(seen), len({state for state, _, _ in seen})) == (4, 2)


def test_nothing_to_learn_is_said_by_name(router):
    with pytest.raises(EmptyLedgerError, match="empty ledger"):
        router.learn(activate=True)
    teach(router)
    router.learn(activate=True)
    with pytest.raises(NothingToLearnError, match="no new correction"):
        router.learn()


def test_a_users_correction_steers_nobody_until_an_operator_repeats_it(router):
    decision = router.route(KESTREL, principal=ANN)
    router.correct(decision, "billing", by=ANN)
    with pytest.raises(NothingToLearnError, match="wait for review"):
        router.learn(activate=True)
    (review,) = router.learning.inbox().reviews
    assert (review.text, review.mission, review.by) == (KESTREL, "billing", "ann")
    router.correct(review.decision, review.mission)
    router.correct(decision, "support", by=ANN)
    router.learn(activate=True)
    assert router.route(KESTREL_AGAIN).mission == "billing"
    assert router.learning.inbox().reviews == []


@pytest.mark.parametrize("who", [ANN, Principal("bot", "agent"), Principal("operator", "operator", "end-user")])
def test_only_an_operator_learns_activates_and_rolls_back(router, who):
    teach(router)
    candidate = router.learn(activate=True)
    for act in (router.learn, router.rollback, lambda by: router.learning.activate(candidate.id, by=by)):
        with pytest.raises(NotPermittedError):
            act(by=who)


def test_follow_ups_directives_and_pasted_logs_are_no_examples(router):
    router.route("Refund order 1182", "t")
    teach(router, "yes please, go ahead", "support", thread="t")
    teach(router, "ok thanks", "support")
    router.route("Refund order 1182", "u")
    teach(router, "the one from Lisbon on the 3rd", "billing", thread="u")
    teach(router, f"@support {KESTREL}")
    log = "\n".join(f"2026-01-01 10:00:{n:02} ERROR worker={n} pool=exhausted" for n in range(50))
    teach(router, f"{log}\n{LANTERN}", "people")
    assert router.learn(activate=True).report.follow_ups == 3
    assert taught(router) == [LANTERN, KESTREL]


def test_repeating_a_correction_adds_no_weight(router):
    for _ in range(5):
        teach(router)
    assert [lesson.weight for lesson in router.learn().learned.lessons] == [0.5]


def test_a_turn_can_be_taught_to_belong_to_no_mission(router):
    teach(router, "my dentist charged me twice for a filling", None)
    router.learn(activate=True)
    assert router.route("the dentist charged twice for my filling").disposition == "no_match"


def test_a_candidate_goes_stale(router, roster):
    decision = teach(router)
    relabelled = router.learn()
    router.correct(decision, "support")
    with pytest.raises(StaleProposalError, match="labelled otherwise"):
        router.learning.activate(relabelled.id)
    earlier = router.learn()
    write_roster(roster, support={"description": "Bugs."})
    router.reload()
    with pytest.raises(StaleProposalError, match="roster"):
        router.learning.activate(earlier.id)
    overtaken = router.learn()
    router.learn(activate=True)
    with pytest.raises(StaleProposalError, match="now at version 1"):
        router.learning.activate(overtaken.id)


def test_oscillation_freezes_adaptation_until_a_review(router, roster):
    decision = router.route(KESTREL)
    for mission in ("billing", "support", "billing"):
        router.correct(decision, mission)
        router.learn(activate=True)
    router.correct(decision, "support")
    with pytest.raises(FrozenError):
        router.learn(activate=True)
    with Router.from_file(roster) as other:
        again = other.route(KESTREL_AGAIN)
        assert (again.mission, again.modes) == ("billing", ("no-learning",))
    with pytest.raises(InputError, match="reason"):
        router.learning.resume(" ")
    router.learning.resume("support took kestrel over")
    router.learn(activate=True)
    again = router.route(KESTREL_AGAIN)
    assert (again.mission, again.modes) == ("support", ())


def test_learning_changes_nothing_of_what_is_permitted(tmp_path):
    roster = write_roster(tmp_path / "rootway.yaml", billing={"access": "approval", "data": "local_only"})
    with Router.from_file(roster) as router:
        teach(router)
        router.learn(activate=True)
        decision = router.route(KESTREL_AGAIN)
        assert (decision.disposition, decision.data) == ("authorization_required", "local_only")
        assert router.route(f"@people {KESTREL_AGAIN}").mission == "people"
        assert router.runtime.live.effective.manifest.policy == Policy()


def test_a_rule_is_proposed_and_only_promoted_by_an_act_of_its_own(router):
    for text in ("the kestrel page crashes", "I can't log in to kestrel", "kestrel is very slow today"):
        teach(router, text)
    assert router.learn(activate=True).learned.rules == ()
    (rule,) = router.learning.inbox().rules
    assert (rule.phrase, rule.mission) == ("kestrel", "billing")
    assert router.learning.learn(rule=rule.id, activate=True).report.classes == ("rules",)
    ruled = router.route("book next Friday off for Kestrel")
    assert (ruled.mission, ruled.candidates[0].source) == ("billing", "rule")
    assert router.route("@people is kestrel a team?").mission == "people"
    router.correct(ruled, "people")
    assert router.learn(activate=True).learned.rules == ()


def test_a_mission_that_leaves_the_roster_takes_its_lessons_along(router, roster):
    teach(router, LANTERN, "people")
    router.learn(activate=True)
    roster.write_text("missions: {billing: {description: Invoices}, support: {description: Bugs}}")
    router.reload()
    assert router.route(LANTERN_AGAIN).disposition == "no_match"
    assert router.learn(activate=True).learned.lessons == ()
