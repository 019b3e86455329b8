"""Real `rootway serve` processes, and the agents and model behind them."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiohttp
import yaml
from aiohttp import web

from tests.postgres import free_port
from tests.waiting import PATIENCE

KEY = "the-clusters-operator-key"
HEADERS = {"Authorization": f"Bearer {KEY}"}
CLERK = {"clerk": {"python": f"{__name__}:clerk"}}
"""The `agents` of a roster whose one agent runs in the router's own process."""

Json = dict[str, Any]


def clerk(decision: str) -> str:
    return f"Done under {decision}."


def write_roster(folder: Path, backends: str, **changes: Any) -> Path:
    def mission(agent: str | None, *examples: str, **terms: str) -> Json:
        return {"examples": list(examples), **({"agents": [agent]} if agent else {}), **terms}

    missions = {
        "refunds": mission("actor", "Refund order 1182", "Refund my last order", effects="irreversible"),
        "shipping": mission("actor", "Ship parcel 77", "Ship the parcel today", effects="reversible"),
        "payroll": mission("actor", "Pay the wages", "Run the monthly wages", effects="reversible"),
        "weapons": mission("actor", "Launch the missiles", "Arm the warhead", effects="reversible", access="blocked"),
        "health": mission("nurse", "Read my blood test", "When is my medication due?", data="local_only"),
        "support": mission(None, "The app crashes on start", "I get an error when I sign in"),
    }
    missions["health"]["effects"] = "none"
    agents = {"actor": {"http": f"{backends}/turn"}, "nurse": {"http": f"{backends}/turn", "local": True}}
    providers = {"cloud": {"api": "openai", "url": f"{backends}/v1", "models": {"mock": {}}}}
    config = {"missions": missions, "agents": agents, "providers": providers, "encoder": {"model": None}}
    path = folder / "rootway.yaml"
    path.write_text(yaml.safe_dump(config | changes), encoding="utf-8")
    return path


@asynccontextmanager
async def backends(on_task: Callable[[Json], float]) -> AsyncIterator[str]:
    """`on_task` is shown each task that reaches an agent, and says for how many seconds the agent then works."""

    async def agent(request: web.Request) -> web.Response:
        task = await request.json()
        await asyncio.sleep(on_task(task))
        return web.json_response({"text": f"Done under {task['decision']}."})

    async def model(request: web.Request) -> web.Response:
        said = {"role": "assistant", "content": f"Try a restart, number {time.time_ns()}."}
        if not (await request.json()).get("stream"):
            return web.json_response({"choices": [{"message": said, "finish_reason": "stop"}]})
        chunk = web.json_response({"choices": [{"delta": said, "finish_reason": "stop"}]}).text
        return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    app = web.Application()
    app.add_routes([web.post("/turn", agent), web.post("/v1/chat/completions", model)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


class Node:
    def __init__(self, roster: Path, state: str, workers: int = 1) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = roster.with_name(f"node-{self.port}.log")
        options = ("--config", roster, "--state", state, "--port", self.port, "--workers", workers, "--grace", 1)
        self._command = [sys.executable, "-m", "rootway", "serve", *map(str, options)]
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            environment = os.environ | {"ROOTWAY_API_KEY": KEY}
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, env=environment)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.kill()

    async def ready(self, http: aiohttp.ClientSession, seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                async with http.get(f"{self.url}/ready") as response:
                    if response.ok:
                        return
            except (aiohttp.ClientError, TimeoutError):
                pass
            await asyncio.sleep(0.05)
        raise RuntimeError(f"the node did not become ready:\n{self.log.read_text()[-2000:]}")
