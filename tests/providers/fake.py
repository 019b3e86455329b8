"""A provider on loopback that speaks every API and goes wrong on request. It serves from a thread of its own.

    with FakeProvider() as fake:
        providers = {"first": fake.settings("quota", name="first"), "second": fake.settings("ok", name="second")}

A model's name, up to its first dot, picks what it does: a key of REPLIES, or one of ERRORS or MISHAPS. `ok` answers
"ok from MODEL", or {"answer": "ok from MODEL"} when JSON is asked for. `script` overrides that, call by call.
"""

import asyncio
import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, replace

from aiohttp import web

from tests.providers.dialects import DIALECTS, Say

REPLIES = {
    "tool_calls": Say(calls=(("lookup", {"order": 1182}),), finish="tool_calls"),
    "empty": Say(),
    "blank": Say(" \n\n     \n"),
    "reasoning": Say(reasoning="First, consider", finish="length"),
    "truncated_json": Say('{"answer": "ok fr', finish="length"),
    "wrong_schema": Say('{"unexpected": 1}'),
    "refusal": Say(finish="refusal"),
    "stream_cut": Say("The first half of", finish=None),
}
# Their messages quote the request and its key, as real ones may.
ERRORS = ("server_error", "throttle", "quota", "bad_key", "overflow", "bad_request", "missing")
MISHAPS = (
    "error_in_200",
    "stream_error",  # an error event before any content
    "late_error",  # an error event after content
    "reset",  # the connection drops after content
    "hang",
    "keep_alive",  # nothing but keep-alives
    "stall",  # content, then nothing but keep-alives
    "linger",  # a whole answer on a connection that never ends
    "drip",  # a good answer with a pause after each event
    "garbage",
    "redirect",
)
GAP_SECONDS = 0.05


@dataclass
class Seen:
    provider: str
    api: str
    model: str
    stream: bool
    headers: dict
    body: dict


class FakeProvider:
    def __init__(self):
        self.seen = []
        self.dropped = threading.Event()
        """Set once a caller has hung up on a reply that was still open."""
        self.may_break = threading.Event()
        """`late_error` and `reset` wait for it. Clear it until the content is seen, or one read may bring both."""
        self.may_break.set()
        self._scripts = defaultdict(deque)

    def url(self, api="openai", name="default"):
        return f"{self.address}/{name}{DIALECTS[api].path}"

    def settings(self, *models, api="openai", name="default", **more):
        """One value of `providers` in rootway.yaml."""
        return {"api": api, "url": self.url(api, name), "models": {model: {} for model in models}, **more}

    def script(self, model, *steps):
        """The model's next replies: each a `Say`, a behaviour's name, or a function from the request body to either."""
        self._scripts[model].extend(steps)

    def count(self, model):
        return sum(seen.model == model for seen in self.seen)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=128 << 20)
        for api, dialect in DIALECTS.items():
            app.router.add_post(f"/{{provider}}{dialect.route}", self._serve, name=api)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.address = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _serve(self, request):
        path, body = request.match_info, await request.json()
        stream = bool(body.get("stream")) or request.query.get("alt") == "sse"
        model = path.get("model") or body["model"]
        seen = Seen(path["provider"], path.route.name, model, stream, dict(request.headers), body)
        self.seen.append(seen)
        step = self._scripts[model].popleft() if self._scripts[model] else model.partition(".")[0]
        step = step(body) if callable(step) else step
        try:
            return await _play(request, seen, step, self.may_break)
        except asyncio.CancelledError:
            self.dropped.set()
            raise


async def _play(request, seen, step, may_break):
    dialect = DIALECTS[seen.api]
    behaviour = "ok" if isinstance(step, Say) else step
    say = step if isinstance(step, Say) else REPLIES.get(step) or _good(seen)
    if behaviour == "hang":
        await asyncio.Future()
    if behaviour == "redirect":
        raise web.HTTPTemporaryRedirect(request.path.replace(seen.provider, "elsewhere", 1))
    if behaviour == "garbage":
        return web.Response(text="data: <html>\n\n", content_type="text/event-stream" if seen.stream else "text/html")
    if behaviour == "error_in_200" or (behaviour in ("stream_error", "late_error") and not seen.stream):
        return web.json_response(dialect.error("server_error")[2])
    if behaviour not in ("ok", *REPLIES, *MISHAPS):
        status, headers, error = dialect.error(behaviour if behaviour in ERRORS else "missing")
        error["error"]["message"] += f" You sent {seen.headers} and {seen.body}"[:4000]
        return web.json_response(error, status=status, headers=headers)
    if seen.stream:
        return await _stream(request, dialect, seen.model, say, behaviour, may_break)
    if behaviour in ("keep_alive", "stall", "reset"):
        return await _trickle(request, "application/json", [b" "], behaviour, b" ", may_break)
    return web.json_response(dialect.reply(seen.model, say))


def _good(seen):
    text = f"ok from {seen.model}"
    return Say(json.dumps({"answer": text}) if DIALECTS[seen.api].wants_json(seen.body) else text)


async def _stream(request, dialect, model, say, behaviour, may_break):
    if behaviour in ("late_error", "reset", "stall"):
        say = replace(say, finish=None)
    events = dialect.events(model, say)[: 1 if behaviour in ("stream_error", "keep_alive") else None]
    if behaviour in ("stream_error", "late_error"):
        events.append(dialect.error("server_error")[2])
    pieces = [encode_event(event) for event in events]
    if say.finish and behaviour != "keep_alive" and dialect.farewell:
        pieces.append(dialect.farewell)
    if behaviour not in MISHAPS and say.finish:
        return web.Response(body=b"".join(pieces), content_type="text/event-stream")
    return await _trickle(request, "text/event-stream", pieces, behaviour, dialect.keep_alive, may_break)


def encode_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


async def _trickle(request, content_type, pieces, behaviour, keep_alive, may_break):
    response = web.StreamResponse(headers={"Content-Type": content_type})
    with suppress(ConnectionError):
        await response.prepare(request)
        for piece in pieces:
            while behaviour == "late_error" and piece is pieces[-1] and not may_break.is_set():
                await asyncio.sleep(GAP_SECONDS)
            await response.write(piece)
            await asyncio.sleep(GAP_SECONDS)
        while behaviour in ("keep_alive", "stall", "linger"):
            await response.write(keep_alive)
            await asyncio.sleep(GAP_SECONDS)
        if behaviour == "reset":
            while not may_break.is_set():
                await asyncio.sleep(GAP_SECONDS)
            request.transport.abort()
    return response
