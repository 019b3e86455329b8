"""rootway's server beside the LiteLLM proxy: one worker each, the same mock, the same real turns. Linux only.

    python -m benchmarks.server CORPUS [--litellm VENV] [--alone]

CORPUS holds a rootway.yaml and a cases.jsonl. LiteLLM is installed into VENV if that does not exist yet. CPU is the
whole server process's, background threads included; rootway routes, governs, records and logs every request.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import uvloop
import yaml

from benchmarks.rosters import read_cases
from tests.postgres import free_port

KEY = "sk-benchmark-key-0123456789abcdef"
LITELLM = "litellm[proxy]==1.108.22"
OFFLINE = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
CONCURRENCY = 16
ROUNDS = 3
CHUNKS = 200
FINISHED = re.compile(rb'"finish_reason": ?"(stop|length)"')

Body = dict[str, Any]


@dataclass
class Proxy:
    name: str
    url: str
    process: subprocess.Popen[bytes]
    ready_after: float

    def cpu(self) -> float:
        """Seconds, from the kernel's clock for that process."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024


@contextmanager
def started(name: str, command: Sequence[object], health: str, folder: Path, **env: str) -> Iterator[Proxy]:
    """The port goes at the end of `command`."""
    port, began = free_port(), time.perf_counter()
    with (folder / f"{name}.log").open("wb") as log:
        process = subprocess.Popen([*map(str, command), str(port)], stdout=log, stderr=log, env=os.environ | env)
    try:
        while not answers(port, health):
            if process.poll() is not None:
                sys.exit(f"{name} did not start:\n{(folder / f'{name}.log').read_text()[-2000:]}")
            time.sleep(0.02)
        yield Proxy(name, f"http://127.0.0.1:{port}", process, time.perf_counter() - began)
    finally:
        process.terminate()
        process.wait()


def answers(port: int, path: str) -> bool:
    try:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            return bool(connection.recv(64))
    except OSError:
        return False


def start_rootway(stack: ExitStack, corpus: Path, mock: Proxy, folder: Path) -> Proxy:
    config = yaml.safe_load((corpus / "rootway.yaml").read_text(encoding="utf-8"))
    config |= {"general": {}, "providers": {"mock": {"api": "openai", "url": f"{mock.url}/v1", "models": {"mock": {}}}}}
    (folder / "rootway.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    command = (sys.executable, "-m", "rootway", "serve", "--config", folder / "rootway.yaml", "--port")
    with started("rootway", command, "/health", folder, ROOTWAY_API_KEY=KEY) as first:
        print(f"rootway's first start took {first.ready_after:.2f} s; it compiles the roster unless that is cached")
    return stack.enter_context(started("rootway", command, "/health", folder, ROOTWAY_API_KEY=KEY))


def start_litellm(stack: ExitStack, venv: Path, mock: Proxy, folder: Path) -> Proxy:
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", LITELLM], check=True)
    model = {
        "model_name": "auto",
        "litellm_params": {"model": "openai/mock", "api_base": f"{mock.url}/v1", "api_key": "x"},
    }
    config = {"model_list": [model], "general_settings": {"master_key": KEY}}
    (folder / "litellm.yaml").write_text(yaml.safe_dump(config))
    options = ("--config", folder / "litellm.yaml", "--telemetry", "False", "--host", "127.0.0.1", "--port")
    env = {f"LITELLM_LOCAL_{name}": "True" for name in OFFLINE} | {"LITELLM_MODE": "PRODUCTION"}
    return stack.enter_context(
        started("LiteLLM", (venv / "bin/litellm", *options), "/health/liveliness", folder, **env)
    )


async def load(proxy: Proxy, bodies: Sequence[Body], concurrency: int = CONCURRENCY) -> float:
    """CPU seconds for all of `bodies`. Any reply that is not a whole answer ends the run."""
    waiting, outcomes = iter(bodies), Counter[str]()

    async def client(session: aiohttp.ClientSession) -> None:
        for body in waiting:
            async with session.post("/v1/chat/completions", json=body) as response:
                whole = FINISHED.search(await response.read())
                outcomes["whole" if response.status == 200 and whole else f"broken {response.status}"] += 1

    before, headers = proxy.cpu(), {"Authorization": f"Bearer {KEY}"}
    async with aiohttp.ClientSession(proxy.url, connector=aiohttp.TCPConnector(limit=0), headers=headers) as session:
        await asyncio.gather(*(client(session) for _ in range(concurrency)))
    if set(outcomes) != {"whole"}:
        sys.exit(f"{proxy.name}: {dict(outcomes)}")
    await asyncio.sleep(0.6)  # The record's last batch and the store's checkpoint count too.
    return proxy.cpu() - before


class Turns:
    """Turns are drawn in a fixed random order, and none repeats until the corpus runs out."""

    def __init__(self, corpus: Path) -> None:
        cases = read_cases(corpus)
        random.Random(0).shuffle(cases)
        self._cases = itertools.cycle(cases)

    def bodies(self, count: int, assigned: bool = False, **options: Any) -> list[Body]:
        cases = (case for case in self._cases if case["mission"] or not assigned)
        return [
            {"model": case["mission"] if assigned else "auto", "messages": [said("user", case["text"])], **options}
            for case in itertools.islice(cases, count)
        ]


def said(role: str, text: str) -> Body:
    return {"role": role, "content": text}


async def measure(proxy: Proxy, turns: Turns) -> dict[str, float]:
    ours = proxy.name == "rootway"
    count = 1500 if ours else 300
    auto = await load(proxy, turns.bodies(count)) / count
    assigned = await load(proxy, turns.bodies(count, assigned=True)) / count if ours else auto
    short = await load(proxy, turns.bodies(2 * CONCURRENCY, stream=True, max_tokens=1))
    long = await load(proxy, turns.bodies(2 * CONCURRENCY, stream=True, max_tokens=CHUNKS + 1))
    return {
        "µs of CPU a request, auto": auto * 1e6,
        "µs of CPU a request, assigned": assigned * 1e6,
        "µs of CPU a streamed chunk": (long - short) / (2 * CONCURRENCY * CHUNKS) * 1e6,
        "MB resident": proxy.megabytes(),
        "seconds until ready": proxy.ready_after,
    }


async def compare(proxies: Sequence[Proxy], corpus: Path) -> None:
    turns = [Turns(corpus) for _ in proxies]
    for proxy, source in zip(proxies, turns, strict=True):
        await load(proxy, source.bodies(200))
    rounds = [[await measure(*pair) for pair in zip(proxies, turns, strict=True)] for _ in range(ROUNDS)]
    print(f"{f'median of {ROUNDS} rounds':32}" + "".join(f"{proxy.name:>10}" for proxy in proxies))
    for name in rounds[0][0]:
        medians = [sorted(round[index][name] for round in rounds)[ROUNDS // 2] for index in range(len(proxies))]
        ratio = "".join(f"{theirs / medians[0]:9.1f}x" for theirs in medians[1:])
        print(f"{name:32}" + "".join(f"{value:10.1f}" for value in medians) + ratio)


async def strain(proxy: Proxy, turns: Turns) -> None:
    # The mock holds every stream open until `seed` of them are.
    bodies = turns.bodies(1000, assigned=True, stream=True, max_tokens=50, seed=1000)
    cpu = await load(proxy, bodies, concurrency=1000)
    print(f"1,000 streams at once: all whole, {cpu:.1f} s of CPU, {proxy.megabytes():.0f} MB resident")
    for exchanges in (0, 10, 100, 1000):
        asked = [body["messages"][0] for body in turns.bodies(exchanges)]
        history = [message for user in asked for message in (user, said("assistant", "word " * 60))]
        count = 20_000 // (exchanges + 50)
        bodies = [body | {"messages": history + body["messages"]} for body in turns.bodies(count, assigned=True)]
        size = len(json.dumps(bodies[0])) / 1000
        print(f"{exchanges:5} earlier exchanges ({size:4.0f} KB): {await load(proxy, bodies) / count * 1e6:7.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--litellm", type=Path, default=Path(".tools/litellm"), metavar="VENV")
    parser.add_argument("--alone", action="store_true", help="leave LiteLLM out")
    arguments = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        script = Path(__file__).with_name("server_mock.py")
        mock = stack.enter_context(started("mock", (sys.executable, script), "/", folder))
        proxies = [start_rootway(stack, arguments.corpus, mock, folder)]
        if not arguments.alone:
            proxies.append(start_litellm(stack, arguments.litellm, mock, folder))
        uvloop.run(compare(proxies, arguments.corpus))
        uvloop.run(strain(proxies[0], Turns(arguments.corpus)))


if __name__ == "__main__":
    main()
