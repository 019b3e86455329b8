"""Breaks the live drivers at each request that the engine can yield, and at every two together."""

from contextlib import suppress
from itertools import combinations
from typing import get_args

import pytest
import yaml

from rootway import Router
from rootway.engine import requests
from rootway.engine.delivery import requests as delivery_requests
from rootway.routing.policy import ROWS, Policy, Row
from rootway.runtime.driver import _Attempt
from rootway.runtime.live import Parts
from rootway.runtime.notices import Notices
from rootway.runtime.running.driver import WorkDriver
from tests.providers.dialects import Say
from tests.providers.fake import FakeProvider

DECIDING, DELIVERING = get_args(requests.Request), get_args(delivery_requests.Request)
HERE = "tests.qualification.effects"
TWIN = {"description": "Look something up.", "examples": ["look it up"], "reply": "Looked."}
EVERY_RUNG = (
    Row("recall", ("lexical",), "escalate", to="memory", doubts=("tie", "corrected")),
    *(Row(rung, ("lexical", "semantic"), "escalate", to=rung) for rung in ("encoder", "model")),
    *ROWS,
)


class InjectedError(Exception):
    pass


def faults(kinds):
    alone = [pytest.param({kind}, id=kind.__name__) for kind in kinds]
    return alone + [
        pytest.param(set(pair), id="+".join(kind.__name__ for kind in pair), marks=pytest.mark.slow)
        for pair in combinations(kinds, 2)
    ]


def model(body):
    """Calls its tool once, and then answers."""
    if body.get("tools") and body["messages"][-1]["role"] != "tool":
        return Say(calls=(("pay", {"text": body["messages"][-1]["content"]}),), finish="tool_calls")
    return Say("Done.")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with FakeProvider() as fake:
        fake.script("m", *[model] * 5000)
        config = {
            "missions": {
                "first": TWIN,
                "second": TWIN,
                "agent": {"description": "Ship parcels.", "agents": ["shipper", "packer"]},
                "direct": {"description": "Pay at once.", "agents": ["payer"]},
                "loop": {"description": "Settle invoices.", "tools": ["pay"]},
                "shut": {"description": "Wipe the disks.", "access": "blocked", "agents": ["payer"]},
            },
            "agents": {
                "shipper": {"python": f"{HERE}:work", "capabilities": ["shipping"]},
                "packer": {"python": f"{HERE}:work", "capabilities": ["packing"]},
                "payer": {"tool": "pay"},
            },
            "tools": {"pay": {"python": f"{HERE}:pay", "effects": "reversible"}},
            "providers": {"p": fake.settings("m")},
        }
        (folder / "rootway.yaml").write_text(yaml.safe_dump(config))
        (folder / "thinking.yaml").write_text(yaml.safe_dump(config | {"reasoning": {"consequence": "low"}}))
        thinking = Parts(policy=Policy(rows=EVERY_RUNG, tie_band=0.5))
        with (
            Router.from_file(folder / "rootway.yaml", folder / "state") as doer,
            Router.from_file(folder / "thinking.yaml", folder / "state", parts=thinking) as thinker,
        ):
            yield doer, thinker


@pytest.fixture
def effects():
    from tests.qualification.effects import DONE

    DONE.clear()
    return DONE


def break_at(patch, owner, method, kinds, hit, after=False):
    answer = getattr(owner, method)

    async def faulty(self, request):
        if type(request) not in kinds:
            return await answer(self, request)
        hit.add(type(request))
        if after:
            await answer(self, request)
        raise InjectedError

    patch.setattr(owner, method, faulty)


@pytest.mark.parametrize("kinds", faults(DECIDING))
def test_a_fault_while_deciding_gives_a_decision_and_never_authority(scene, effects, kinds, request):
    router, thread, hit = scene[1], request.node.name, set()
    router.correct(router.route("wipe the disks"), "shut")
    with pytest.MonkeyPatch.context() as patch:
        # The driver then takes no short cut past the method that is broken.
        patch.setattr("rootway.runtime.driver.LONG_TURN", 0)
        patch.setattr(Notices, "is_current", False)
        break_at(patch, _Attempt, "_answer", kinds, hit)
        turns = ("look it up", "wipe the disks", "@first look that up for me", "no, that was for shut", "/use shut")
        results = [router.run(text, thread) for text in turns]
    assert hit and hit <= kinds
    assert effects == []
    if requests.ReadAuthority in kinds:
        assert {result.decision.disposition for result in results} == {"router_failure"}
    elif not kinds & {requests.Score, requests.Keep}:
        assert [result.status for result in results] == ["completed", "not_run", "completed", "not_run", "not_run"]
    assert router.replay(thread=thread).different == 0


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("kinds", faults(DELIVERING))
def test_a_fault_while_delivering_never_repeats_or_hides_an_effect(scene, effects, kinds, after, request):
    router, hit = scene[0], set()
    for mission in ("agent", "direct", "loop"):
        text = f"{mission} {request.node.name}"
        # A worker's failure is a result. A defect in the driver itself is raised, once the receipt is closed.
        with pytest.MonkeyPatch.context() as patch, suppress(InjectedError):
            break_at(patch, WorkDriver, "answer", kinds, hit, after)
            router.run(text, mission=mission)
        acted = text in effects
        again = router.run(text, mission=mission)
        assert effects.count(text) <= 1
        assert again.status == "completed" or again.had_effect
        assert (again.repeated and again.had_effect) or not acted
        if again.status == "unknown":
            assert again.decision.id in [receipt.decision for receipt in router.receipts()]
    assert hit and hit <= kinds
