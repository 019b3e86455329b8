"""A steady, mixed load of ever new threads and users, and what the server holds as it goes on."""

import asyncio
import itertools
import random
import statistics
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil

from tests.cluster.nodes import HEADERS, Json, Node, backends, write_roster

WINDOWS = 10
_AT_ONCE = 64


class Window(NamedTuple):
    requests: int
    megabytes: float
    descriptors: int
    threads: int
    cpu_ms: float
    """The server's, for each request."""
    median_ms: float
    p99_ms: float
    probe_ms: float
    """The median of `/health`, which does no work: it shows how busy the machine is."""


class Visitors:
    def __init__(self, http: aiohttp.ClientSession, url: str) -> None:
        self.seconds: list[float] = []
        self.failures: Counter[str] = Counter()
        self._http, self._url, self._chance = http, url, random.Random(1)

    async def visit(self, number: int) -> None:
        visits = (self._route, self._route, self._chat, self._chat, self._ship, self._refund, self._confide)
        await self._chance.choice(visits)(number)

    async def warm_up(self) -> None:
        """The cache of words is bounded, at 24 MB. Filled now, it can neither hide a leak nor look like one."""
        for number in range(400):
            await self._say("/v1/route", -1 - number, " ".join(self._new_word() for _ in range(40)))
        self.seconds.clear()

    async def probe(self) -> float:
        began = time.perf_counter()
        async with self._http.get(f"{self._url}/health") as response:
            await response.read()
        return time.perf_counter() - began

    def _new_word(self) -> str:
        return "".join(self._chance.choices("abcdefghijklmnopqrstuvwxyz", k=8))

    async def _post(self, path: str, number: int, body: Json, status: int = 200) -> Json:
        began, headers = time.perf_counter(), {"X-Rootway-User": f"user-{number}"}
        async with self._http.post(self._url + path, json=body, headers=headers) as response:
            await response.read()
        self.seconds.append(time.perf_counter() - began)
        answer: Json = await response.json() if response.content_type == "application/json" else {}
        if response.status != status or answer.get("status") in ("failed", "unknown"):
            self.failures[f"{path} {response.status} {answer.get('status') or answer.get('error')}"] += 1
        return answer

    async def _say(self, path: str, number: int, *texts: str) -> Json:
        return [await self._post(path, number, {"text": text, "thread": f"t{number}"}) for text in texts][-1]

    async def _route(self, number: int) -> None:
        word = self._new_word()
        await self._say("/v1/route", number, f"the {word} app crashes", "and then?", f"launch the {word} missiles")

    async def _chat(self, number: int) -> None:
        path, messages = "/v1/chat/completions", [{"role": "user", "content": f"I get error {number} when I sign in"}]
        if choices := (await self._post(path, number, {"model": "auto", "messages": messages})).get("choices"):
            messages += [choices[0]["message"], {"role": "user", "content": "it still crashes"}]
            await self._post(path, number, {"model": "auto", "messages": messages, "stream": True})
        await self._post(path, number, {"model": f"model-{number}", "messages": messages}, 404)

    async def _ship(self, number: int) -> None:
        await self._say("/v1/run", number, *[f"ship parcel {number}"] * 2)

    async def _refund(self, number: int) -> None:
        """Every other request is left waiting."""
        await self._say("/v1/run", number, f"refund order {number}", *["/approve"] * (number % 2))

    async def _confide(self, number: int) -> None:
        await self._say("/v1/run", number, "/use health", f"read my blood test {number}", "and why is that?")


async def soak(folder: Path, state: str, seconds: float, rate: float) -> AsyncIterator[Window]:
    """`rate` is new users a second. Each makes about three requests."""
    async with backends(lambda _: 0.0) as url, aiohttp.ClientSession(headers=HEADERS) as http:
        with closing(Node(write_roster(folder, url, encoder={}), state)) as node:
            await node.ready(http)
            visitors, process, numbers = Visitors(http, node.url), psutil.Process(node.process.pid), itertools.count()
            await visitors.warm_up()
            for _ in range(WINDOWS):
                cpu, probes = sum(process.cpu_times()[:2]), await _load(visitors, numbers, seconds / WINDOWS, rate)
                if visitors.failures:
                    raise RuntimeError(f"requests failed: {visitors.failures}")
                times, visitors.seconds = sorted(visitors.seconds), []
                yield Window(
                    len(times),
                    process.memory_info().rss / 2**20,
                    process.num_fds(),
                    process.num_threads(),
                    (sum(process.cpu_times()[:2]) - cpu) / len(times) * 1e3,
                    statistics.median(times) * 1e3,
                    times[int(len(times) * 0.99)] * 1e3,
                    statistics.median(probes) * 1e3,
                )


async def _load(visitors: Visitors, numbers: "itertools.count[int]", seconds: float, rate: float) -> list[float]:
    began, room, probes = time.monotonic(), asyncio.Semaphore(_AT_ONCE), []
    async with asyncio.TaskGroup() as crowd:
        for arrival in range(max(1, int(seconds * rate))):
            await asyncio.sleep(began + arrival / rate - time.monotonic())
            await room.acquire()
            crowd.create_task(visitors.visit(next(numbers))).add_done_callback(lambda _: room.release())
            if arrival % 10 == 0:
                probes.append(crowd.create_task(visitors.probe()))
    return [probe.result() for probe in probes]
