"""What a migration adds to a `route()` at each stage, with a legacy function that costs nothing.

usage: python -m benchmarks.migration CORPUS_DIR...
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.rosters import read_cases
from rootway import Router
from rootway.config import load_config
from rootway.contracts.legacy import Stage, Workload
from rootway.contracts.turn import OPERATOR
from rootway.learning.controller import BASELINE, Controller
from rootway.migration.handover import PLAN
from rootway.migration.plan import INSTALLED, WORKLOADS, Plan

TURNS = 1000
PLANS: dict[str, dict[Workload, Stage] | None] = {
    "no legacy section": None,
    "installed": INSTALLED.stages,
    "shadow": INSTALLED.moved(WORKLOADS, "shadow"),
    "limited for clear turns": INSTALLED.moved(WORKLOADS, "shadow") | {"clear": "limited"},
    "production": INSTALLED.moved(WORKLOADS, "production"),
}


def no_mission(text: str) -> None:
    """The legacy router."""


def measure(folder: Path, stages: dict[Workload, Stage] | None) -> dict[str, float]:
    path, cases = folder / "rootway.yaml", read_cases(folder)
    section = "\nlegacy: {python: 'benchmarks.migration:no_mission', local: true}\n" if stages else ""
    texts = [case["text"] for case in cases[:: max(1, len(cases) // TURNS)]]
    loaded = load_config(path, path.read_text(encoding="utf-8") + section)
    with tempfile.TemporaryDirectory() as state, Router(loaded, state) as router:
        if stages:
            if not (probe := router.migration.probe()).ok:
                raise SystemExit(probe.detail)
            Controller(router.runtime.store.facts).restrict(PLAN, Plan(stages), against=BASELINE, by=OPERATOR)
        router.route("hello")
        seconds, cpu = [], time.process_time()
        for text in texts:
            began = time.perf_counter()
            router.route(text)
            seconds.append(time.perf_counter() - began)
        if stages:
            router.migration.observer.drain()
        cpu = time.process_time() - cpu
    return {"p50_us": round(statistics.median(seconds) * 1e6), "all_threads_cpu_us": round(cpu / len(texts) * 1e6)}


if __name__ == "__main__":
    for corpus in map(Path, sys.argv[1:]):
        for name, plan in PLANS.items():
            print(json.dumps({"corpus": corpus.name, "stage": name} | measure(corpus, plan)), flush=True)
