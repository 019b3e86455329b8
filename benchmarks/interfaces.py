"""What the command line, the config loader and each HTTP route cost, small and at ten times the size.

usage: python -m benchmarks.interfaces CORPUS_DIR [--only commands|config|http]

Commands run as new processes on the starter roster, with the cache warm. The large server has the corpus's missions,
60 agents, 20,000 decisions, 200 waiting approvals and 50 keys; the small one has a tenth of each. Every figure is the
median in milliseconds. The chat route is measured by benchmarks.server.
"""

import argparse
import itertools
import json
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import yaml

from benchmarks.console import KEY, catch_up, fill, serving, write_roster
from benchmarks.rosters import read_cases
from rootway import Router
from rootway.config import load_config

COMMANDS = (
    *("--help", "init --config {fresh}", "check", "try 'why was I charged twice?'", "run 'deploy the main branch'"),
    *("why", "decisions", "replay", "memory", "approve", "receipts", "gate", "keys list", "agents", "markers"),
    *("correct billing", "inbox", "artifacts", "parts", "migrate status", "state backup {fresh}", "forget --thread t"),
)
QUERIES = {"/v1/excerpts": "?ids={ids}", "/v1/statistics": "?window=30d", "/v1/statistics/missions": "?window=30d"}


def median_ms(work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter) -> float:
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return round(statistics.median(times) * 1e3, 2)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_commands(corpus: Path, folder: Path) -> dict[str, Any]:
    names = (f"fresh-{n}" for n in itertools.count())

    def run(line: str) -> None:
        words = shlex.split(line.format(fresh=next(names)))
        subprocess.run([sys.executable, "-m", "rootway", *words], cwd=folder, check=True, capture_output=True)

    run("init")
    run("try hello")
    found = {}
    for line in COMMANDS:
        before = children_cpu()
        found[line] = {"wall": median_ms(partial(run, line), 3), "cpu": round((children_cpu() - before) / 3 * 1e3)}
    return found


def time_config(corpus: Path, folder: Path) -> dict[str, Any]:
    texts = (f"{case['text']} {n}" for n, case in enumerate(itertools.cycle(read_cases(corpus))))
    found, path = {}, folder / "sized.yaml"
    for missions, each in ((100, 10), (1000, 10), (1, 2000), (1, 20_000)):
        roster = {f"mission {n}": {"examples": list(itertools.islice(texts, each))} for n in range(missions)}
        path.write_text(yaml.dump({"missions": roster}, Dumper=yaml.CSafeDumper), "utf-8")
        found[f"{missions} missions of {each} examples"] = median_ms(partial(load_config, path), 5, time.process_time)
    return found


def time_http(corpus: Path, folder: Path) -> dict[str, Any]:
    small, large = (_time_routes(corpus, folder / name, share) for name, share in (("small", 0.1), ("large", 1)))
    return {route: [small.get(route), large[route]] for route in large}


def _time_routes(corpus: Path, folder: Path, share: float) -> dict[str, float]:
    folder.mkdir()
    config, texts = write_roster(corpus, folder, share), [case["text"] for case in read_cases(corpus)]
    with Router.from_file(config) as router:
        names = fill(router, corpus, round(20_000 * share), 7) | {"name": "agent_0", "model": "auto"}
        names["ids"] = ",".join(decision.id for decision in router.decisions(limit=round(200 * share)))
        *_, guarded = router.runtime.live.config.missions
        router.gate(guarded, "approval")
        held = [router.run(text, mission=guarded).decision.id for text in texts[: round(200 * share)]]
    with serving(config) as url:
        catch_up(url)
        headers = {"Authorization": f"Bearer {KEY}"}
        with httpx.Client(base_url=url.removesuffix("console/"), headers=headers, trust_env=False, timeout=600) as http:
            for n in range(round(50 * share)):
                http.post("/v1/keys", json={"name": f"key {n}"})
            requests = _reads(http, names, held[0]) | _writes(config, names, texts, share)
            return {route: _time_request(http, route.split()[0], *request) for route, request in requests.items()}


Request = tuple[str, Callable[[], object]]


def _reads(http: httpx.Client, names: dict[str, str], approval: str) -> dict[str, Request]:
    """Every GET route that has something to show."""
    paths = [path for path, methods in http.get("/openapi.json").json()["paths"].items() if "get" in methods]
    filled = {
        path: (path + QUERIES.get(path, "")).format_map(names | ({"id": approval} if "approvals" in path else {}))
        for path in paths
        if not path.startswith("/console")
    }
    return {f"GET {path}": (url, lambda: None) for path, url in filled.items() if http.get(url).is_success}


def _writes(config: Path, names: dict[str, str], texts: list[str], share: float) -> dict[str, Request]:
    turns, mission, id = itertools.cycle(texts), names["mission"], names["id"]
    bodies: dict[str, Callable[[], object]] = {
        "POST /v1/route": lambda: {"text": next(turns)},
        "POST /v1/route/batch": lambda: {"texts": list(itertools.islice(turns, round(1000 * share)))},
        "POST /v1/decisions/{id}/correction": lambda: {"mission": mission},
        "POST /v1/decisions/{id}/reply": lambda: {"reply": "Which one?"},
        "PUT /v1/missions/{mission}/gate": lambda: {"access": "open"},
        "POST /v1/markers": lambda: {"type": "path.hot", "region": "agent/agent_0"},
        "POST /v1/agents/{name}/outcomes": lambda: {"capability": mission, "success": True},
        "POST /v1/replay": dict,
        "POST /v1/compare": lambda: {"config": config.read_text("utf-8"), "until": time.time() - 6.5 * 86_400},
        "POST /v1/reload": dict,
        "POST /v1/forget": lambda: {"thread": id},
    }
    return {route: (route.split()[1].format_map(names), body) for route, body in bodies.items()}


def _time_request(http: httpx.Client, method: str, url: str, body: Callable[[], object]) -> float:
    def send() -> None:
        while (response := http.request(method, url, json=body())).status_code == 503:
            time.sleep(0.2)
        response.raise_for_status()

    first = median_ms(send, 1)
    return first if first > 500 else median_ms(send, 3 if first > 50 else 21)


def main() -> None:
    parts = {"commands": time_commands, "config": time_config, "http": time_http}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            for name, figures in parts[part](arguments.corpus, Path(folder)).items():
                print(f"{name:<50}{json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    main()
