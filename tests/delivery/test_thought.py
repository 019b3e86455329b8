"""The rung of routing that asks a language model."""

import asyncio
import json

import pytest
from msgspec.structs import replace

from rootway.routing.policy import BUDGETS, ROWS, Policy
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
