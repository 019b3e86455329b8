"""Access, policy files, data classes and approvals."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rootway import ConfigError, Principal, RootwayError
from rootway.contracts.errors import NotFoundError, NotPermittedError
from rootway.contracts.turn import Turn
from rootway.store import content
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART

GATED = {"billing": {"effects": "irreversible", "reply": "Refunded."}, "servers": {"reply": "Restarted."}}
ANN, BOB = Principal("ann"), Principal("bob")


@pytest.mark.parametrize(
    ("terms", "disposition"),
    [
        ({}, "routed"),
        ({"access": "approval"}, "authorization_required"),
        ({"effects": "irreversible"}, "authorization_required"),
        ({"effects": "irreversible", "access": "open"}, "routed"),
        ({"access": "blocked"}, "blocked"),
    ],
)
@pytest.mark.parametrize("text", [REFUND, f"@billing {RESTART}"])
def test_the_target_is_kept_whatever_governance_says(open_router, terms, disposition, text):
    routed = open_router(billing=terms).runtime.route(Turn(text), executing=True)
    assert (routed.decision.mission, routed.decision.disposition) == ("billing", disposition)
    assert (routed.permit is not None) == (disposition == "routed")


def test_a_blocked_mission_cannot_be_used_and_gives_no_continuity(open_router):
    router = open_router(billing={"access": "blocked"})
    refused = router.route("/use billing", "t")
    assert (refused.disposition, refused.mission) == ("blocked", "billing")
    assert router.route(RESTART, "t").mission == "servers"
    assert router.route(REFUND, "t").disposition == "blocked"
    assert router.route("go ahead", "t").disposition == "no_match"


def test_a_gate_bites_at_once_on_every_router_and_only_tightens(open_router, any_state):
    one, other = (open_router(any_state, writing={"access": "blocked"}) for _ in range(2))
    assert other.route(REFUND).disposition == "routed"
    for access, disposition in (("blocked",) * 2, ("approval", "authorization_required"), ("open", "routed")):
        one.gate("finance", access)
        assert other.route(REFUND, "t").disposition == other.route(REFUND).disposition == disposition
    one.gate("writing", "open")
    assert other.route(DRAFT).disposition == "blocked"
    with pytest.raises(NotPermittedError):
        one.gate("billing", "blocked", by=ANN)


def test_authority_is_read_again_at_commit(open_router, any_state, monkeypatch):
    router, operator = open_router(any_state), open_router(any_state)
    read = router.runtime.live.scorer.read
    monkeypatch.setattr(
        type(router.runtime.live.scorer), "read", lambda _, text: operator.gate("billing", "blocked") or read(text)
    )
    assert router.route(REFUND).disposition == "blocked"


def test_a_policy_file_adds_rules_for_principals(open_router):
    router = open_router(
        policy="""
        @id("no-interns")
        forbid (principal in Group::"interns", action == Action::"act", resource == Mission::"servers");
        permit (principal == Principal::"ann", action == Action::"act", resource == Mission::"billing");
        forbid (principal, action == Action::"act", resource == Mission::"writing")
            when { principal.user == "guest" && !context.approved };
        permit (principal, action, resource == Mission::"health");
        """,
        billing={"access": "approval"},
        health={"access": "blocked"},
    )
    intern = router.route(RESTART, principal=Principal("cy", groups=("interns",)))
    assert (intern.disposition, intern.ruling.reasons) == ("blocked", ("no-interns",))
    assert router.route(RESTART, principal=BOB).disposition == "routed"
    assert router.route(REFUND, principal=ANN).disposition == "routed"
    assert router.route(REFUND, principal=BOB).disposition == "authorization_required"
    assert router.route(DRAFT, user="guest").ruling.verdict == "grantable"
    assert router.route(MEDICAL).disposition == "blocked"


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("// a; comment\n\nforbid (principal, action resource);", r"cedar:3: .*parse"),
        ('forbid (principal, action == Action::"act", resource) when { context.risk > 5 };', r"cedar:1: .*risk"),
        ('\nforbid (principal, action, resource == Mission::"biling");', r'cedar:2: Mission::"biling" does not exist'),
        ('forbid (principal, action == Action::"fly", resource);', r"cedar:1: .*fly"),
    ],
)
def test_a_bad_policy_is_refused_at_load_with_its_line(open_router, policy, cause):
    with pytest.raises(ConfigError, match=cause):
        open_router(policy=policy)


def test_a_policy_that_errors_gives_no_authority(open_router):
    overflow = 'forbid (principal, action == Action::"act", resource) when { 9223372036854775807 + 1 > 0 };'
    routed = open_router(policy=overflow).runtime.route(Turn(REFUND), executing=True)
    assert (routed.decision.disposition, routed.decision.ruling.verdict, routed.permit) == (
        "blocked",
        "unavailable",
        None,
    )


def test_control_turns_cross_the_same_boundary(open_router):
    router = open_router(policy='forbid (principal in Role::"user", action, resource == Command::"use");')
    for text in ("/use writing", f"from now on use writing. {REFUND}"):
        assert router.route(text, "t", principal=ANN).disposition == "blocked"
    assert router.route(REFUND, "t", principal=ANN).mission == "billing"
    assert router.route("/use writing", "t").disposition == "control"


def test_a_metrics_key_can_do_nothing(router):
    assert router.route(REFUND, principal=Principal("grafana", "metrics")).disposition == "blocked"


def test_general_needs_a_permit_too(open_router):
    def unowned(**terms):
        return open_router(general=terms).runtime.route(Turn("how long do I boil an egg"), executing=True)

    assert (unowned().decision.disposition, unowned().permit.mission) == ("no_match", "general")
    assert unowned(access="blocked").permit is None
    assert unowned(access="approval").decision.disposition == "authorization_required"
    assert unowned(data="local_only").permit.data == "local_only"


def test_a_permit_is_a_ceiling(open_router):
    def provider(local):
        return {"api": "openai", "url": "http://127.0.0.1:9/v1", "local": local, "models": {"m": {}}}

    router = open_router(
        policy="""forbid (principal, action == Action::"use", resource == Provider::"spare")
            when { context.mission == Mission::"billing" };""",
        providers={"home": provider(True), "cloud": provider(False), "spare": provider(True)},
        agents={"near": {"python": "a:b", "local": True}, "far": {"python": "a:b"}},
        health={"data": "local_only", "agents": ["near", "far"]},
        billing={"agents": ["near", "far"]},
    )

    def ceiling(text):
        permit = router.runtime.route(Turn(text), executing=True).permit
        return permit.agents, permit.providers

    assert ceiling(MEDICAL) == ({"near"}, {"home", "spare"})
    assert ceiling(REFUND) == ({"near", "far"}, {"home", "cloud"})
    router.colony.quarantine("far")
    assert ceiling(REFUND)[0] == {"near"}


@pytest.mark.parametrize("terms", [{}, {"access": "blocked"}, {"directed_only": True}])
def test_a_misroute_does_not_leak(open_router, terms):
    router = open_router(health={"data": "local_only"} | terms)
    assert router.route(MEDICAL).data == "local_only"
    assert router.route(f"keep health out of this. {MEDICAL}").data == "local_only"
    assert router.route(f"{REFUND}. And what does my diagnosis mean for my medication?").data == "local_only"
    assert router.route(f"@writing {MEDICAL}").data == "any"
    assert router.route(REFUND).data == "any"


def test_what_follows_up_a_private_turn_is_private(open_router):
    router = open_router(health={"data": "local_only"})
    classes = [
        router.route(text, "t").data
        for text in (MEDICAL, "and the second one?", "no, that was for writing", "shorter please", REFUND)
    ]
    assert classes == ["local_only"] * 4 + ["any"]


def test_route_neither_creates_nor_spends_an_approval(open_router):
    router = open_router(**GATED)
    router.route(REFUND, "t")
    assert router.approvals() == []
    router.run(REFUND, "t")
    assert router.route("/approve", "t").disposition == "control"
    assert len(router.approvals()) == 1


def test_an_approval_survives_a_restart_and_is_spent_once(open_router, any_state):
    first = open_router(any_state, **GATED)
    held = first.run(REFUND, "t")
    assert (held.status, held.approval in held.text) == ("not_run", True)
    first.close()
    routers = [open_router(any_state, **GATED) for _ in range(2)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: routers[n % 2].approve(held.decision.id), range(6)))
    assert {(result.text, result.decision.follows) for result in results} == {("Refunded.", held.decision.id)}
    assert len({result.decision.id for result in results}) == 1
    assert sorted(result.repeated for result in results) == [False] + [True] * 5
    assert routers[0].run(REFUND, "t").decision.disposition == "authorization_required"


@pytest.mark.parametrize(
    ("turns", "sender"),
    [
        (["yes, but only half"], {}),
        (["/approve but only half"], {}),
        ([RESTART, "yes"], {}),
        (["yes"], {"thread": "other"}),
        (["/approve CODE"], {"thread": "other"}),
        (["/approve CODE"], {"user": "someone else"}),
        (["/approve CODE"], {"principal": BOB}),
        (["/approve CODE"], {"principal": Principal("ann", "agent")}),
        (["/approve CODE"], {"typed": False}),
        (["@billing go"], {}),
        (["no", "/approve CODE"], {}),
        (["/deny", "/approve"], {}),
        ([f"/deny\n{RESTART}", "/approve CODE"], {}),
        (["no, that was for writing", "/approve CODE"], {}),
    ],
)
def test_these_approve_nothing(open_router, turns, sender):
    router = open_router(**GATED)
    code = router.run(REFUND, "t", principal=ANN).approval
    for text in turns:
        result = router.run(text.replace("CODE", code), **{"thread": "t", "principal": ANN} | sender)
        assert result.text != "Refunded."


@pytest.mark.parametrize("text", ["yes", "/approve", "/approve CODE"])
def test_these_approve(open_router, text):
    router = open_router(**GATED)
    code = router.run(REFUND, "t", principal=ANN).approval
    assert router.run(text.replace("CODE", code.lower()), "t", principal=ANN).text == "Refunded."


def test_an_old_code_never_approves_a_newer_request(open_router):
    router = open_router(**GATED)
    old = router.run(REFUND, "t").approval
    first = router.run(f"/approve {old}", "t")
    newer = router.run("refund order 8", "t").approval
    again = router.run(f"/approve {old}", "t")
    assert (again.repeated, again.decision.id) == (True, first.decision.id)
    assert [approval.code for approval in router.approvals()] == [newer]


def test_asking_twice_leaves_one_request_open(open_router):
    router = open_router(**GATED)
    codes = [router.run(REFUND, "t").approval for _ in range(2)]
    assert [approval.code for approval in router.approvals()] == codes[1:]


def test_an_approval_expires(open_router):
    router = open_router(approval_minutes=1e-9, **GATED)
    with pytest.raises(RootwayError, match="expired"):
        router.approve(router.run(REFUND).decision.id)


def test_policy_is_checked_again_when_an_approval_is_spent(open_router):
    router = open_router(**GATED)
    held = router.run(REFUND)
    router.gate("billing", "blocked")
    result = router.approve(held.decision)
    assert (result.status, result.decision.disposition, result.decision.mission) == ("not_run", "blocked", "billing")


def test_who_may_approve(open_router):
    four_eyes = 'forbid (principal, action == Action::"approve", resource) when { context.own };'
    router = open_router(policy=four_eyes, **GATED)
    held = router.run(REFUND, principal=ANN)
    with pytest.raises(NotFoundError):
        router.approve(held.decision, by=BOB)
    with pytest.raises(NotPermittedError):
        router.approve(held.decision, by=ANN)
    assert router.approvals(by=BOB) == []
    result = router.approve(held.approval)
    assert (result.text, result.decision.principal) == ("Refunded.", ANN)


def test_an_approval_is_bound_to_exactly_what_was_asked(open_router):
    router = open_router(**GATED)
    held, texts = router.run(REFUND).decision, router.runtime.store.texts
    content.put(texts, content.Item.of(held, "held", content.get(texts, held.id)["held"].replace(b"7731", b"9999")))
    with pytest.raises(NotFoundError, match="ask again"):
        router.approve(held)


@pytest.mark.parametrize("turns", [["yes", "yes"], ["nope", "yes"], ["yes", "thanks!"], ["yes", "no"]])
def test_a_bare_reply_is_never_put_up_for_approval(open_router, turns):
    router = open_router(**GATED)
    last = [router.run(text, "t") for text in (REFUND, *turns)][-1]
    assert (last.status, last.approval, router.approvals()) == ("not_run", None, [])


@pytest.mark.parametrize("thanks", ["thanks", "Great, thank you so much!", "👍"])
@pytest.mark.parametrize("opening", [(), ("/use billing",)])
def test_thanks_for_approved_work_asks_for_no_approval(open_router, opening, thanks):
    router = open_router(**GATED)
    last = [router.run(text, "t") for text in (*opening, REFUND, "/approve", thanks)][-1]
    assert (last.decision.disposition, last.decision.control, last.status) == ("control", "acknowledge", "not_run")
    assert router.route("and the other one too", "t").mission == "billing"
    assert router.replay().different == 0


def crashes(text):
    raise RuntimeError


def test_asking_again_after_an_unknown_outcome_carries_a_warning_until_that_is_settled(open_router):
    agents = {"bot": {"python": f"{__name__}:crashes"}}
    router = open_router(billing={"effects": "irreversible", "agents": ["bot"]}, agents=agents)
    lost = router.approve(router.run(REFUND, "t").decision)
    assert lost.status == "unknown"
    assert f"sent before, as decision {lost.decision.id}" in router.run(REFUND, "t").text
    assert "sent before" not in router.run("refund order 9", "t").text
    router.settle(lost.decision, "failed")
    assert "sent before" not in router.run(REFUND, "t").text


def test_a_refused_command_leaves_the_thread_as_it_was(open_router):
    router = open_router(health={"data": "local_only"}, billing={"access": "blocked"})
    *_, refused, follow_up = (router.route(text, "t") for text in (MEDICAL, "/use billing", "go ahead"))
    assert (refused.disposition, follow_up.mission, follow_up.data) == ("blocked", "health", "local_only")


def test_commands_have_a_consequence_too(router):
    classes = [router.route(text, "t").consequence for text in ("/help", "/use billing", "/approve")]
    assert classes == ["low", "normal", "high"]


def test_a_late_yes_is_told_how_to_approve(open_router):
    router = open_router(**GATED)
    held, _, late = (router.run(text, "t") for text in (REFUND, "/why", "yes"))
    assert (late.status, held.approval in late.text) == ("not_run", True)
    assert router.run("/approve", "t").text == "Refunded."


@pytest.mark.parametrize("amendment", ["yes, but only half", "actually refund order 7732"])
def test_an_amendment_joins_the_held_request_and_replaces_it(open_router, amendment):
    router = open_router(**GATED)
    router.run(REFUND, "t")
    amended = router.run(amendment, "t")
    (waiting,) = router.approvals()
    assert waiting.code == amended.approval
    assert router.runtime.approvals.held(waiting).request == f"{REFUND}\n\n{amendment}"


@pytest.mark.parametrize("text", ["the MRI showed a lesion", "started chemo this week", "my biopsy came back positive"])
@pytest.mark.parametrize("shedding", [False, True])
def test_neither_a_thread_nor_pressure_loosens_the_data_class(open_router, text, shedding):
    router = open_router(health={"data": "local_only"})
    router.route(RESTART, "t")
    router.runtime.shedding = shedding
    assert router.route(text, "t").data == router.route(text).data == "local_only"


@pytest.mark.parametrize(("written", "given"), [("caf\u00e9", "cafe\u0301"), ("cafe\u0301", "caf\u00e9")])
@pytest.mark.parametrize(
    "condition",
    ['principal == Principal::"{}"', 'principal in Group::"{}"', 'principal.user == "{}"', 'resource == Mission::"{}"'],
)
def test_a_forbid_bites_however_its_accents_were_saved(open_router, condition, written, given):
    policy = f'forbid (principal, action == Action::"act", resource) when {{ {condition.format(written)} }};'
    router = open_router(policy=policy, missions={given: {"description": "Coffee."}, "tea": {"description": "Tea."}})
    asker = Principal(given, groups=(given,))
    assert router.route("a cup", mission=given, principal=asker, user=given).disposition == "blocked"
    assert router.route("a cup", mission="tea").disposition == "routed"


def test_an_accent_escaped_apart_from_its_letter_is_refused(open_router):
    with pytest.raises(ConfigError, match=r"cedar:1: .*composed"):
        open_router(policy='forbid (principal in Group::"cafe\\u{301}", action, resource);')
