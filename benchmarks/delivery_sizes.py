"""How the cost of a turn grows with the roster and the work, through the library, the server and the command line.

    python -m benchmarks.delivery_sizes [WORD]

Only the cases whose name holds WORD are run. Models and agents are a mock in another process. Each figure is the CPU
time of the router's process: a turn's share of a batch for the library and the server, and one whole `rootway run`.
"""

import asyncio
import json
import logging
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import psutil
from aiohttp import web

from rootway import Router
from rootway.contracts.chat import ChatRequest, Message

Json = dict[str, Any]

SECONDS = 0.6
TURN = "Refund order 1182"
HERE = "benchmarks.delivery_sizes"
MCP_SERVER = """
import sys
from mcp.server import MCPServer
server = MCPServer("kit")
for n in range(int(sys.argv[1])):
    def tally(rows: list[dict[str, int]]) -> str:
        return str(len(rows))
    server.tool(f"t{n}")(tally)
server.run()
"""


@dataclass
class Case:
    name: str
    mission: Json = field(default_factory=dict)
    roster: Json = field(default_factory=dict)
    model: str = "text-1"
    history: int = 0
    stream: bool = False


def tally(rows: list[dict[str, int]]) -> str:
    return str(len(rows))


def speak() -> Iterator[str]:
    yield from [" word"] * 10_000


def cases(url: str) -> Iterator[Case]:
    yield Case("one model")
    for size in 10, 100, 1000:
        agents = {f"a{n}": {"http": f"{url}/agent", "effects": "none", "accuracy": n / size} for n in range(size)}
        yield Case(f"{size:,} agents", {"agents": list(agents)}, {"agents": agents})
    for size in 10, 100:
        models = {f"text-1-{n}": {"cost": {"input": n + 1}} for n in range(10)}
        hosts = {f"p{n}": {"api": "openai", "url": url, "models": models} for n in range(size)}
        policy = {"ceiling": {"day": 1e6}}
        yield Case(f"{10 * size:,} models", {}, {"providers": hosts, "provider_policy": policy})
    for size, rows in (10, 1), (200, 1), (1, 10_000):
        tools = {f"t{n}": {"python": f"{HERE}:tally", "effects": "none"} for n in range(size)}
        yield Case(f"{size} tools, a call of {rows:,} rows", {"tools": list(tools)}, {"tools": tools}, f"call-{rows}")
    for size in 10, 500:
        server = {"kit": {"mcp": [sys.executable, "-c", MCP_SERVER, str(size)], "effects": "none"}}
        yield Case(f"{size} MCP tools, one call", {"tools": ["kit"]}, {"tools": server}, "call-1")
    for size in 100, 1000:
        yield Case(f"history of {size:,} turns", history=size)
    yield Case("reply of 1 MB", model="text-200000")
    yield Case("stream of 10,000 chunks", model="text-10000", stream=True)
    speaker = {"agents": {"bot": {"python": f"{HERE}:speak", "effects": "none"}}}
    yield Case("function that yields 10,000 times", {"agents": ["bot"]}, speaker, stream=True)


async def complete(request: web.Request) -> web.Response:
    body = await request.json()
    kind, size = body["model"].split("-")[:2]
    said: Json = {"content": " word" * (int(size) if kind == "text" else 1)}
    if kind == "call" and body["messages"][-1]["role"] != "tool":
        name = body["tools"][0]["function"]["name"]
        arguments = json.dumps({"rows": [{"order": n} for n in range(int(size))]})
        said = {"tool_calls": [{"id": "c", "function": {"name": name, "arguments": arguments}}]}
    if not body.get("stream"):
        return web.json_response({"choices": [{"message": said, "finish_reason": "stop"}]})
    piece, times = ({"content": " word"}, int(size)) if kind == "text" else (said, 1)
    first, last = (f"data: {json.dumps({'choices': [c]})}\n\n" for c in ({"delta": piece}, {"finish_reason": "stop"}))
    return web.Response(text=first * times + last, content_type="text/event-stream")


async def agent(request: web.Request) -> web.Response:
    await request.read()
    return web.json_response({"text": "Done."})


def mock(listener: socket.socket) -> None:
    app = web.Application(client_max_size=1 << 26)
    app.add_routes([web.post("/chat/completions", complete), web.post("/agent", agent)])
    web.run_app(app, sock=listener, access_log=None, print=None)


def messages(case: Case) -> list[tuple[Any, str]]:
    earlier = [(role, f"{role} {n}: " + "word " * 60) for n in range(case.history) for role in ("user", "assistant")]
    return [*earlier, ("user", TURN)]


async def each(turn: Callable[[], Awaitable[None]], cpu: Callable[[], float]) -> float:
    for _ in range(3):
        await turn()
    turns, spent, until = 0, cpu(), time.monotonic() + SECONDS
    while time.monotonic() < until or turns < 5:
        await turn()
        turns += 1
    return (cpu() - spent) / turns


async def in_library(case: Case, config: Path) -> float:
    chat = ChatRequest(tuple(Message(*message) for message in messages(case)))

    async def turn() -> None:
        if case.stream:
            async for _ in router.astream(TURN, mission="billing", chat=chat):
                pass
        elif (result := await router.arun(TURN, mission="billing", chat=chat)).status != "completed":
            raise RuntimeError(result.text)

    with Router.from_file(config) as router:
        return await each(turn, time.process_time)


async def start(*words: object, config: Path) -> asyncio.subprocess.Process:
    command = sys.executable, "-m", "rootway", *map(str, words), "--config", str(config)
    nowhere, environment = asyncio.subprocess.DEVNULL, os.environ | {"ROOTWAY_API_KEY": "k" * 32}
    return await asyncio.create_subprocess_exec(*command, stdout=nowhere, stderr=nowhere, env=environment)


async def in_server(case: Case, config: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    said = [{"role": role, "content": text} for role, text in messages(case)]
    body = json.dumps({"model": "billing", "messages": said, "stream": case.stream})
    headers = {"Authorization": f"Bearer {'k' * 32}", "Content-Type": "application/json"}

    async def turn() -> None:
        async with http.post("/v1/chat/completions", data=body, raise_for_status=True) as response:
            await response.read()

    server = await start("serve", "--port", port, config=config)
    try:
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=headers) as http:
            while server.returncode is None:
                try:
                    await turn()
                    break
                except aiohttp.ClientConnectorError:
                    await asyncio.sleep(0.05)
            return await each(turn, lambda: sum(psutil.Process(server.pid).cpu_times()[:2]))
    finally:
        server.terminate()
        await server.wait()


async def in_command(case: Case, config: Path) -> float:
    before = sum(os.times()[2:4])
    if await (await start("run", f"@billing {TURN}", config=config)).wait():
        raise RuntimeError(f"`rootway run` failed with {case.name}")
    return sum(os.times()[2:4]) - before


def main(word: str = "") -> None:
    logging.disable(logging.WARNING)  # Each router would say that it runs without an encoder.
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=mock, args=(listener,), daemon=True).start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(f"{'ms of CPU':<38}{'library':>9}{'server':>9}{'command':>9}")
    for case in (case for case in cases(url) if word in case.name):
        roster = {
            "encoder": {"model": None},
            "missions": {"billing": {"description": "Invoices and refunds.", **case.mission}},
            "providers": {"mock": {"api": "openai", "url": url, "models": {case.model: {}}}},
        }
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "rootway.yaml")
            config.write_text(json.dumps(roster | case.roster))
            seconds = [asyncio.run(way(case, config)) for way in (in_library, in_server, in_command)]
        print(f"{case.name:<38}" + "".join(f"{1000 * spent:9.2f}" for spent in seconds), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
