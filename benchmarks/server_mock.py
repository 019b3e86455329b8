"""The model server behind both proxies in benchmarks/server.py. `max_tokens` is the number of chunks that it sends."""

import asyncio
import json
import sys
from typing import Any

import uvloop
from aiohttp import web

PAUSE = 0.004
"""Seconds between chunks, so that each reaches the proxy alone, as a model's do."""
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "mock"}

held: list[asyncio.Future[None]] = []


def chunk(delta: dict[str, str], finish: str | None = None, **more: Any) -> bytes:
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    return f"data: {json.dumps(HEAD | {'object': 'chat.completion.chunk', 'choices': choices} | more)}\n\n".encode()


WORDS = [chunk({"content": f"{word} "}) for word in ("a", "reply", "that", "never", "repeats", "one", "chunk")]


async def complete(request: web.Request) -> web.StreamResponse:
    body = await request.json()
    words = body.get("max_tokens") or body.get("max_completion_tokens") or 20
    usage = {"prompt_tokens": 20, "completion_tokens": words, "total_tokens": 20 + words}
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": "word " * words}, "finish_reason": "stop"}
        return web.json_response(HEAD | {"object": "chat.completion", "choices": [choice], "usage": usage})
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await response.write(chunk({"role": "assistant", "content": "word "}))
    await gather(body.get("seed") or 1)
    for number in range(words - 1):
        await asyncio.sleep(PAUSE)
        await response.write(WORDS[number % len(WORDS)])
    await response.write_eof(chunk({}, "stop") + chunk({}, choices=[], usage=usage) + b"data: [DONE]\n\n")
    return response


async def gather(crowd: int) -> None:
    """Hold a stream until `crowd` of them are open at once."""
    held.append(turn := asyncio.get_running_loop().create_future())
    if len(held) >= crowd:
        while held:
            held.pop().set_result(None)
    await turn


if __name__ == "__main__":
    app = web.Application(client_max_size=64 << 20)
    app.router.add_post("/v1/chat/completions", complete)
    loop = uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=4096, access_log=None, print=None, loop=loop)
