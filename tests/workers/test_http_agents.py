import asyncio
import gzip
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from rootway.contracts.markers import MarkerView
from rootway.contracts.work import MAX_REPLY_BYTES, Answer, Handoff, Rejection, Said
from tests.waiting import until
from tests.workers.support import refusing_url, task, verdict

MARKER = MarkerView(
    id="m",
    type="path.hot",
    region="workspace",
    intensity=0.4,
    current_intensity=0.4,
    steering=0.4,
    half_life=60,
    placed_by="bot",
    placed_at=0,
    sources=("bot",),
)


@pytest.fixture
async def endpoint():
    servers = []

    async def endpoint(reply):
        seen = []

        async def handle(request):
            seen.append((request, await request.read()))
            return await reply(request) if callable(reply) else web.Response(**reply)

        servers.append(RawTestServer(handle))
        await servers[-1].start_server()
        return str(servers[-1].make_url("/turn")), seen

    yield endpoint
    for server in servers:
        await server.close()


async def test_the_request_follows_the_contract(endpoint, hire, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "s3cret\n")
    url, seen = await endpoint({"text": '{"text": "done é", "more": 1}'})
    heard = []
    given = task("hi", history=(Said("user", "earlier"),), markers=(MARKER,))
    assert await hire(http=url, key_env="BOT_KEY").run("bot", given, heard.append) == Answer("done é")
    [(request, body)] = seen
    assert (request.method, request.content_type, heard) == ("POST", "application/json", ["done é"])
    assert (request.headers["Idempotency-Key"], request.headers["Authorization"]) == ("k1", "Bearer s3cret")
    assert {"text": "hi", "thread": "t1", "mission": "billing", "decision": "d1"}.items() <= json.loads(body).items()
    assert json.loads(body)["history"] == [{"role": "user", "text": "earlier"}]
    assert json.loads(body)["markers"][0]["type"] == "path.hot"


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ({"text": "a", "markers": [{"type": "x.y", "tags": ["t"]}]}, Answer("a", ({"type": "x.y", "tags": ["t"]},))),
        ({"text": "a", "handoff": {"mission": "m", "text": "b"}}, Answer("a", handoff=Handoff("m", "b"))),
        ({"text": "a", "markers": None, "handoff": None, "rejected": False}, Answer("a")),
        ({"rejected": "not mine"}, Rejection("not mine")),
        ({"rejected": True}, Rejection()),
    ],
)
async def test_replies(endpoint, hire, reply, result):
    url, _ = await endpoint({"text": json.dumps(reply)})
    assert await hire(http=url).run("bot", task()) == result


@pytest.mark.parametrize("markers", ['[{"type": "x.y", "intensity": NaN}]', '"many"', "[1e999]"])
async def test_bad_markers_do_not_cost_the_answer(endpoint, hire, markers):
    url, _ = await endpoint({"text": f'{{"text": "a", "markers": {markers}}}'})
    answer = await hire(http=url).run("bot", task())
    assert (answer.text, len(answer.markers)) == ("a", 1)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"status": 400, "text": "4111"}, ("bad_request", "no")),
        ({"status": 401}, ("unauthorized", "no")),
        ({"status": 404}, ("misconfigured", "no")),
        ({"status": 429}, ("busy", "no")),
        ({"status": 307, "headers": {"Location": "/elsewhere"}}, ("misconfigured", "no")),
        ({"status": 303, "headers": {"Location": "/receipt"}}, ("bad_reply", "unknown")),
        ({"status": 409}, ("busy", "unknown")),
        ({"status": 500, "text": "4111"}, ("crashed", "unknown")),
        ({"status": 503}, ("busy", "unknown")),
        ({"status": 204}, ("bad_reply", "unknown")),
        ({"text": "<p>4111"}, ("bad_reply", "unknown")),
        ({"text": '{"answer": "4111"}'}, ("bad_reply", "unknown")),
        ({"text": '"4111"'}, ("bad_reply", "unknown")),
        ({"text": '{"text": "\\ud800"}'}, ("bad_reply", "unknown")),
        ({"text": '{"text": "a", "handoff": {"mission": "\\ud800", "text": ""}}'}, ("bad_reply", "unknown")),
        ({"text": '{"text": 4111}'}, ("bad_reply", "unknown")),
        ({"body": b'{"text": "\xff"}'}, ("bad_reply", "unknown")),
        ({"text": '{"markers":' + "[" * 100_000}, ("bad_reply", "unknown")),
    ],
)
async def test_only_a_refusal_counts_as_not_done(endpoint, hire, reply, expected):
    url, seen = await endpoint(reply)
    assert verdict(await hire(http=url).run("bot", task())) == expected
    assert len(seen) == 1


async def test_a_reply_is_bounded_after_decompression(endpoint, hire):
    body = gzip.compress(json.dumps({"text": "x" * MAX_REPLY_BYTES}).encode(), 1)
    url, _ = await endpoint({"body": body, "headers": {"Content-Encoding": "gzip"}})
    assert "over 16 MiB" in (await hire(http=url).run("bot", task())).detail


async def test_a_kept_connection_that_dies_is_not_sent_to_again(endpoint, hire):
    async def reply(request):
        if len(seen) > 1:
            request.transport.close()
        return web.json_response({"text": "ok"})

    url, seen = await endpoint(reply)
    workers = hire(http=url)
    assert await workers.run("bot", task()) == Answer("ok")
    assert verdict(await workers.run("bot", task())) == ("disconnected", "unknown")
    first, second = (request for request, _ in seen)
    assert first.protocol is second.protocol


async def test_a_timeout_or_a_cancelled_caller_hangs_up(endpoint, hire):
    url, seen = await endpoint(lambda _: asyncio.sleep(60))
    running = asyncio.create_task(hire(http=url).run("bot", task()))
    await until(lambda: seen)
    running.cancel()
    await until(lambda: seen[0][0].transport is None)
    await asyncio.wait([running])
    assert running.cancelled()
    assert verdict(await hire(http=url, timeout=0.1).run("bot", task())) == ("timeout", "unknown")


async def test_nothing_is_done_when_nobody_listens(hire):
    with refusing_url() as url:
        assert verdict(await hire(http=url).run("bot", task())) == ("unreachable", "no")
        assert not (await hire(http=url).probe())[0].ok


@pytest.mark.parametrize("key", [None, "", "4111\nX: y"])
async def test_nothing_is_sent_without_a_usable_key(endpoint, hire, monkeypatch, key):
    if key is not None:
        monkeypatch.setenv("BOT_KEY", key)
    url, seen = await endpoint({})
    assert verdict(await hire(http=url, key_env="BOT_KEY").run("bot", task())) == ("misconfigured", "no")
    assert not seen


@pytest.mark.parametrize(("status", "ok"), [(405, True), (501, True), (401, False), (502, False)])
async def test_a_probe_gives_no_work(endpoint, hire, status, ok):
    url, seen = await endpoint({"status": status})
    assert (await hire(http=url).probe())[0].ok == ok
    assert [request.method for request, _ in seen] == ["GET"]
