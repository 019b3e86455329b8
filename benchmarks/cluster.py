"""What a turn costs a server and its PostgreSQL, with one worker and with two. Run it from the repository's root.

    python -m benchmarks.cluster CORPUS [--seconds 10] [--workers 1 2]

CORPUS holds a rootway.yaml and a cases.jsonl. The database, the model's mock and the clients run on this machine too,
so turns a second grow only while there are cores to spare. Each conversation has five turns, in a new thread.
"""

import argparse
import asyncio
import itertools
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import aiohttp
import psutil
import psycopg
import uvloop
import yaml

from benchmarks.rosters import read_cases
from tests.cluster.nodes import HEADERS, Json, Node, backends
from tests.postgres import Postgres

CLIENTS = 48
TURNS_A_THREAD = 5
ROUTE, CHAT = "/v1/route", "/v1/chat/completions"
WRITTEN = "SELECT pg_database_size(current_database()), pg_current_wal_insert_lsn() - '0/0'"


async def converse(http: aiohttp.ClientSession, url: str, texts: Iterator[str], until: float) -> list[float]:
    seconds: list[float] = []
    while time.perf_counter() < until:
        thread = f"t{time.time_ns()}"
        messages: list[Json] = []
        for text in itertools.islice(texts, TURNS_A_THREAD):
            messages.append({"role": "user", "content": text})
            body = {"model": "auto", "messages": messages} if url.endswith(CHAT) else {"text": text, "thread": thread}
            began = time.perf_counter()
            async with http.post(url, json=body) as response:
                answer = await response.json()
            seconds.append(time.perf_counter() - began)
            if response.status not in (200, 403):
                raise RuntimeError(f"a turn failed: {answer}")
            messages += [choice["message"] for choice in answer.get("choices", ())]
    return seconds


def cpu_of(process: psutil.Process) -> float:
    """Seconds, with those of its children, living or ended."""
    total = 0.0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


async def measure(node: Node, state: str, path: str, texts: Iterator[str], seconds: float) -> str:
    async def load(duration: float, clients: int) -> list[float]:
        async with aiohttp.ClientSession(headers=HEADERS) as http:
            await node.ready(http)
            until = time.perf_counter() + duration
            each = await asyncio.gather(*(converse(http, node.url + path, texts, until) for _ in range(clients)))
        return sorted(itertools.chain(*each))

    with psycopg.connect(state, autocommit=True) as db:
        server, database = psutil.Process(node.process.pid), psutil.Process(psutil.Process(db.info.backend_pid).ppid())

        def totals() -> list[float]:
            written = map(float, db.execute(WRITTEN).fetchall()[0])
            return [time.perf_counter(), cpu_of(server), cpu_of(database), time.process_time(), *written]

        await load(seconds / 2, CLIENTS)
        alone = await load(seconds / 5, 1)
        before, turns = totals(), len(await load(seconds, CLIENTS))
        wall, ours, theirs, clients, stored, logged = ((b - a) / turns for a, b in zip(before, totals(), strict=True))
    return (
        f"{1 / wall:6,.0f} turns/s; CPU a turn: rootway {ours * 1e3:.2f} ms, PostgreSQL {theirs * 1e3:.2f} ms, "
        f"clients {clients * 1e3:.2f} ms; {stored:,.0f} B stored, {logged:,.0f} B of WAL; "
        f"a lone turn {alone[len(alone) // 2] * 1e3:.1f} ms"
    )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    texts = itertools.cycle(case["text"] for case in read_cases(options.corpus))
    config = yaml.safe_load((options.corpus / "rootway.yaml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder, closing(Postgres(fsync=True)) as postgres:
        async with backends(lambda _: 0.0) as url:
            mock = {"api": "openai", "url": f"{url}/v1", "local": True, "models": {"mock": {}}}
            roster = Path(folder) / "rootway.yaml"
            roster.write_text(yaml.safe_dump(config | {"general": {}, "providers": {"mock": mock}}), encoding="utf-8")
            for workers in options.workers:
                state = postgres.new_database()
                with closing(Node(roster, state, workers)) as node:
                    for path in (ROUTE, CHAT):
                        figures = await measure(node, state, path, texts, options.seconds)
                        print(f"workers {workers} {path:20} {figures}", flush=True)


if __name__ == "__main__":
    uvloop.run(main())
