"""Every way of handling a turn, the choice of a capability, and spending ceilings."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from rootway.runtime.running import thought
from tests.delivery.desk import trace
from tests.providers.dialects import Say

REFUND = "Refund order 1182"


def shout(words: str) -> str:
    return words.upper()


@pytest.mark.parametrize(
    ("billing", "handling", "text", "receipt"),
    [
        ({"reply": "Call us."}, "direct", "Call us.", False),
        ({}, "general", "ok from ok", False),
        ({"agents": ["clerk"]}, "specialist", "ok from ok", False),
        ({"agents": ["bot"]}, "specialist", "done 1", True),
        ({"agents": ["bot"], "effects": "none"}, "specialist", "done 1", False),
        ({"agents": ["crier"]}, "tool", REFUND.upper(), False),
        ({"tools": ["shout"]}, "combination", "ok from ok", False),
    ],
)
def test_each_handling_mode(desk, billing, handling, text, receipt):
    agents = {"clerk": {"instructions": "Be exact."}, "bot": desk.recorder([]), "crier": {"tool": "shout"}}
    router = desk.open(billing, agents=agents, tools={"shout": {"python": desk.function(shout), "effects": "none"}})
    result = router.run(REFUND)
    shape = trace(router, result)["shape"]
    assert (result.text, shape["handling"], shape["receipt"], bool(router.receipts(None))) == (
        text,
        handling,
        receipt,
        receipt,
    )
    assert "Outcome: completed" in router.explain()
    assert json.loads(json.dumps(result.to_dict()))["status"] == "completed"
    assert router.replay().different == 0


def test_a_turn_that_no_mission_owns_is_answered_only_by_general(desk):
    recipe = "How long should I boil an egg?"
    with desk.open() as router:
        assert (router.run(recipe).status, desk.fake.seen) == ("not_run", [])
    result = desk.open(general={"needs": "light"}).run(recipe)
    assert (result.decision.disposition, result.text) == ("no_match", "ok from ok")


def test_a_tool_that_is_an_agent_waits_for_approval_of_its_call(desk):
    tools = {"shout": {"python": desk.function(shout)}}
    router = desk.open({"agents": ["crier"]}, agents={"crier": {"tool": "shout"}}, tools=tools)
    held = router.run(REFUND)
    assert (held.status, router.approve(held.approval).text) == ("not_run", REFUND.upper())


def test_a_tool_that_is_an_agent_takes_no_effects_from_a_tool_with_a_like_name(desk):
    tools = {
        "shout": {"python": desk.function(shout)},
        "shout_back": {"python": desk.function(shout), "effects": "none"},
    }
    router = desk.open({"agents": ["crier"], "tools": ["shout"]}, agents={"crier": {"tool": "shout_back"}}, tools=tools)
    assert trace(router, router.run(REFUND))["shape"]["effects"] == "none"


@pytest.fixture
def specialists(desk):
    agents = {
        "refunder": desk.recorder([], capabilities=["refunds"], description="Gives customers their money back."),
        "printer": desk.recorder([], capabilities=["invoices"], description="Sends copies of bills and receipts."),
        "anyone": desk.recorder([], capabilities=["other"]),
    }
    billing = {"agents": list(agents), "effects": "none", "fallback_capability": "other"}
    return lambda **more: desk.open(billing, agents=agents, **more)


def test_the_capability_is_the_callers_else_the_words_else_one_adjudication(desk, specialists):
    router = specialists()
    for text, options, agent, basis in (
        (REFUND, {"capability": "invoices"}, "printer", "caller"),
        (REFUND, {"capability": "unheard of"}, "anyone", "caller"),
        (REFUND, {}, "refunder", "words"),
        ("I need a copy of last month's bill", {}, "printer", "adjudication"),
    ):
        result = router.run(text, mission="billing", **options)
        assert (result.agent, trace(router, result)["shape"]["capability_by"]) == (agent, basis)
    assert not desk.fake.seen


def test_a_model_adjudicates_once_and_cannot_change_the_mission(desk, specialists, monkeypatch):
    monkeypatch.setattr(thought, "SHAPING_BUDGET", replace(thought.SHAPING_BUDGET, seconds=300))

    def verdict(choice):
        return Say(json.dumps({"claims": [{"source": "request", "quote": "sort it"}], "choice": choice}))

    desk.fake.script("ok", verdict("invoices"), verdict("travel"))
    router = specialists(reasoning={})
    results = [router.run("Please sort it out", mission="billing") for _ in range(2)]
    assert [(r.decision.mission, r.agent) for r in results] == [("billing", "printer"), ("billing", "anyone")]
    assert len(desk.fake.seen) == 2


async def test_a_ceiling_holds_across_a_restart_even_for_turns_that_arrive_together(desk):
    dear = {**desk.fake.settings(), "models": {"ok": {"cost": {"input": 50_000}}}, "ceiling": {"day": 1}}
    with desk.open(providers={"p": dear}) as router:
        assert (await router.arun(REFUND)).cost == pytest.approx(0.6)
        assert "spending ceiling" in (await router.arun(REFUND)).text
    router = desk.reopen()
    results = await asyncio.gather(*(router.arun(REFUND, mission="billing") for _ in range(8)))
    assert ({result.status for result in results}, len(desk.fake.seen)) == ({"failed"}, 1)


def test_no_key_and_no_text_reaches_the_ledger_a_log_or_an_error(desk, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("DESK_KEY", "sk-very-secret")
    caplog.set_level("DEBUG", "rootway")

    def crashes(text):
        raise ValueError(text)

    providers = {"p": desk.fake.settings("bad_request", "server_error", "bad_key", key_env="DESK_KEY")}
    agents = {"web": {"http": desk.fake.address, "key_env": "DESK_KEY"}, "bot": {"python": desk.function(crashes)}}
    with desk.open({}, {"agents": ["web", "bot"], "effects": "none"}, agents=agents, providers=providers) as router:
        results = [router.run("my zebra password", mission=mission) for mission in ("billing", "travel")]
        shown = "".join(f"{result.to_dict()} {router.explain(result.decision)}" for result in results) + caplog.text
        ledger = router.runtime.store.facts.backend.path
    assert [result.status for result in results] == ["failed", "failed"]
    for kept in (shown.encode(), *(path.read_bytes() for path in ledger.parent.glob(f"{ledger.name}*"))):
        assert b"very-secret" not in kept
        assert b"zebra" not in kept


@pytest.mark.parametrize(("before", "text"), [("hello", "@billing yes"), ("/use billing", "thanks")])
def test_a_bare_reply_is_not_put_up_for_approval_when_it_is_assigned(desk, before, text):
    router = desk.open({"access": "approval", "reply": "Refunded."})
    router.run(before, "t")
    held = router.run("Refund order 1182", "t")
    assert router.run(text, "t").text.startswith("A request still waits")
    assert [approval.code for approval in router.approvals()] == [held.approval]
