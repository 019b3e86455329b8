"""The clients and the model of benchmarks/cluster.py, on bare sockets: they share their cores with what is measured."""

import asyncio
import itertools
import random
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from tests.cluster.nodes import KEY

ROUTE, RUN, CHAT = "/v1/route", "/v1/run", "/v1/chat/completions"
TURNS_A_THREAD = 5
OPEN_THREADS = 400
"""So many turns pass between two of one thread, which may then land on either worker."""

_REPLY = {"role": "assistant", "content": "Here is what I found, in about as many words as a short answer has. " * 3}
_COMPLETION = msgspec.json.encode({"choices": [{"message": _REPLY, "finish_reason": "stop"}]})
_ANSWER = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s"
_REQUEST = b"POST %s HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer %s\r\ncontent-type: application/json\r\n"
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Mock(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        self._transport, self._received = transport, b""

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, ended, body = self._received.partition(b"\r\n\r\n")
        if ended and len(body) >= _length(head):
            self._received = b""
            self._transport.write(_ANSWER % (len(_COMPLETION), _COMPLETION))


def requests(path: str, texts: Sequence[str]) -> Iterator[bytes]:
    """Ever new users, in every stage of their conversations. A chat names no thread, and is known by its history."""
    chance, head, users = random.Random(0), _REQUEST % (path.encode(), KEY.encode()), itertools.count()

    def conversations(first_length: int) -> Iterator[bytes]:
        for length in itertools.chain([first_length], itertools.repeat(TURNS_A_THREAD)):
            user, messages = f"{path}/{next(users)}", list[dict[str, str]]()
            for text in chance.sample(texts, length):
                messages.append({"role": "user", "content": text})
                said = {"model": "auto", "messages": messages} if path == CHAT else {"text": text, "thread": user}
                body = msgspec.json.encode(said)
                yield b"%sx-rootway-user: %s\r\ncontent-length: %d\r\n\r\n%s" % (head, user.encode(), len(body), body)
                messages.append(_REPLY)

    return map(next, itertools.cycle([conversations(1 + seat % TURNS_A_THREAD) for seat in range(OPEN_THREADS)]))


async def drive(port: int, turns: Iterator[bytes], clients: int, seconds: float) -> int:
    """How many turns were answered. Any failure ends the run."""
    until = time.perf_counter() + seconds

    async def client() -> int:
        (reader, writer), done = await asyncio.open_connection("127.0.0.1", port), 0
        while time.perf_counter() < until:
            writer.write(next(turns))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(_length(head))
            if head[9:12] != b"200" or b'"router_failure"' in body or b'"status":"failed"' in body:
                raise RuntimeError(f"a turn failed: {body.decode()}")
            done += 1
        writer.close()
        return done

    return sum(await asyncio.gather(*(client() for _ in range(clients))))


def _length(head: bytes) -> int:
    return int(found[1]) if (found := _LENGTH.search(head)) else 0
