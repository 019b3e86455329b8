"""Effects across deaths and processes. What counts as having happened is what the bank saw."""

import json
import random
import signal
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import count

import pytest

from rootway import Router
from tests.delivery.crashing import Bank, Errand, processes, run_together, run_until_killed
from tests.providers.dialects import Say
from tests.providers.fake import FakeProvider
from tests.waiting import PATIENCE

KINDS = ("plain", "keyed", "approved", "tool", "approved_tool")


class Scene:
    def __init__(self, folder, state, bank, fake):
        config = folder / "rootway.yaml"
        self.bank, self.open_router = bank, partial(Router.from_file, config, state)
        self._orders = count(1)
        tool = {"python": "tests.delivery.crashing:pay"}
        roster = {
            "encoder": {"model": None},
            "missions": {
                "plain": {"description": "Small refunds.", "agents": ["bank"]},
                "keyed": {"description": "Refunds from programs.", "agents": ["bank"]},
                "approved": {"description": "Large refunds.", "agents": ["bank"], "effects": "irreversible"},
                "tool": {"description": "Vouchers.", "tools": ["pay"]},
                "approved_tool": {"description": "Transfers.", "tools": ["pay_much"], "access": "open"},
            },
            "agents": {"bank": {"http": bank.url}},
            "tools": {"pay": tool | {"effects": "reversible"}, "pay_much": tool},
            "providers": {"home": fake.settings("clerk")},
        }
        config.write_text(json.dumps(roster))
        fake.script("clerk", *[self._clerk] * 10_000)

    def _clerk(self, body):
        last = body["messages"][-1]
        if last["role"] == "tool":
            return Say(last["content"])
        call = (body["tools"][0]["function"]["name"], {"text": last["content"], "url": self.bank.url})
        return Say(calls=(call,), finish="tool_calls")

    def errand(self, kind, router):
        text = f"Refund order {next(self._orders)}"
        errand = Errand(text, kind, key=text if kind == "keyed" else None)
        if not kind.startswith("approved"):
            return errand
        held = errand.run(router)
        assert held.approval and not self.bank.paid[text]
        return Errand(text, kind, held=held.decision.id)

    def crash(self, kind, fatal_step=None, *, at_the_bank=False):
        """Run a new errand in a process that dies at that step. Returns it, the steps taken, and whether it died."""
        with self.open_router() as router:
            errand = self.errand(kind, router)
        steps = processes.Value("i", lock=False)
        victim = processes.Process(target=run_until_killed, args=(self.open_router, errand, fatal_step, steps))
        self.bank.after_paying = victim.kill if at_the_bank else lambda: None
        victim.start()
        victim.join(PATIENCE)
        self.bank.after_paying = lambda: None
        assert victim.exitcode in (0, -signal.SIGKILL)
        return errand, steps.value, victim.exitcode != 0

    def recover(self, errand):
        """Restart, retry, and settle as an operator would. Returns the retry's status and the payments before it."""
        paid = self.bank.paid[errand.text]
        before = len(paid)
        with self.open_router() as router:
            unknown = router.receipts()
            assert not router.receipts("planned") and not router.receipts("attempted")
            first, second = errand.run(router), errand.run(router)
            assert len(paid) <= 1, "an effect happened twice"
            assert (second.status, second.text, second.repeated) == (first.status, first.text, True)
            assert [receipt.decision for receipt in unknown] == [first.decision.id] * (first.status == "unknown")
            if before:
                assert first.repeated and first.status in ("completed", "unknown"), "an effect is unaccounted for"
                assert paid[0].get("decision", first.decision.id) == first.decision.id
                assert router.account(first.decision.id).explain()
            if first.status == "unknown":
                assert len(paid) == before
                router.settle(first.decision, "confirmed" if paid else "failed")
                settled = errand.run(router)
            else:
                settled = first
            # A spent approval runs nothing again, even when its work never began: the user has to ask anew.
            assert (settled.status, len(paid)) in [("completed", 1), *[("failed", 0)] * bool(errand.held)]
        return first.status, before


@pytest.fixture
def scene(tmp_path, any_state):
    with Bank() as bank, FakeProvider() as fake:
        yield Scene(tmp_path, any_state, bank, fake)


@pytest.mark.parametrize("kind", [pytest.param(k, marks=[pytest.mark.slow] * (k != "plain")) for k in KINDS])
def test_killed_between_sending_and_the_answer_is_unknown_and_not_repeated(scene, kind):
    errand, _, died = scene.crash(kind, at_the_bank=True)
    assert died
    assert scene.recover(errand) == ("unknown", 1)


def test_killed_at_a_few_seeded_steps(scene):
    chance = random.Random(7)
    for kind in chance.sample(KINDS, 3):
        errand, _, died = scene.crash(kind, chance.randint(3, 14))
        assert died
        scene.recover(errand)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_killed_at_every_step(scene, kind):
    # A run that lasts long enough for a periodic job has that job's statements among its steps.
    steps = min(scene.crash(kind)[1] for _ in range(5))
    endings = Counter()
    # The late steps lie round the effect, and a race with the recorder can move them by a few.
    plan = [*range(1, steps + 1), *[*range(steps - 7, steps + 1)] * 3]
    for step in random.Random(kind).sample(plan, len(plan)):
        errand, _, died = scene.crash(kind, step)
        endings[scene.recover(errand)] += died
    print(f"{kind}: {endings.total()} deaths in {len(plan)} runs; (the retry's status, payments before it): {endings}")
    assert endings.total() >= steps
    assert all(endings[ending] for ending in [("completed", 0), ("unknown", 1), ("completed", 1)])


def test_one_request_from_three_processes_at_once_has_one_effect_and_one_result(scene):
    with scene.open_router() as router:
        errands = [scene.errand(kind, router) for kind in KINDS * 4]
    scene.bank.after_paying = partial(time.sleep, 0.02)
    barrier, results = processes.Barrier(3), processes.Queue()
    workers = [
        processes.Process(target=run_together, args=(scene.open_router, errands, barrier, results)) for _ in range(3)
    ]
    for worker in workers:
        worker.start()
    seen = defaultdict(list)
    for _ in range(3 * len(errands)):
        text, *result = results.get(timeout=PATIENCE)
        seen[text].append(result)
    for worker in workers:
        worker.join(PATIENCE)
    for errand in errands:
        assert len(scene.bank.paid[errand.text]) == 1
        decision = seen[errand.text][0][2]
        assert sorted(seen[errand.text]) == [["completed", "Paid 1", decision, again] for again in (False, True, True)]
