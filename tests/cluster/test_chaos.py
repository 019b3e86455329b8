"""Three servers on one PostgreSQL, while nodes are killed and the database crashes and is cut off."""

import asyncio
import random
import time
from collections import Counter
from contextlib import ExitStack, closing

import aiohttp
import pytest

from tests.cluster.chaos import Clients, Witness
from tests.cluster.nodes import HEADERS, Node, backends, write_roster
from tests.cluster.wire import Wire
from tests.waiting import PATIENCE


class Faults:
    def __init__(self, postgres, wires, nodes, http, chance):
        self._postgres, self._wires, self._nodes, self._http, self._chance = postgres, wires, nodes, http, chance

    async def kill(self):
        node = self._chance.choice(self._nodes)
        node.kill()
        node.start()
        await node.ready(self._http)

    async def crash(self):
        await asyncio.to_thread(self._postgres.stop)
        await asyncio.to_thread(self._postgres.start)

    async def reset(self):
        for wire in self._wires:
            wire.reset()

    async def cut_one(self):
        """For longer than a receipt is held, so that the others give the node up for dead while it lives."""
        await self._cut([self._chance.choice(self._wires)], 18)

    async def cut_all(self):
        await self._cut(self._wires, 8)

    async def _cut(self, wires, seconds):
        for wire in wires:
            wire.freeze()
        await asyncio.sleep(seconds)
        for wire in wires:
            wire.thaw()


async def storm(clients, witness, faults, plan, turns):
    """Each fault strikes just as an effect reaches the agent."""
    for number, fault in enumerate([*plan, None], 1):
        while clients.turns < turns * number / (len(plan) + 1):
            await asyncio.sleep(0.01)
        if fault:
            witness.arrived.clear()
            await witness.arrived.wait()
            await getattr(faults, fault)()


async def receipts_by_decision(clients):
    """Once every receipt that a dead node left open has been closed."""
    deadline = time.monotonic() + PATIENCE
    while (await clients.call("GET", "/v1/receipts?state=attempted"))["receipts"]:
        assert time.monotonic() < deadline, "a receipt stays open"
        await asyncio.sleep(0.2)
    pages = [await clients.call("GET", f"/v1/receipts?state={state}&limit=10000") for state in ("confirmed", "unknown")]
    return {receipt["decision"]: receipt["state"] for page in pages for receipt in page["receipts"]}


async def check_permits(clients, witness):
    assert not clients.forbidden & witness.effects.keys()
    assert witness.effects.keys() <= clients.told.keys()
    for task in witness.tasks:
        if task["mission"] == "health":
            assert task["data"] == "local_only"
        else:
            record = await clients.call("GET", f"/v1/decisions/{task['decision']}")
            assert (record["mission"], record["disposition"]) == (task["mission"], "routed")


async def check_outcomes(clients, witness):
    receipts = await receipts_by_decision(clients)
    assert {job: decisions for job, decisions in witness.effects.items() if len(decisions) > 1} == {}
    for job, results in clients.told.items():
        done_under = witness.effects.get(job)
        for result in results:
            if result["status"] == "completed":
                assert done_under, result
                assert result["text"] == f"Done under {done_under[0]}."
            elif result["status"] == "unknown":
                assert result["decision"]["id"] in receipts
            else:
                assert (result["status"], done_under) == ("failed", None), result
        if done_under:
            assert done_under[0] in receipts
    return Counter(receipts.values())


async def check_acknowledged(clients, witness):
    for code, status in clients.approvals.items():
        assert (await clients.call("GET", f"/v1/approvals/{code}"))["status"] == status
    for thread in clients.standing:
        decision = await clients.call("POST", "/v1/route", {"text": "refund order 1", "thread": thread})
        assert decision["mission"] == "support"
    lapsed = 0
    for job, body in clients.keyed.items():
        again = await clients.call("POST", "/v1/run", body, f"k{job}")
        assert again["repeated"]
        for first in clients.told[job]:
            if first["status"] == "completed" and again["text"] != first["text"]:
                # The node died while it still waited for the database to take the answer.
                assert again["status"] == "unknown"
                lapsed += 1
    return lapsed


LONG = ["kill", "crash", "reset", "kill", "cut_one", "kill", "reset", "cut_all"] * 4


@pytest.mark.parametrize(
    ("turns", "plan"), [(200, ["kill", "reset", "crash"]), pytest.param(10_000, LONG, marks=pytest.mark.slow)]
)
async def test_three_nodes_act_as_one_router_through_every_fault(postgres, tmp_path, turns, plan):
    witness, state, chance, stop = Witness(), postgres.new_database(), random.Random(turns), asyncio.Event()
    timeout = aiohttp.ClientTimeout(total=60)
    async with backends(witness.see) as url, aiohttp.ClientSession(headers=HEADERS, timeout=timeout) as http:
        with ExitStack() as stack:
            roster = write_roster(tmp_path, url, delivery={"repeat_minutes": 60})
            wires = [stack.enter_context(closing(Wire(state))) for _ in range(3)]
            nodes = [stack.enter_context(closing(Node(roster, wire.url))) for wire in wires]
            await asyncio.gather(*(node.ready(http) for node in nodes))
            clients, plan = Clients(http, nodes, turns), chance.sample(plan, len(plan))
            async with asyncio.timeout(3000), asyncio.TaskGroup() as crowd:
                for work in (clients.govern, *[clients.work] * 12):
                    crowd.create_task(work(stop))
                await storm(clients, witness, Faults(postgres, wires, nodes, http, chance), plan, turns)
                stop.set()
            await asyncio.gather(*(node.ready(http) for node in nodes))
            lapsed = await check_acknowledged(clients, witness)
            receipts = await check_outcomes(clients, witness)
            await check_permits(clients, witness)
    assert len(witness.effects) > turns / 10
    assert clients.retries
    assert not [line for node in nodes for line in node.log.read_text().splitlines() if '"stack"' in line]
    told = Counter(result["status"] for results in clients.told.values() for result in results)
    print(f"\n{clients.turns} turns, {len(witness.effects)} effects, {len(clients.approvals)} approvals, {lapsed=}")
    print(f"faults {Counter(plan)}\ntold {told}\nreceipts {receipts}\nretries {clients.retries}")
