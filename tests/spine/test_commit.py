"""The commit boundary by itself: what becomes of each proposal."""

import pytest

from rootway.contracts.decision import Clarification, Confidence
from rootway.contracts.missions import Duty
from rootway.contracts.record import Resumption
from rootway.contracts.thread import Head, Orders, Snapshot
from rootway.engine.requests import AskModel, CheckEffect, Encode, Keep, ReadAuthority
from tests.spine.scripted import decided, scored, state_with

UNOWNED = scored(unowned=0.99, plain=0.01)
AFTER_A_TURN = Snapshot(Head("earlier", "earlier", "plain", 40.0))
CORRECTION = {"correction": True, "corrected_to": "twin", "has_request": False}
NO_COMMANDS = 'forbid (principal, action == Action::"control", resource);'


def outcome(*arguments, **options):
    committed, _ = decided(*arguments, **options)
    decision = committed.decision
    return decision.disposition, decision.mission, committed.permit and committed.permit.mission


def kept(*arguments, **options):
    return [request for request in decided(*arguments, **options)[1] if isinstance(request, Keep)]


def test_only_work_that_is_to_be_executed_gets_a_permit():
    assert outcome() == ("routed", "plain", "plain")
    assert outcome(executing=False) == ("routed", "plain", None)
    assert outcome({"assignment": "asks"}) == ("authorization_required", "asks", None)
    assert outcome({"assignment": "shut"}) == ("blocked", "shut", None)
    assert decided()[0].findings.epoch == 7


def test_without_authority_nothing_is_committed_or_kept():
    assert outcome(answers={ReadAuthority: None}) == ("router_failure", None, None)
    assert kept({"standing": "twin"}, answers={ReadAuthority: None}) == []


def test_a_directed_only_mission_must_have_been_named():
    for said in ({"assignment": "hidden"}, {"references": ("hidden",)}, {"standing": "hidden"}):
        assert outcome(said) == ("routed", "hidden", "hidden")
    assert outcome(legacy=scored("legacy", hidden=1.0)) == ("blocked", "hidden", None)


@pytest.mark.parametrize(
    ("mission", "directed", "approved", "disposition"),
    [
        ("asks", False, True, "routed"),
        ("asks", True, False, "authorization_required"),
        ("shut", True, True, "blocked"),
        ("hidden", True, False, "routed"),
        ("hidden", False, True, "blocked"),
    ],
)
def test_resumed_work_is_governed_afresh_and_never_rerouted(mission, directed, approved, disposition):
    decision = decided(resumption=Resumption("earlier", mission, directed, approved))[0].decision
    assert (decision.mission, decision.disposition, decision.follows) == (mission, disposition, "earlier")


@pytest.mark.parametrize(
    ("general", "expected", "data"),
    [
        (None, ("no_match", None, None), "any"),
        (Duty(), ("no_match", None, "general"), "any"),
        (Duty(data="local_only"), ("no_match", None, "general"), "local_only"),
        (Duty(access="blocked"), ("no_match", None, None), "any"),
        (Duty(access="approval"), ("authorization_required", None, None), "any"),
    ],
)
def test_a_turn_that_no_mission_owns(general, expected, data):
    state = state_with(general)
    assert outcome(lexical=UNOWNED, state=state) == expected
    assert decided(lexical=UNOWNED, state=state)[0].decision.data == data
    assert decided(state=state)[0].decision.data == "any"


def test_approved_work_of_general_is_still_a_no_match():
    resumed = Resumption("earlier", "general", False, True)
    assert outcome(resumption=resumed, state=state_with(Duty(access="approval"))) == ("no_match", None, "general")
    assert outcome(resumption=resumed) == ("no_match", None, None)


def test_orders_and_corrections_are_kept_before_they_are_acknowledged():
    assert outcome({"standing": "asks", "has_request": False}) == ("control", "asks", None)
    assert outcome(CORRECTION) == ("control", "twin", None)
    assert kept({"standing": "twin"}) == [Keep(Orders("twin"), None, None)]
    assert kept(CORRECTION, snapshot=AFTER_A_TURN) == [Keep(None, "earlier", "twin")]
    assert kept({"assignment": "twin"}) == []
    assert outcome({"standing": "twin"}, answers={Keep: None}) == ("router_failure", None, None)


@pytest.mark.parametrize("cedar", [NO_COMMANDS, NO_COMMANDS.replace(";", " when { context.missing };")])
def test_a_refused_command_does_nothing(cedar):
    state = state_with(None, cedar)
    assert outcome({"standing": "twin"}, state=state) == ("blocked", "twin", None)
    assert kept(CORRECTION, snapshot=AFTER_A_TURN, state=state) == []
    assert outcome({"assignment": "twin"}, state=state) == ("routed", "twin", "twin")


def test_every_command_in_a_turn_is_checked():
    for command in ("use", "exclude"):
        state = state_with(None, f'forbid (principal, action, resource == Command::"{command}");')
        assert outcome({"standing": "twin", "thread_exclusions": ("asks",)}, state=state)[0] == "blocked"


def test_a_blocked_mission_cannot_be_given_a_thread():
    assert outcome({"standing": "shut", "has_request": False}) == ("blocked", "shut", None)
    assert kept({"standing": "shut"}) == []


def test_a_question_claims_no_authority():
    committed, _ = decided(CORRECTION, snapshot=AFTER_A_TURN, answers={CheckEffect: None})
    decision = committed.decision
    assert (decision.disposition, decision.mission, committed.permit) == ("clarification_required", None, None)
    assert (decision.clarification, decision.follows) == (Clarification("repeat_effect", ("twin",)), "earlier")
    assert decided({"unclear": ()}, answers={ReadAuthority: None})[0].decision.clarification is None
    assert decided({"unclear": ()})[0].decision.confidence == Confidence("none", "none")


def test_the_decision_says_what_happened():
    routed = decided()[0].decision
    assert (routed.message, routed.modes, routed.confidence.degraded, routed.override) == (None, (), False, None)
    assert "blocked" in decided({"assignment": "shut"})[0].decision.message
    assert decided({"command": "help"})[0].decision.confidence.grade == "certain"
    assert decided(lexical=UNOWNED)[0].decision.candidates[0].mission == "plain"
    assert (
        decided(lexical=scored(unowned=0.9, note="remark", twin=0.01), snapshot=AFTER_A_TURN)[0].decision.confidence.age
        == 60
    )
    overruled = decided(lexical=scored(plain=0.5, twin=0.2), answers={Encode: scored("semantic", twin=0.9, plain=0.1)})
    assert overruled[0].decision.override == "weak_lexical_lead"


def test_missing_thought_is_shown():
    def shown(**options):
        decision = decided(lexical=scored(plain=0.5, twin=0.2), **options)[0].decision
        return decision.modes, decision.confidence.degraded

    mode = ("no-routing-reasoning",)
    assert shown() == shown(modes=mode) == (mode, True)
    assert shown(has_encoder=False) == ((), True)
    assert shown(model_from="low", answers={Encode: scored("semantic", plain=0.5, twin=0.2), AskModel: None}) == (
        (),
        True,
    )


@pytest.mark.parametrize(
    ("said", "second", "also"),
    [
        (None, "twin", "twin"),
        ({"references": ("twin",)}, "twin", "plain"),
        ({"references": ("asks",)}, "twin", None),
        (None, "hidden", None),
    ],
)
def test_the_other_of_two_requests_is_named(said, second, also):
    assert decided(said, second=second)[0].decision.also == also


def test_a_hand_over_to_the_mission_that_had_the_request_is_only_a_command():
    snapshot = Snapshot(Head("earlier", "earlier", "plain", 40.0, last_mission="plain"))
    assert outcome({"assignment": "plain", "has_request": False}, snapshot=snapshot) == ("control", "plain", None)


DONE = Head("done", "done", "asks", 40.0)


@pytest.mark.parametrize(
    ("said", "snapshot", "disposition"),
    [
        ({"pleasantry": True}, Snapshot(DONE), "control"),
        ({"pleasantry": True}, Snapshot(DONE, held="older"), "control"),
        ({"pleasantry": True}, Snapshot(Head(), Orders("asks")), "control"),
        ({"pleasantry": True}, Snapshot(DONE, held="done"), "authorization_required"),
        ({"pleasantry": True}, Snapshot(DONE, asked=True), "authorization_required"),
        ({"pleasantry": True, "assignment": "asks"}, Snapshot(DONE), "authorization_required"),
        ({"pleasantry": True}, AFTER_A_TURN, "routed"),
        (None, Snapshot(DONE), "authorization_required"),
    ],
)
def test_thanks_for_finished_work_is_acknowledged_and_not_put_up_for_approval(said, snapshot, disposition):
    committed, _ = decided(said, lexical=scored(unowned=0.9, note="remark", twin=0.01), snapshot=snapshot)
    control = "acknowledge" if disposition == "control" else None
    assert (committed.decision.disposition, committed.decision.control) == (disposition, control)
    assert (committed.permit is not None) == (disposition == "routed")
