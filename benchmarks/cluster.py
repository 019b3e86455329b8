"""How a server on PostgreSQL scales from one worker to two, and what 10,000 turns a second would take. Linux only.

    python -m benchmarks.cluster CORPUS [--seconds 8]

CORPUS holds a rootway.yaml and a cases.jsonl. The database, the model's mock and the clients run here too, and on a
small machine they take from the workers. So each worker comes with one core, which all of them share: one worker is
measured on one core and two on two. One worker on two cores shows what the second core gives without a second worker.
"""

import argparse
import asyncio
import math
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil
import psycopg
import uvloop
import yaml

from benchmarks.cluster_load import CHAT, ROUTE, RUN, Mock, drive, requests
from benchmarks.rosters import read_cases
from rootway.contracts.config import Retention
from rootway.runtime.retention import prune
from rootway.store.store import Store
from tests.cluster.nodes import HEADERS, Node
from tests.postgres import Postgres

CLIENTS_A_WORKER = 32
BUSY = 0.6
"""The share of a core that sizing lets a worker or the database use."""
WRITTEN = "SELECT pg_database_size(current_database()), pg_current_wal_insert_lsn() - '0/0'"


class Setup(NamedTuple):
    workers: int
    cores: int
    pinned: bool = False


SETUPS = (Setup(1, 1), Setup(1, 2), Setup(2, 2), Setup(2, 2, pinned=True))


class Cost(NamedTuple):
    """Of one turn, in seconds and bytes."""

    wall: float
    rootway: float
    postgresql: float
    clients: float
    stored: float
    logged: float
    idle: float
    """The time that the given cores had nothing to do."""
    busiest: float
    """The CPU of the worker that did most."""


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_of(process: psutil.Process) -> float:
    """Seconds, with those of its children, living or ended."""
    total = 0.0
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def confine(processes: Sequence[psutil.Process], cores: Sequence[int]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            for thread in process.threads():
                os.sched_setaffinity(thread.id, cores)


async def measure(
    node: Node, state: str, turns: Iterator[bytes], setup: Setup, cores: list[int], seconds: float
) -> Cost:
    with psycopg.connect(state, autocommit=True) as db:
        server, database = psutil.Process(node.process.pid), psutil.Process(psutil.Process(db.info.backend_pid).ppid())
        members = family(server)
        confine([psutil.Process(), *members, *family(database)], cores)
        if setup.pinned:
            busiest = sorted(members[1:], key=cpu_of)[-setup.workers :]
            for worker, core in zip(busiest, cores, strict=True):
                confine([worker], [core])

        def totals() -> list[float]:
            written = map(float, db.execute(WRITTEN).fetchall()[0])
            idle = sum(each.idle + each.iowait for at, each in enumerate(psutil.cpu_times(True)) if at in cores)
            ours = [sum(member.cpu_times()[:2]) for member in members]
            return [time.perf_counter(), sum(ours), cpu_of(database), time.process_time(), *written, idle, *ours]

        await drive(node.port, turns, CLIENTS_A_WORKER * setup.workers, seconds / 3)
        db.execute("ANALYZE")
        before, done = totals(), await drive(node.port, turns, CLIENTS_A_WORKER * setup.workers, seconds)
        spent = [(after - first) / done for first, after in zip(before, totals(), strict=True)]
        return Cost._make([*spent[:7], max(spent[7:])])


def describe(cost: Cost, cores: int) -> str:
    """A run means little unless other programs took next to nothing of the cores."""
    ours, available = cost.rootway + cost.postgresql + cost.clients, cost.wall * cores
    shares = cost.busiest / cost.rootway, cost.idle / available, max(0, 1 - (ours + cost.idle) / available)
    cpu = "".join(f"{part * 1e3:11.2f}" for part in (cost.rootway, cost.postgresql, cost.clients))
    return f"{1 / cost.wall:8,.0f}{cpu}" + "".join(f"{share:9.0%}" for share in shares)


def pruned_a_second(state: str) -> float:
    """One node prunes for all, so more nodes do not raise this."""
    with closing(Store(state)) as store, store.facts.session() as session:
        ((turns,),), began = session.execute("SELECT count(*) FROM decisions"), time.perf_counter()
        list(prune(store, Retention(record_days=1), time.time() + 1000 * 86_400))
        return float(turns / (time.perf_counter() - began))


async def compare(roster: Path, postgres: Postgres, texts: list[str], seconds: float) -> dict[tuple[Setup, str], Cost]:
    costs, cores = {}, sorted(os.sched_getaffinity(0))[:2]
    print(f"{'':49}{'ms of CPU a turn':^33}  busiest    cores    other")
    print(f"{'workers cores':41} turns/s    rootway PostgreSQL    clients   worker     idle programs")
    for workers in (1, 2):
        state = postgres.new_database()
        with closing(Node(roster, state, workers)) as node:
            async with aiohttp.ClientSession(headers=HEADERS) as http:
                await node.ready(http)
            for path in (ROUTE, RUN, CHAT):
                turns = requests(path, texts)
                for setup in (setup for setup in SETUPS if setup.workers == workers):
                    costs[setup, path] = cost = await measure(node, state, turns, setup, cores[: setup.cores], seconds)
                    name = f"{workers:7} {setup.cores:5}{'*' if setup.pinned else ' '} {path:26}"
                    print(name + describe(cost, setup.cores), flush=True)
    print(f"* Each worker is pinned to a core.\nPruning removes {pruned_a_second(state):,.0f} turns a second.")
    return costs


def report(costs: dict[tuple[Setup, str], Cost]) -> None:
    for path in (ROUTE, RUN, CHAT):
        one, roomy, cost, pinned = (costs[setup, path] for setup in SETUPS)
        print(
            f"\n{path}: two workers on two cores do {one.wall / cost.wall:.2f} times one on one core "
            f"({one.wall / pinned.wall:.2f} pinned), and {roomy.wall / cost.wall:.2f} times one on two. "
            f"A turn stores {cost.stored / 1e3:.1f} kB and logs {cost.logged / 1e3:.1f} kB."
        )
        print("| Turns a second | Workers | PostgreSQL's cores | `max_connections` | Write-ahead log | Stored a day |")
        for rate in (100, 1_000, 10_000):
            workers, cores = (math.ceil(rate * cpu / BUSY) for cpu in (cost.rootway, cost.postgresql))
            written = f"{rate * cost.logged / 1e6:.1f} MB/s | {rate * cost.stored * 86_400 / 1e9:,.0f} GB"
            print(f"| {rate:,} | {workers} | {cores} | {12 * workers} | {written} |")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=float, default=8, help="for each of twelve measurements")
    options = parser.parse_args()
    texts = [case["text"] for case in read_cases(options.corpus)]
    config = yaml.safe_load((options.corpus / "rootway.yaml").read_text(encoding="utf-8"))
    mock = await asyncio.get_running_loop().create_server(Mock, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{mock.sockets[0].getsockname()[1]}/v1"
    config |= {"general": {}, "providers": {"mock": {"api": "openai", "url": url, "models": {"mock": {}}}}}
    with tempfile.TemporaryDirectory() as folder, closing(Postgres(fsync=True)) as postgres, closing(mock):
        roster = Path(folder) / "rootway.yaml"
        roster.write_text(yaml.safe_dump(config), encoding="utf-8")
        report(await compare(roster, postgres, texts, options.seconds))


if __name__ == "__main__":
    uvloop.run(main())
