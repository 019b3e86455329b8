"""Whatever bytes a provider sends."""

import json
import re
from contextlib import suppress
from email.utils import formatdate
from itertools import pairwise
from time import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway.adapters.models import openai
from rootway.adapters.models.draft import Draft, conclude
from rootway.adapters.models.faults import LONGEST_WAIT, read_error_body
from rootway.adapters.models.sse import EventParser
from rootway.adapters.models.wires import WIRES, address
from rootway.contracts.chat import Reply, Usage
from rootway.providers.remedies import REMEDIES
from tests.providers.dialects import DIALECTS, Say
from tests.providers.fake import ERRORS, encode_event
from tests.providers.support import entry_of

quick = settings(max_examples=150, derandomize=True, deadline=None)
ENTRY = entry_of({"models": {"m": {}}})
CUTS = st.lists(st.integers(0, 10_000), max_size=30)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def parse(stream, cuts):
    parser = EventParser()
    edges = sorted({0, len(stream), *(cut % (len(stream) + 1) for cut in cuts)})
    return [data for start, end in pairwise(edges) for data in parser.feed(stream[start:end])]


def read(wire, events):
    draft = Draft()
    for data in events:
        wire.read_event(data, draft)
    return conclude(draft, ENTRY, draft.usage or Usage())


def by_the_standard(stream):
    events, data = [], []
    for line in re.split(rb"\r\n|\r|\n", stream.removeprefix(b"\xef\xbb\xbf"))[:-1]:
        name, _, value = line.partition(b":")
        if name == b"data":
            data.append(value.removeprefix(b" "))
        elif not line and data:
            events, data = [*events, b"\n".join(data)], []
    return events


@settings(quick, max_examples=600)
@given(
    st.lists(
        st.sampled_from([b"data:", b"data: x", b"data", b":", b" ", b"\n", b"\n\n", b"\r", b"\r\n", b"\xef\xbb\xbf"])
        | st.binary(max_size=2),
        min_size=5,
        max_size=40,
    ).map(b"".join),
    CUTS,
)
def test_events_do_not_depend_on_how_the_bytes_are_cut(stream, cuts):
    assert parse(stream, cuts) == parse(stream, range(len(stream))) == by_the_standard(stream)


@pytest.mark.parametrize("api", WIRES)
@quick
@given(text=st.text(min_size=1).filter(str.strip), cuts=CUTS, end=st.integers(0, 10_000))
def test_any_text_survives_and_a_stream_cut_anywhere_is_never_a_shorter_answer(api, text, cuts, end):
    stream = b"".join(map(encode_event, DIALECTS[api].events("m", Say(text))))
    assert read(WIRES[api], parse(stream, cuts)).text == text
    cut = read(WIRES[api], parse(stream[: end % len(stream)], cuts))
    assert cut.text == text if isinstance(cut, Reply) else cut.kind == "stream_cut"


def mutated(value, data):
    """`value` with one node replaced by any JSON."""
    if not (isinstance(value, dict | list) and value and data.draw(st.integers(0, 5))):
        return data.draw(VALUES)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = mutated(copy[key], data)
    return copy


@pytest.mark.parametrize("api", WIRES)
@quick
@given(data=st.data())
def test_a_damaged_event_or_error_is_read_or_refused_but_never_a_crash(api, data):
    events = DIALECTS[api].events("m", Say("some text", (("f", {"a": 1}),), "tool_calls", "hm"))
    position = data.draw(st.integers(0, len(events) - 1))
    events[position] = mutated(events[position], data)
    with suppress(ValueError):
        outcome = read(WIRES[api], [json.dumps(event).encode() for event in events])
        assert outcome.text or outcome.tool_calls if isinstance(outcome, Reply) else outcome.kind in REMEDIES
    status, _, error = DIALECTS[api].error(data.draw(st.sampled_from(ERRORS)))
    headers = {"retry-after": data.draw(st.text(max_size=8))}
    assert read_error_body(status, headers, json.dumps(mutated(error, data)).encode()).kind in REMEDIES


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (429, {"code": "project_spend_limit_exceeded"}, "quota_exhausted"),
        (
            429,
            {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
            "quota_exhausted",
        ),
        (400, {"message": "You have reached your specified API usage limits."}, "quota_exhausted"),
        (400, {"message": "Bad value: 'your credit balance is too low'"}, "invalid_request"),
        (429, {"status": "RESOURCE_EXHAUSTED", "message": "Your prepayment credits are depleted."}, "quota_exhausted"),
        (402, {"code": 402, "metadata": {"error_type": "payment_required"}}, "quota_exhausted"),
        (402, {"code": 402, "metadata": {"limit_source": "openrouter_in_flight_budget"}}, "throttled"),
        (403, {"code": 403, "metadata": {"reasons": ["violence"]}}, "refusal"),
        (403, {"code": "model_not_found"}, "unknown_model"),
        (400, {"code": 400, "metadata": {"error_type": "content_policy_violation"}}, "refusal"),
        (400, {"code": 400, "message": "This model's maximum context length is 4096 tokens."}, "context_overflow"),
        (401, "Unauthorized", "unauthorized"),
        (503, "server busy", "outage"),
        (504, None, "timeout"),
        (None, {"code": 429}, "throttled"),
        (None, {"type": "rate_limit_error"}, "throttled"),
    ],
)
def test_errors_are_typed_by_their_body(status, error, kind):
    for document in ({"error": error}, [{"error": error}]):
        assert read_error_body(status, {}, json.dumps(document).encode()).kind == kind


def test_hints_of_how_long_to_wait():
    def wait(headers):
        return read_error_body(429, headers, b"<html>").retry_after

    assert wait({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert wait({"retry-after": "0.5"}) == 0.5
    assert wait({"retry-after": formatdate(time() + 600, usegmt=True)}) == pytest.approx(600, abs=60)
    assert [wait({"retry-after": hint}) for hint in ("nan", "-3", "soon", "inf")] == [None, None, None, LONGEST_WAIT]


def chunks(*choices):
    return read(openai, [json.dumps({"choices": [choice]}).encode() for choice in choices])


def test_done_and_unknown_finish_reasons_prove_nothing():
    said = {"delta": {"content": "half"}}
    assert read(openai, [json.dumps({"choices": [said]}).encode(), b"[DONE]"]).kind == "stream_cut"
    assert chunks(said, {"finish_reason": "repetition"}).kind == "invalid_output"
    assert chunks(said, {"finish_reason": "SAFETY"}).kind == "refusal"
    assert chunks({**said, "error": {"code": 502}, "finish_reason": "stop"}).kind == "outage"


@pytest.mark.parametrize("marks", [({}, {}), ({"index": 0, "id": "a"}, {"index": 0, "id": "b"})])
def test_streamed_calls_are_told_apart_without_a_usable_index(marks):
    calls = [{"delta": {"tool_calls": [{**mark, "function": {"name": "f", "arguments": "{}"}}]}} for mark in marks]
    reply = chunks(*calls, {"finish_reason": "stop"})
    assert (reply.finish, [call.arguments for call in reply.tool_calls]) == ("tool_calls", ["{}", "{}"])


def test_arguments_that_are_no_json_object_are_invalid_output():
    call = {"function": {"name": "f", "arguments": '{"a": '}}
    assert chunks({"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}).kind == "invalid_output"


def test_addresses():
    assert address("openai", "http://h/v1/?api-version=1", "m", False) == "http://h/v1/chat/completions?api-version=1"
    assert address("anthropic", "http://h/v1", "m", True) == address("anthropic", "http://h", "m", True)
    assert (
        address("gemini", "http://h", "models/a?b", True)
        == "http://h/v1beta/models/a%3Fb:streamGenerateContent?alt=sse"
    )
