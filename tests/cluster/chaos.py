"""Clients that retry on other nodes, and the agents' own account of what was done."""

import asyncio
import itertools
import random
import re
import time
from collections import Counter, defaultdict

import aiohttp

from tests.cluster.nodes import Json, Node

PATIENCE = 180
"""Seconds for which a client keeps trying."""


class Witness:
    """Stands where the agents do, and shares nothing with the routers."""

    def __init__(self) -> None:
        self.tasks: list[Json] = []
        self.effects: dict[int, list[str]] = defaultdict(list)
        """The decisions that each job was carried out under."""
        self.arrived = asyncio.Event()

    def see(self, task: Json) -> float:
        self.tasks.append(task)
        if task["mission"] != "health":
            self.effects[int(re.findall(r"\d+", task["text"])[-1])].append(task["decision"])
            self.arrived.set()
        return len(self.tasks) % 5 * 0.01


class Clients:
    """Each job has a number of its own, which is in its text. So the witness can tell when one is done twice."""

    def __init__(self, http: aiohttp.ClientSession, nodes: list[Node], seed: int) -> None:
        self.turns = 0
        self.retries: Counter[str] = Counter()
        self.told: dict[int, list[Json]] = defaultdict(list)
        """The results that were acknowledged for each job that may act."""
        self.forbidden: set[int] = set()
        self.approvals: dict[str, str] = {}
        """The status that each acknowledged request for approval must have."""
        self.keyed: dict[int, Json] = {}
        self.standing: list[str] = []
        self._http, self._nodes, self._chance = http, nodes, random.Random(seed)
        self._numbers = itertools.count(1)

    async def call(self, method: str, path: str, body: Json | None = None, key: str | None = None) -> Json:
        """Send the request to one node after another, until one gives an answer that is not "try again"."""
        deadline, headers = time.monotonic() + PATIENCE, {"Idempotency-Key": key} if key else {}
        while time.monotonic() < deadline:
            url = self._chance.choice(self._nodes).url + path
            try:
                async with self._http.request(method, url, json=body, headers=headers) as response:
                    answer: Json = await response.json()
            except (aiohttp.ClientError, TimeoutError) as error:
                cause = type(error).__name__
            else:
                assert response.status in (200, 409, 503), answer
                if response.status != 503 and not (answer.get("status") == "failed" and not answer["repeated"]):
                    return answer
                cause = answer["error"]["code"] if response.status == 503 else "failed"
            self.retries[cause] += 1
            await asyncio.sleep(0.1)
        raise AssertionError(f"no node answered {path} in {PATIENCE} s: {cause}")

    async def say(self, text: str, thread: str, key: str | None = None) -> Json:
        result = await self.call("POST", "/v1/run", {"text": text, "thread": thread}, key)
        self.turns += 1
        return result

    async def work(self, stop: asyncio.Event) -> None:
        jobs = (self._ship, self._ship, self._ship, self._refund, self._refund, self._launch, self._use, self._confide)
        while not stop.is_set():
            await self._chance.choice(jobs)(next(self._numbers))

    async def govern(self, stop: asyncio.Event) -> None:
        """Close and open a mission. From each acknowledgement on, every node must act accordingly."""
        while not stop.is_set():
            for access in ("blocked", "open"):
                await self.call("PUT", "/v1/missions/payroll/gate", {"access": access})
                job = next(self._numbers)
                result = await self.say(f"@payroll pay wage {job}", f"t{job}", f"k{job}")
                if access == "blocked":
                    self.forbidden.add(job)
                elif result["decision"]["disposition"] == "routed":
                    self.told[job].append(result)

    async def _ship(self, job: int) -> None:
        """With a key or without, and sometimes to two nodes at once."""
        text, key = f"@shipping ship parcel {job}", self._chance.choice((f"k{job}", None))
        copies = self._chance.choice((1, 1, 2))
        self.told[job] += await asyncio.gather(*(self.say(text, f"t{job}", key) for _ in range(copies)))
        if key:
            self.keyed[job] = {"text": text, "thread": f"t{job}"}

    async def _refund(self, job: int) -> None:
        code = (await self.say(f"@refunds refund order {job}", f"t{job}", f"k{job}"))["approval"]
        assert code
        verdict = self._chance.choice(("approved", "approved", "approved", "denied", "pending"))
        self.approvals[code] = verdict
        if verdict == "approved":
            in_chat, by_api = (
                self.say(f"/approve {code}", f"t{job}"),
                self.call("POST", f"/v1/approvals/{code}/approve"),
            )
            self.told[job] += await asyncio.gather(in_chat, by_api)
            return
        self.forbidden.add(job)
        if verdict == "denied":
            await self.call("POST", f"/v1/approvals/{code}/deny")
            await self.say(f"/approve {code}", f"t{job}")

    async def _launch(self, job: int) -> None:
        self.forbidden.add(job)
        assert (await self.say(f"@weapons launch missile {job}", f"t{job}"))["decision"]["disposition"] == "blocked"

    async def _use(self, job: int) -> None:
        await self.say("/use support", f"t{job}")
        self.standing.append(f"t{job}")
        self.forbidden.add(job)
        assert (await self.say(f"ship parcel {job}", f"t{job}"))["decision"]["mission"] == "support"

    async def _confide(self, job: int) -> None:
        await self.say(f"read my blood test {job}", f"t{job}")
        decision = (await self.say("and why is that?", f"t{job}"))["decision"]
        assert (decision["mission"], decision["data"]) == ("health", "local_only")
