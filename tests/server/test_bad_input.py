"""Bad requests get a quick, clear error, and slow clients a clean release."""

import json
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rootway.server.bodies import MAX_DEPTH, decode_body
from rootway.server.errors import ApiError
from tests.providers.dialects import Say
from tests.server.chatting import Window, raw_request, user
from tests.server.serving import KEY
from tests.waiting import PATIENCE, eventually

CHAT = "/v1/chat/completions"
GOOD = {"model": "auto", "messages": [user("Why was I charged twice?")]}
HEAD = f"POST {CHAT} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n".encode()
HALF = HEAD + b"Content-Length: 100\r\n\r\n{"


def until_closed(connection):
    received = bytearray()
    with suppress(ConnectionError):
        while piece := connection.recv(1 << 20):
            received += piece
    return received


def test_malformed_bodies_and_wrong_types_name_their_cause(served):
    def nested(depth):
        return json.dumps(GOOD).encode()[:-1] + b', "extra": %s%s}' % (b"[" * depth, b"]" * depth)

    raw = {b"": "model", b"{": "JSON", b"[]": "object", b'{"model": "\xff"}': "JSON", b'{"model": "\\ud800"}': "JSON"}
    raw |= {nested(101): "deep", nested(400_000): "deep", b'{"a":' * 200_000: "deep"}
    changes = [
        ({"model": 1}, "model"),
        ({"messages": []}, "messages"),
        ({"messages": "hello"}, "messages"),
        ({"messages": [user(7)]}, "messages[0].content"),
        ({"messages": [{"role": "wizard"}]}, "messages[0].role"),
        ({"messages": [{"role": "system", "content": "x"}]}, "role `user`"),
        ({"messages": [user("x"), {"role": "tool", "content": "x"}]}, "tool_call_id"),
        ({"messages": [user([{"type": "text"}])]}, "needs a `text`"),
        ({"messages": [user([{"type": "input_audio"}])]}, "input_audio"),
        ({"messages": [user([{"type": "image_url", "image_url": {"url": "file:///a.png"}}])]}, "https://"),
        ({"messages": [user("x" * 4_000_001)]}, "4,000,000"),
        ({"stream": "yes"}, "stream"),
        ({"max_tokens": -1}, "max_tokens"),
        ({"temperature": 9}, "temperature"),
        ({"n": 2}, "one reply"),
        ({"user": "a\nb"}, "user's id"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"response_format": {"type": "json_schema"}}, "json_schema"),
    ]
    for body, cause in (raw | {json.dumps(GOOD | change).encode(): cause for change, cause in changes}).items():
        response = served.http.post(CHAT, content=body)
        assert response.status_code == 400, cause
        assert cause in response.json()["error"]["message"]
        assert response.headers["x-should-retry"] == "false"
    for header in (
        {"X-Rootway-Thread": "t" * 600},
        {"X-Rootway-Thread": b"\xff"},
        {"Idempotency-Key": "k" * 600},
        {"X-Rootway-User": "{{USER_ID}}"},
    ):
        assert served.http.post(CHAT, json=GOOD, headers=header).status_code == 400
    assert served.http.post(CHAT, content=b"[" + b"{}," * 1_000_000 + b"{}]").status_code == 413
    assert served.http.get(CHAT).headers["allow"] == "POST"
    assert served.http.post(CHAT, content=nested(99)).status_code == 200
    assert len(list(served.router.decisions())) == 1


JSON = st.recursive(
    st.text('"\\[]{},a', max_size=6), lambda inner: st.lists(inner) | st.dictionaries(st.text('"\\[}'), inner)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(JSON, st.integers(MAX_DEPTH - 4, MAX_DEPTH + 1))
def test_depth_is_measured_exactly_whatever_strings_hold(value, wrapping):
    def depth(value):
        inner = value.values() if isinstance(value, dict) else value
        return 0 if isinstance(value, str) else 1 + max(map(depth, inner), default=0)

    body = b"[" * wrapping + json.dumps(value).encode() + b"]" * wrapping
    if wrapping + depth(value) > MAX_DEPTH:
        with pytest.raises(ApiError, match="deep"):
            decode_body(body, msgspec.json.Decoder())
    else:
        assert decode_body(body, msgspec.json.Decoder()) == json.loads(body)


def test_a_huge_body_is_refused_before_it_is_read(served):
    with served.connect() as connection:
        connection.sendall(HEAD + b"Content-Length: %d\r\n\r\n" % (64 << 20))
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")
    assert served.http.post(CHAT, content=(b" " * (1 << 20) for _ in range(64))).status_code == 413
    assert served.http.post(CHAT, json=GOOD).status_code == 200


@pytest.fixture
def lose_patience(served, write_config):
    """Gives a connection that was made while there was no hurry, after which the server waits for nobody."""

    def lose():
        connection = HTTPConnection("127.0.0.1", urlsplit(served.url).port, timeout=PATIENCE)
        connection.request("GET", "/health")
        connection.getresponse().read()
        write_config(server={"client_timeout": 0.2})
        served.router.reload()
        return connection.sock

    return lose


def test_slow_and_vanished_clients_hold_nobody_up(served):
    with served.connect(), served.connect() as in_head, served.connect() as in_body:
        in_head.sendall(HEAD)
        in_body.sendall(HALF)
        assert Window(served).say("Why was I charged twice?")
    with served.connect() as endless, suppress(ConnectionError):
        endless.sendall(HEAD + b"X-Long: " + b"a" * (1 << 20))
        assert not until_closed(endless).startswith(b"HTTP/1.1 2")
    served.wait_until_idle()


def test_slow_clients_are_released(served, lose_patience):
    with lose_patience() as in_body, served.connect() as silent, served.connect() as in_head:
        in_body.sendall(HALF)
        with suppress(ConnectionError):
            in_head.sendall(HEAD)
        assert until_closed(silent) == until_closed(in_head) == b""
        assert in_body.recv(4096).startswith(b"HTTP/1.1 408")
    served.wait_until_idle()


def test_a_client_that_never_reads_its_stream_is_dropped(served, lose_patience, fake):
    fake.script("ok.cloud", Say("word " * 1_500_000))
    with lose_patience() as deaf:
        deaf.sendall(raw_request(GOOD | {"stream": True}))
        eventually(lambda: fake.seen)
        served.wait_until_idle()
        assert b"[DONE]" not in until_closed(deaf)
