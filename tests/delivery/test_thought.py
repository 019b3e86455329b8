"""The rung of routing that asks a language model."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from rootway.routing.policy import BUDGETS, ROWS, Policy, Row
from rootway.runtime.live import Parts
from tests.providers.dialects import Say
from tests.workers.support import skip_time

DOUBTFUL = "the invoice for my flight"
ALWAYS = {"consequence": "low"}
# Whatever the local rungs make of a turn, it stays in doubt.
UNSURE = Policy(
    rows=tuple(row for row in ROWS if not row.name.startswith(("clear", "firm"))),
    budgets={**BUDGETS, "model": replace(BUDGETS["model"], seconds=300)},
)


def verdict(choice, quote="my flight"):
    answer = {"claims": [{"source": "request", "quote": quote}], "choice": choice, "missing": "nothing"}
    return Say(f"Let me think about {{this}}. {json.dumps(answer)}")


@pytest.mark.parametrize("choice", ["billing", "travel"])
async def test_a_cited_verdict_settles_the_route_and_replays_without_the_model(desk, choice):
    desk.fake.script("ok", verdict(choice), verdict(choice))
    router = desk.open(reasoning=ALWAYS, parts=Parts(policy=UNSURE))
    for decision in (router.route(DOUBTFUL), await router.aroute(DOUBTFUL)):
        assert (decision.mission, decision.rung) == (choice, "model")
    assert "The router asked a model" in router.explain()
    replay = router.replay()
    assert (replay.replayed, replay.different, len(desk.fake.seen)) == (2, 0, 2)


def test_a_bad_verdict_leaves_the_fast_result_intact(desk):
    with desk.open(parts=Parts(policy=UNSURE)) as router:
        unaided = router.route(DOUBTFUL)
    assert not desk.fake.seen
    steps = verdict("payroll"), verdict("travel", "never said"), "server_error"
    desk.fake.script("ok", *steps)
    router = desk.open(reasoning=ALWAYS, parts=Parts(policy=UNSURE))
    assert {(d.mission, d.disposition) for d in [router.route(DOUBTFUL) for _ in steps]} == {
        (unaided.mission, unaided.disposition)
    }
    assert len(desk.fake.seen) == len(steps)


def test_a_clear_turn_asks_no_model(desk):
    assert (desk.open(reasoning=ALWAYS).route("Refund order 1182").mission, desk.fake.seen) == ("billing", [])


def test_a_turn_that_may_be_private_is_judged_only_locally(desk):
    providers = {
        "cloud": desk.fake.settings("ok", name="cloud"),
        "home": desk.fake.settings("ok", name="home", local=True),
    }
    desk.fake.script("ok", verdict("travel"))
    decision = desk.open(
        {"data": "local_only"}, parts=Parts(policy=UNSURE), reasoning=ALWAYS, providers=providers
    ).route(DOUBTFUL)
    assert ([seen.provider for seen in desk.fake.seen], decision.mission, decision.data) == (
        ["home"],
        "travel",
        "local_only",
    )


async def test_a_model_that_hangs_leaves_time_for_the_next(desk):
    loop = asyncio.get_running_loop()
    desk.fake.script("hang", lambda _: skip_time(loop, 200) or "hang")
    desk.fake.script("ok", verdict("travel"))
    providers = {"p": desk.fake.settings("hang", "ok", timeout=1000)}
    router = desk.open(reasoning=ALWAYS, providers=providers, parts=Parts(policy=UNSURE))
    assert (await router.aroute(DOUBTFUL)).confidence.grade == "medium"
    assert "p/hang failed with timeout" in router.explain()


def wants(gap):
    return Say(json.dumps({"claims": [{"source": "request", "quote": "my flight"}], "choice": "none", "missing": gap}))


@pytest.mark.parametrize(
    ("ceiling", "asked"), [({}, ["ok.fair"]), ({"ceiling": 0.01}, []), ({"ceiling": 9}, ["ok.fair", "ok.dear"])]
)
def test_no_model_is_asked_at_a_price_above_the_budget(desk, ceiling, asked):
    models = {"ok.fair": {"cost": {"output": 15}}, "ok.dear": {"cost": {"output": 1000}}}
    desk.fake.script("ok.fair", "empty")
    providers = {"p": {**desk.fake.settings(), "models": models}}
    decision = desk.open(reasoning=ALWAYS | ceiling, providers=providers, parts=Parts(policy=UNSURE)).route(DOUBTFUL)
    assert ([seen.body["model"] for seen in desk.fake.seen], decision.disposition) == (asked, "routed")


@pytest.mark.parametrize(("ceiling", "calls"), [(2048.5, 1), (5000, 2)])
def test_the_passes_of_a_turn_share_one_ceiling(desk, ceiling, calls):
    providers = {"p": {**desk.fake.settings(), "models": {"ok": {"cost": {"output": 1_000_000}}}}}
    desk.fake.script("ok", wants("examples"), verdict("travel"))
    desk.open(reasoning=ALWAYS | {"ceiling": ceiling}, providers=providers, parts=Parts(policy=UNSURE)).route(DOUBTFUL)
    assert len(desk.fake.seen) == calls


@pytest.mark.parametrize("lookups", [0, 1])
def test_a_level_reads_memory_only_within_its_allowance(desk, lookups):
    budgets = {rung: replace(budget, lookups=min(lookups, budget.lookups)) for rung, budget in UNSURE.budgets.items()}
    rows = (Row("always", ("lexical", "continuity", "semantic"), "escalate", to="model", doubts=(None, "shift")), *ROWS)
    router = desk.open(reasoning=ALWAYS, parts=Parts(policy=Policy(rows=rows, budgets=budgets)))
    router.route("@travel Find a hotel in Rome", "t")
    router.route("the cheaper one", "t")
    assert ('"recent"' in desk.sent()[0]) == bool(lookups)
    router.correct(router.route("Refund order 1182"), "travel")
    assert router.route("Refund order 1182").mission == ("travel" if lookups else "billing")
