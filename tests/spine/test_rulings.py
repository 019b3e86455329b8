"""The governor by itself, against tables of what it must rule."""

from itertools import product

import pytest
from msgspec.structs import replace

from rootway.contracts.authority import Approval, Authority
from rootway.contracts.config import Config
from rootway.contracts.decision import Ruling
from rootway.contracts.evidence import Evidence
from rootway.contracts.missions import Duty, Mission
from rootway.contracts.providers import Provider
from rootway.contracts.turn import OPERATOR, Principal
from rootway.contracts.workers import Agent, Tool, ToolRule
from rootway.governance.governor import Governor
from rootway.governance.policy import BASE, CedarPolicy, Resource
from rootway.governance.privacy import is_private
from rootway.routing.policy import Policy
from rootway.routing.selection import Selection

ANN, NONE = Principal("ann"), Authority()
CONFIG = Config(
    missions={
        "open": Mission(agents=("near", "far", "direct", "served"), tools=("look",)),
        "approval": Mission(effects="irreversible"),
        "blocked": Mission(access="blocked"),
        "hidden": Mission(directed_only=True, data="local_only"),
    },
    agents={
        "near": Agent(python="a:b", local=True),
        "far": Agent(instructions="", tools=("pay",)),
        "direct": Agent(tool="wipe__all"),
        "served": Agent(tool="desk__close"),
    },
    tools={
        "look": Tool(python="a:b", effects="none", local=True),
        "pay": Tool(python="a:b"),
        "wipe__all": Tool(python="a:b", access="blocked"),
        "desk": Tool(mcp=("server",), effects="none", tools={"close": ToolRule(effects="irreversible")}),
        "unused": Tool(python="a:b", effects="none"),
    },
    providers={"home": Provider(api="x", models={}, local=True), "cloud": Provider(api="x", models={})},
)
GOVERNOR = Governor(CONFIG)
ACCESS = ("open", "approval", "blocked")


def permit_for(governor=GOVERNOR, data="any", authority=NONE):
    return governor.authorize("d", ANN, "open", authority, data)[1]


@pytest.mark.parametrize(("written", "gate", "approved"), list(product(ACCESS, (None, *ACCESS[1:]), (False, True))))
def test_the_stricter_of_config_and_gate_rules(written, gate, approved):
    authority = Authority(1, {written: gate} if gate else {})
    access = "blocked" if "blocked" in (written, gate) else gate or written
    verdict = {"open": "allowed", "approval": "allowed" if approved else "grantable", "blocked": "denied"}[access]
    ruling, permit = GOVERNOR.authorize("d", ANN, written, authority, "any", approved=approved)
    assert ruling == Ruling(verdict, (f"access:{access}",)) == GOVERNOR.rule(ANN, written, authority, approved=approved)
    assert (permit and (permit.principal, permit.mission, permit.approved)) == (
        (ANN, written, approved) if verdict == "allowed" else None
    )


def test_what_does_not_exist_or_was_not_named_is_denied():
    assert GOVERNOR.rule(ANN, "gone", NONE, directed=True).verdict == "denied"
    assert [GOVERNOR.rule(ANN, "hidden", NONE, directed=named).verdict for named in (False, True)] == [
        "denied",
        "allowed",
    ]
    assert (GOVERNOR.eligibility.unranked, GOVERNOR.eligibility.private) == ({"hidden"}, {"hidden"})
    assert Governor(replace(CONFIG, general=Duty(data="local_only"))).local_only == {"hidden", "general"}


def test_general_is_governed_as_declared():
    assert Governor(replace(CONFIG, general=Duty(access="blocked"))).rule(ANN, "general", NONE).verdict == "denied"


def test_the_ceiling():
    def reach(permit):
        return permit.agents, permit.providers, permit.tools

    assert reach(permit_for()) == (set(CONFIG.agents), {"home", "cloud"}, {"look", "pay", "wipe__all", "desk"})
    assert reach(permit_for(data="local_only")) == ({"near"}, {"home"}, {"look"})
    withdrawn = Authority(1, {}, {"far": "quarantined", "served": "suspended"})
    assert reach(permit_for(authority=withdrawn)) == ({"near", "direct"}, {"home", "cloud"}, {"look", "wipe__all"})
    assert GOVERNOR.providers_for_thought(ANN, NONE, "local_only") == {"home"}


@pytest.mark.parametrize(
    ("tool", "listed_as", "verdicts"),
    [
        ("look", None, ["allowed", "allowed"]),
        ("pay", None, ["grantable", "allowed"]),
        ("wipe__all", None, ["denied", "denied"]),
        ("desk", "read", ["allowed", "allowed"]),
        ("desk", "close", ["grantable", "allowed"]),
        ("unused", None, ["denied", "denied"]),
    ],
)
def test_each_tool_call(tool, listed_as, verdicts):
    assert [
        GOVERNOR.rule_call(permit_for(), tool, listed_as, NONE, approved).verdict for approved in (False, True)
    ] == verdicts
    assert (
        GOVERNOR.rule_call(permit_for(), tool, listed_as, Authority(1, {"open": "blocked"}), True).verdict == "denied"
    )


def test_a_policy_can_name_one_function_of_a_server():
    governor = Governor(
        CONFIG, 'forbid (principal, action == Action::"call", resource) when { resource.function == "read" };'
    )
    calls = [("desk", "read"), ("desk", "list"), ("look", None)]
    assert [governor.rule_call(permit_for(), *call, NONE).verdict for call in calls] == ["denied", "allowed", "allowed"]


@pytest.mark.parametrize(
    ("approver", "mission", "verdict"),
    [
        (ANN, "approval", "allowed"),
        (OPERATOR, "approval", "allowed"),
        (OPERATOR, "gone", "denied"),
        (Principal("bob"), "approval", "denied"),
        (Principal("ann", user="guest"), "approval", "denied"),
        (Principal("ann", "agent"), "approval", "denied"),
        (Principal("ann", "metrics"), "approval", "denied"),
    ],
)
def test_who_may_approve(approver, mission, verdict):
    approval = Approval("d", "AB3CDE", ANN, None, mission, "any", False, "", 0, 1)
    assert GOVERNOR.rule_approver(approver, approval, NONE).verdict == verdict


def test_roles():
    principals = [Principal("p", role) for role in ("operator", "user", "agent", "metrics")]
    assert [GOVERNOR.rule_control(p, "use").verdict for p in principals] == ["allowed", "allowed", "denied", "denied"]
    assert [GOVERNOR.rule(p, "open", NONE).verdict for p in principals] == ["allowed", "allowed", "allowed", "denied"]


def test_a_policy_sees_the_principal_and_names_its_rules():
    governor = Governor(
        CONFIG,
        """forbid (principal, action, resource) when { principal.user == "guest" };
        @id("interns") forbid (principal in Group::"interns", action == Action::"act", resource)
            unless { context.approved };
        permit (principal == Principal::"ann", action, resource);""",
    )
    assert governor.rule(replace(ANN, user="guest"), "open", NONE) == Ruling("denied", ("policy0",))
    assert governor.rule(Principal("cy", groups=("interns",)), "open", NONE) == Ruling("grantable", ("interns",))
    assert [governor.rule(ANN, mission, NONE).verdict for mission in ACCESS] == ["allowed", "allowed", "denied"]


def test_principals_share_rulings_only_when_no_policy_tells_them_apart():
    assert GOVERNOR.rule(ANN, "open", NONE) is GOVERNOR.rule(Principal("bob"), "open", NONE)


def test_an_approval_that_policy_refuses_is_not_asked_for_again():
    governor = Governor(CONFIG, 'forbid (principal, action == Action::"act", resource) when { context.approved };')
    assert [governor.rule(ANN, "open", NONE, approved=a).verdict for a in (False, True)] == ["allowed", "denied"]
    assert governor.rule(ANN, "approval", NONE) == Ruling("denied", ("policy0",))


@pytest.mark.parametrize("unless_approved", ["", "!context.approved &&"])
def test_any_error_is_no_authority(unless_approved):
    broken = f'forbid (principal, action == Action::"act", resource) when {{ {unless_approved} context.missing }};'
    assert Governor(CONFIG, broken).authorize("d", ANN, "open", NONE, "any") == (
        Ruling("unavailable", ("policy-error",)),
        None,
    )


def test_a_request_that_cedar_cannot_read_is_no_authority():
    assert CedarPolicy("", BASE).ask(ANN, "control", Resource("Command", "use"), ratio=0.5).verdict == "unavailable"


def claim(source, *strengths):
    return {source: Evidence(source, ("secret", "plain"), strengths)}


@pytest.mark.parametrize(
    ("mission", "basis", "strength", "claims", "chance", "after_private", "private"),
    [
        ("secret", "assignment", 1.0, {}, 0.0, False, True),
        ("plain", "assignment", 1.0, {}, 1.0, True, False),
        ("plain", "lexical", 0.9, {}, 0.05, False, True),
        ("plain", "lexical", 0.9, {}, 0.049, False, False),
        ("plain", "semantic", 0.9, claim("semantic", 0.05, 0.9), 0.0, False, True),
        ("plain", "semantic", 0.9, claim("semantic", 0.04, 0.9), 0.0, False, False),
        ("plain", "reference", 1.0, claim("reference"), 0.0, False, True),
        ("plain", "lexical", 0.85, {}, 0.0, True, False),
        ("plain", "lexical", 0.84, {}, 0.0, True, True),
        ("plain", "continuity", 0.9, {}, 0.0, True, True),
        ("plain", "continuity", 0.1, {}, 0.0, False, False),
    ],
)
def test_the_data_class(mission, basis, strength, claims, chance, after_private, private):
    policy = Policy(private=0.05, strong=0.85)
    assert (
        is_private(
            Selection(mission, basis, strength, ()), claims, frozenset({"secret"}), chance, after_private, policy
        )
        == private
    )


def test_attributes_reach_the_policy_with_their_accents_composed():
    resource = Resource("Tool", "t", {"function": "cafe\u0301", "local": True})
    assert resource.to_entity()["attrs"] == {"function": "caf\u00e9", "local": True}
