"""What doing the work adds to routing and a bare HTTP call, against a mock in another process.

python -m benchmarks.delivery [STATE]

STATE is a folder or a PostgreSQL URL; by default a temporary folder. A receipt's cost is mostly that of its disk.
"""

import asyncio
import json
import multiprocessing
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from itertools import count
from pathlib import Path

from aiohttp import web

from rootway import Router
from rootway.adapters.http import Http

ROUNDS, BATCH = 15, 200
ANSWER = {
    "choices": [{"index": 0, "message": {"content": "A refund is due."}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 20, "completion_tokens": 5},
}

Job = Callable[[int], Awaitable[object]]


async def complete(request: web.Request) -> web.Response:
    body = await request.json()
    if body["model"] == "refuses":  # A refusal starts no cool-down, so every turn meets it anew.
        return web.json_response({"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]})
    return web.json_response(ANSWER)


async def agent(request: web.Request) -> web.Response:
    await request.read()
    return web.json_response({"text": "Done."})


def mock(listener: socket.socket) -> None:
    app = web.Application()
    app.add_routes([web.post("/chat/completions", complete), web.post("/agent", agent)])
    web.run_app(app, sock=listener, access_log=None, print=None)


def roster(url: str) -> dict[str, object]:
    models = {"ok": {}, "refuses": {"tier": "light"}}
    return {
        "missions": {
            "model": {"description": "Invoices and refunds."},
            "second": {"description": "Small talk.", "needs": "light"},
            "reader": {"description": "Order status.", "agents": ["bot"], "effects": "none"},
            "writer": {"description": "Address changes.", "agents": ["bot"], "effects": "reversible"},
        },
        "agents": {"bot": {"http": f"{url}/agent"}},
        "providers": {"mock": {"api": "openai", "url": url, "models": models}},
    }


def jobs_for(router: Router, http: Http, url: str) -> dict[str, Job]:
    """Missions are assigned, so that the classifier's share, which `routing.py` measures, blurs nothing."""

    async def by_hand(number: int) -> None:
        await router.aroute(f"Refund order {number}", mission="model")
        async with await http.post(f"{url}/chat/completions", b'{"model": "ok"}', {}) as response:
            await response.read()

    def run(mission: str, turns_a_thread: int = 0, keyed: bool = False) -> Job:
        async def job(number: int) -> None:
            thread = f"t{number // turns_a_thread}" if turns_a_thread else None
            key = f"k{number}" if keyed else None
            result = await router.arun(f"Refund order {number}", thread, mission=mission, idempotency_key=key)
            if result.status != "completed" or result.repeated:
                raise RuntimeError(result.text)

        return job

    return {
        "aroute and a bare call": by_hand,
        "arun: model": run("model"),
        "arun: model, threads of 10 turns": run("model", 10),
        "arun: a refusal, then an answer": run("second"),
        "arun: agent without effects": run("reader"),
        "arun: agent with a receipt": run("writer"),
        "arun: agent with a receipt and a key": run("writer", keyed=True),
    }


async def measure(router: Router, url: str) -> None:
    """The jobs take turns in batches, so that noise falls on all alike and each pays for its own records."""
    jobs, numbers = jobs_for(router, Http(), url), count()
    waits: dict[str, list[float]] = {name: [] for name in jobs}
    cpu: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            spent = time.process_time()
            for _ in range(BATCH):
                began = time.perf_counter()
                await job(next(numbers))
                waits[name].append(time.perf_counter() - began)
            router.runtime.recorder.flush()
            cpu[name].append((time.process_time() - spent) / BATCH)
    print(f"{'µs a turn':<40}{'median':>8}{'p99':>8}{'CPU':>8}")
    for name in jobs:
        cuts = statistics.quantiles(waits[name], n=100)
        print(f"{name:<40}" + "".join(f"{s * 1e6:8.0f}" for s in (cuts[49], cuts[98], statistics.median(cpu[name]))))


def main(state: str | None = None) -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=mock, args=(listener,), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "rootway.yaml")
        config.write_text(json.dumps(roster(url)))
        with Router.from_file(config, state) as router:
            asyncio.run(measure(router, url))


if __name__ == "__main__":
    main(*sys.argv[1:])
