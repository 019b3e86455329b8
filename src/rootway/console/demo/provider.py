"""Two providers on one loopback port, which speak OpenAI's format. `cloud` fails now and then."""

import asyncio
import json
import random
import socket
from typing import Any, Final

from aiohttp import web

_FAULTS: Final = ((503, "server_error"), (429, "rate_limit_exceeded"))
_FAULT_SHARE: Final = 0.12


async def serve(listener: socket.socket) -> None:
    app = web.Application()
    app.router.add_post("/{provider}/chat/completions", _complete)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


async def _complete(request: web.Request) -> web.Response:
    provider, asked = request.match_info["provider"], await request.json()
    await asyncio.sleep(random.uniform(0.08, 0.3))
    if provider == "cloud" and random.random() < _FAULT_SHARE:
        status, code = random.choice(_FAULTS)
        return web.json_response({"error": {"message": "a scripted fault", "code": code}}, status=status)
    message = {
        "role": "assistant",
        "content": f"A scripted reply from {provider}/{asked['model']}, in a model's place.",
    }
    choice: dict[str, Any] = {
        "index": 0,
        "finish_reason": "stop",
        "delta" if asked.get("stream") else "message": message,
    }
    reply = {"choices": [choice], "usage": {"prompt_tokens": 60 * len(asked["messages"]), "completion_tokens": 120}}
    if asked.get("stream"):
        return web.Response(text=f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n", content_type="text/event-stream")
    return web.json_response(reply)
