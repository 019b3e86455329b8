"""Start-up, memory and the cost of a turn, on large rosters and long turns.

usage: python -m benchmarks.scale CORPUS_DIR

Larger rosters are made from the corpus, which should have many missions: each is repeated for several places, and
its examples and cases name the place. Every start is a new process, and includes importing rootway.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.rosters import read_cases

PLACES = ("Lisbon", "Osaka", "Nairobi", "Denver", "Tallinn", "Quito", "Perth", "Mumbai", "Cairo", "Oslo")
OPENINGS = ("", "hey, ", "ok so ", "um ")
ENDINGS = ("", " please", ", thanks", " again")
Roster = dict[str, list[str]]
Turns = list[tuple[str, str]]


def start_and_route(folder: Path) -> None:
    """Runs in the child process."""
    began = time.perf_counter()
    from rootway import Router

    with Router.from_file(folder / "rootway.yaml", state=":memory:") as router:
        if router.route("hello").disposition == "router_failure":
            sys.exit("The router fails on this roster.")
        ready, seconds, right = time.perf_counter() - began, [], []
        turns = json.loads((folder / "turns.json").read_text(encoding="utf-8"))
        for text, mission in turns:
            began = time.perf_counter()
            right.append(router.route(text).mission == mission)
            seconds.append(time.perf_counter() - began)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    with Router.from_file(folder / "rootway.yaml", state=":memory:") as router:
        began = time.perf_counter()
        router.route_many(text for text, _ in turns)
        batched = (time.perf_counter() - began) / len(turns)
    print(
        f"ready in {ready:5.2f} s, {megabytes:4.0f} MB; turn median {statistics.median(seconds) * 1e3:.3f} ms, "
        f"mean {statistics.mean(seconds) * 1e3:.3f} ms, in a batch {batched * 1e3:.3f} ms; "
        f"right {statistics.mean(right):.1%}"
    )


def measure(title: str, roster: Roster, turns: Turns, starts: tuple[str, ...] = ("cold", "cached")) -> None:
    print(title, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "turns.json").write_text(json.dumps(turns), encoding="utf-8")
        for start in starts:
            missions = {name: {"examples": list(examples)} for name, examples in roster.items()}
            if start == "edited":
                next(iter(missions.values()))["examples"][0] += " please"
            Path(folder, "rootway.yaml").write_text(json.dumps({"missions": missions}, indent=1), encoding="utf-8")
            print(f"  {start:7}", end="", flush=True)
            environment = os.environ | {"ROOTWAY_CACHE": folder}
            subprocess.run([sys.executable, "-m", "benchmarks.scale", "--child", folder], env=environment, check=True)


def multiplied(roster: Roster, turns: Turns, count: int) -> tuple[Roster, Turns]:
    pairs = list(islice(product(PLACES, roster), count))
    larger = {f"{name}_{place.lower()}": [f"{text} in {place}" for text in roster[name]] for place, name in pairs}
    placed = [(f"{text} in {place}", f"{name}_{place.lower()}") for text, name in turns for place in PLACES]
    kept = [turn for turn in placed if turn[1] in larger]
    return larger, kept[:: 1 + len(kept) // 1500]


def log_of(characters: int) -> str:
    events = cycle(("container restarted", "disk degraded in pool", "certificate renewed", "request served"))
    lines = (f"2026-03-01T10:{n % 60:02d}:11Z INFO worker[{n}]: {next(events)} id={n * 7919:x}" for n in range(10**9))
    return "\n".join(islice(lines, characters // 64))[:characters]


def main(corpus: Path) -> None:
    from rootway.config import load_config

    missions = load_config(corpus / "rootway.yaml").config.missions
    roster = {name: list(mission.examples) for name, mission in missions.items()}
    turns = [(case["text"], case["mission"]) for case in read_cases(corpus) if case.get("mission")]
    measure(f"{len(roster)} missions", roster, turns, ("cold", "cached", "edited"))
    for count in (100, 1000):
        larger, placed = multiplied(roster, turns, count)
        measure(f"{len(larger)} missions, by place", larger, placed)
    first, second, *rest = roster
    many = (f"{a}{text}{b}" for a, b in product(OPENINGS, ENDINGS) for name in rest for text in roster[name])
    lopsided = {"everything": list(islice(many, 20_000))}
    lopsided |= {name: roster[name] for name in (first, second)}
    merged = [(text, name if name in lopsided else "everything") for text, name in turns[::3]]
    measure(f"one mission with {len(lopsided['everything']):,} examples", lopsided, merged)
    for size in (300_000, 3_900_000):
        long_turns = [(f"{log_of(size)}\n{text}", name) for text, name in turns[:: len(turns) // 10]]
        measure(f"a log of {size // 1000:,} KB, then the request", roster, long_turns, ("cold",))


if __name__ == "__main__":
    if sys.argv[1] == "--child":
        start_and_route(Path(sys.argv[2]))
    else:
        main(Path(sys.argv[1]))
