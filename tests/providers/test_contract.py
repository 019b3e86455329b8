"""One suite for every wire format, streamed and not."""

import asyncio
import json
import logging

import msgspec
import pytest
from msgspec.structs import replace

from rootway.adapters.models.probe import probe
from rootway.adapters.models.wires import WIRES
from rootway.contracts.chat import ChatRequest, Message, Output, Sampling, ToolSpec
from rootway.contracts.providers import ModelCall
from rootway.providers.chain import describe
from tests.providers.dialects import Say
from tests.providers.fake import ERRORS
from tests.providers.support import ANSWER, HELLO, STRUCTURED, Heard, catalog_of, entry_of, plan_for, serve
from tests.waiting import until
from tests.workers.support import refusing_url, skip_time

pytestmark = pytest.mark.parametrize("api", WIRES)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])

FAULTS = {
    "server_error": "outage",
    "throttle": "throttled",
    "quota": "quota_exhausted",
    "bad_key": "unauthorized",
    "overflow": "context_overflow",
    "bad_request": "invalid_request",
    "missing": "unknown_model",
    "error_in_200": "outage",
    "stream_error": "outage",
    "empty": "empty_output",
    "blank": "empty_output",
    "reasoning": "reasoning_exhausted",
    "truncated_json": "truncated",
    "wrong_schema": "invalid_output",
    "refusal": "refusal",
    "stream_cut": "stream_cut",
    "garbage": "outage",
    "redirect": "unreachable",
}
WITH_TOOL = replace(HELLO, tools=(ToolSpec("lookup", "Finds an order."),))


@pytest.fixture
def call(fake, models, api):
    async def send(model, request=HELLO, stream=False, emit=None, **settings):
        entry = entry_of({**fake.settings(model, api=api), **settings})
        return await models.call(ModelCall(entry, request, stream), emit)

    return send


@both_ways
async def test_an_answer_has_text_usage_and_cost(call, stream):
    heard = Heard()
    result = await call("ok", HELLO, stream, heard, models={"ok": {"cost": {"input": 1, "output": 10}}})
    assert (result.reply.text, result.reply.finish) == ("ok from ok", "stop")
    assert (result.reply.usage.input, result.reply.usage.output, result.reply.usage.estimated) == (12, 8, False)
    assert result.attempt.cost == pytest.approx(92e-6)
    assert "".join(heard) == ("ok from ok" if stream else "")


@both_ways
async def test_each_fault_is_typed_and_the_next_entry_answers_unseen(fake, models, api, stream):
    for fault, kind in FAULTS.items():
        catalog = catalog_of({"first": fake.settings(fault, api=api), "second": fake.settings("ok", api=api)})
        heard = Heard()
        served = await serve(models, plan_for(catalog, STRUCTURED), STRUCTURED, heard if stream else None)
        assert [a.failure and a.failure.kind for a in served.service.attempts] == [kind, None], fault
        assert json.loads(served.reply.text) == {"answer": "ok from ok"}
        assert heard == ([served.reply.text] if stream else [])
    assert not any(seen.provider == "elsewhere" for seen in fake.seen)


async def test_a_stream_is_held_until_real_content(call):
    for fault in ("stream_error", "empty", "blank", "reasoning", "refusal"):
        heard = Heard()
        failure = (await call(fault, HELLO, True, heard)).attempt.failure
        assert (failure.kind, failure.streamed, heard) == (FAULTS[fault], False, [])


@pytest.mark.parametrize(
    ("fault", "kind"), [("stream_cut", "stream_cut"), ("late_error", "outage"), ("reset", "stream_cut")]
)
async def test_there_is_no_fall_through_once_content_has_gone_out(fake, models, api, fault, kind):
    catalog = catalog_of({"first": fake.settings(fault, api=api), "second": fake.settings("ok", api=api)})
    fake.may_break.clear()
    serving = asyncio.create_task(serve(models, plan_for(catalog), HELLO, heard := Heard()))
    await until(lambda: heard)
    fake.may_break.set()
    served = await serving
    (attempt,) = served.service.attempts
    assert (served.reply, served.service.status, attempt.failure.kind) == (None, "failed", kind)
    assert attempt.usage.estimated
    assert attempt.usage.output > 1


async def test_pieces_that_come_apart_add_up_to_the_reply(call):
    result = await call("drip", HELLO, True, heard := Heard())
    assert "".join(heard) == result.reply.text == "ok from drip"


@both_ways
async def test_tool_calls_alone_are_a_success(fake, call, stream):
    calls = (("lookup", {"order": 1182, "note": "é"}), ("lookup", {}))
    fake.script("m", Say(calls=calls, finish="tool_calls"))
    reply = (await call("m", replace(WITH_TOOL, output=Output(ANSWER)), stream)).reply
    assert reply.finish == "tool_calls"
    assert tuple((made.name, json.loads(made.arguments)) for made in reply.tool_calls) == calls
    assert len({made.id for made in reply.tool_calls}) == 2


@both_ways
async def test_the_token_limit_spoils_a_tool_call_but_not_prose(fake, call, stream):
    fake.script("m", Say(calls=(("lookup", {}),), finish="length"), Say("As far as", finish="length"))
    assert (await call("m", WITH_TOOL, stream)).attempt.failure.kind == "truncated"
    assert (await call("m", HELLO, stream)).reply.finish == "length"


@both_ways
async def test_keep_alives_do_not_defeat_the_deadline(call, stream):
    for fault in ("hang", "keep_alive"):
        result = await call(fault, HELLO, stream, timeout=0.15)
        assert (result.attempt.failure.kind, result.attempt.failure.detail) == ("timeout", "no first token")


async def test_first_token_silence_and_total_deadlines_are_separate(call):
    assert (await call("keep_alive", HELLO, True, first_token_timeout=0.1)).attempt.failure.detail == "no first token"
    stalled = await call("stall", HELLO, True, timeout=0.15, first_token_timeout=60)
    assert stalled.attempt.failure.detail == "it fell silent"
    assert (await call("stall", HELLO, True, total_timeout=0.1)).attempt.failure.detail == "total_timeout passed"


async def test_a_slow_reader_is_not_the_providers_silence(call):
    heard = []

    async def slowly(text):
        if not heard:
            skip_time(asyncio.get_running_loop(), 100)
            await asyncio.sleep(0.01)
        heard.append(text)

    assert (await call("drip", HELLO, True, slowly, timeout=60)).reply.text == "".join(heard)


async def test_a_finished_stream_that_stays_open_is_an_answer(call, monkeypatch):
    monkeypatch.setattr("rootway.adapters.models.exchange.USAGE_SECONDS", 0.2)
    assert (await call("linger", HELLO, True)).reply.text == "ok from linger"


@both_ways
async def test_a_cancelled_caller_cancels_the_upstream_call(fake, call, stream):
    task = asyncio.create_task(call("hang", HELLO, stream))
    await until(lambda: fake.seen)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(fake.dropped.wait, 60)


@pytest.mark.parametrize("error", [ConnectionResetError, TimeoutError])
async def test_the_readers_own_error_is_not_blamed_on_the_provider(call, error):
    async def vanished(text):
        raise error

    with pytest.raises(error):
        await call("stall", HELLO, True, vanished)


async def test_hanging_up_part_way_still_costs(fake, models, api):
    async def hang_up(text):
        asyncio.current_task().cancel()

    entry = entry_of({**fake.settings(api=api), "models": {"stall": {"cost": {"input": 1, "output": 1}}}})
    costs = []
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(models.call(ModelCall(entry, HELLO, stream=True), hang_up, costs.append))
    assert [cost > 0 for cost in costs] == [True]


async def test_no_key_and_no_text_is_recorded_or_logged(fake, call, monkeypatch, caplog):
    monkeypatch.setenv("TEST_KEY", "sk-very-secret\n")
    caplog.set_level(logging.DEBUG)
    request = ChatRequest((Message("user", "my private words"),))
    for fault in ERRORS:
        attempt = (await call(fault, request, key_env="TEST_KEY")).attempt
        shown = f"{attempt!r} {msgspec.json.encode(attempt)} {describe(attempt.failure)} {caplog.text}"
        assert "very-secret" not in shown
        assert "private" not in shown
    assert any(value.endswith("sk-very-secret") for value in fake.seen[0].headers.values())


async def test_what_cannot_be_sent_fails_before_any_call(fake, call, monkeypatch):
    monkeypatch.setenv("BROKEN_KEY", "two\nlines")
    for variable in ("UNSET_TEST_KEY", "BROKEN_KEY"):
        failure = (await call("ok", key_env=variable)).attempt.failure
        assert (failure.kind, variable in failure.detail) == ("missing_key", True)
    for request in (ChatRequest((Message("user", "\ud800"),)), replace(HELLO, output=Output({"type": "nonsense"}))):
        assert (await call("ok", request)).attempt.failure.kind == "invalid_request"
    assert not fake.seen


async def test_throttling_carries_its_wait(call):
    assert (await call("throttle")).attempt.failure.retry_after == 30


async def test_a_closed_port_is_unreachable_and_only_the_probe_names_it(call, models, api):
    with refusing_url() as url:
        failure = (await call("ok", url=url)).attempt.failure
        (probed,) = await probe(models, [entry_of({"api": api, "url": url, "models": {"ok": {}}})])
    assert describe(failure) == "was unreachable (no connection)"
    assert describe(probed.failure) == f"was unreachable ({url.removeprefix('http://')}: no connection)"


async def test_a_stream_past_the_size_limit_fails(call, monkeypatch):
    monkeypatch.setattr("rootway.adapters.models.exchange.MAX_STREAM_BYTES", 50)
    assert (await call("ok", HELLO, True)).attempt.failure.detail == "the reply is too large"


async def test_a_request_is_cut_to_what_the_model_takes(fake, call):
    fake.script("m", Say('```json\n{"answer": "yes"}\n```'))
    request = replace(STRUCTURED, sampling=Sampling(max_tokens=9999, temperature=0.25))
    traits = {"structured": "prompted", "sampling": False, "max_output": 77}
    assert (await call("m", request, models={"m": traits})).reply.text == '{"answer": "yes"}'
    sent = json.dumps(fake.seen[0].body)
    assert [word in sent for word in ("JSON Schema", ": 77", "9999", "0.25")] == [True, True, False, False]


async def test_the_probe_tries_every_model(fake, models, api):
    catalog = catalog_of({"a": fake.settings("ok", "reasoning", api=api), "b": fake.settings("bad_key", api=api)})
    found = [(made.model, made.failure and made.failure.kind) for made in await probe(models, catalog.entries)]
    assert found == [("ok", None), ("reasoning", None), ("bad_key", "unauthorized")]
