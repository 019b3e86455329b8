"""What the provider stack adds to a bare HTTP call, against a mock in another process.

python -m benchmarks.providers
"""

import asyncio
import json
import multiprocessing
import socket
import statistics
import time
from collections.abc import Awaitable, Callable

from aiohttp import web

from rootway.adapters.http import Http
from rootway.adapters.models import Models
from rootway.contracts.chat import ChatRequest, Message
from rootway.contracts.providers import Health, Model, Need, Provider, Spent
from rootway.providers.chain import fall_through
from rootway.providers.selection import Catalog, select

CHUNKS = 500
REQUEST = ChatRequest((Message("system", "You are the billing desk."), Message("user", "Why was I charged twice?")))
HEAD = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": "ok"}
WHOLE = {**HEAD, "choices": [{"index": 0, "message": {"content": "A refund is due."}, "finish_reason": "stop"}]}

Job = Callable[[], Awaitable[None]]


def event(delta: dict[str, str], finish: str | None) -> bytes:
    chunk = {**HEAD, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


async def complete(request: web.Request) -> web.StreamResponse:
    body = await request.json()
    if body["model"] == "down":
        return web.json_response({"error": {"type": "server_error", "message": "Down."}}, status=500)
    if not body.get("stream"):
        return web.json_response({**WHOLE, "usage": {"prompt_tokens": 20, "completion_tokens": 5}})
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for _ in range(CHUNKS):
        await response.write(event({"content": " word"}, None))
        await asyncio.sleep(0.0005)  # So that each chunk is a read of its own, as a real model's are.
    await response.write_eof(event({}, "stop") + b"data: [DONE]\n\n")
    return response


def mock(listener: socket.socket) -> None:
    app = web.Application()
    app.router.add_post("/chat/completions", complete)
    web.run_app(app, sock=listener, access_log=None, print=None)


def bare(http: Http, url: str, stream: bool) -> Job:
    body = json.dumps({"model": "ok", "stream": stream}).encode()

    async def job() -> None:
        async with await http.post(f"{url}/chat/completions", body, {"Content-Type": "application/json"}) as response:
            while await response.content.readany():
                pass

    return job


def stacked(http: Http, url: str, stream: bool, *names: str) -> Job:
    models = Models(http)
    catalog = Catalog({"mock": Provider(api="openai", url=url, models=dict.fromkeys(names, Model()))})

    async def discard(text: str) -> None:
        pass

    async def job() -> None:
        plan = select(catalog, Need("standard", "any", {"mock"}), REQUEST, Health(), Spent(), time.time())
        walk = fall_through(plan, REQUEST, stream)
        call = next(walk)
        try:
            while True:
                call = walk.send(await models.call(call, discard))
        except StopIteration as end:
            if end.value.reply is None:
                raise RuntimeError(end.value.service.reason) from None

    return job


async def compare(jobs: dict[str, Job], rounds: int, per: int) -> None:
    """The jobs take turns, so that noise falls on all alike."""
    cpu: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.process_time()
            await job()
            cpu[name].append(time.process_time() - started)
    for name, seconds in cpu.items():
        print(f"{name:<44}{statistics.median(seconds) / per * 1e6:8.1f} µs of CPU")


async def measure(url: str) -> None:
    http = Http()
    requests = {
        "request: bare HTTP": bare(http, url, False),
        "request: select, walk and call": stacked(http, url, False, "ok", "spare"),
        "request: one outage, then an answer": stacked(http, url, False, "down", "ok"),
    }
    await compare(requests, 2000, 1)
    await compare(
        {"chunk: bare HTTP": bare(http, url, True), "chunk: parsed": stacked(http, url, True, "ok")}, 5, CHUNKS
    )


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=mock, args=(listener,), daemon=True).start()
    asyncio.run(measure(f"http://127.0.0.1:{listener.getsockname()[1]}"))
