"""Accuracy and speed of a whole `route()`, beside semantic-router in the same run.

usage: python -m benchmarks.routing [--no-peer] [--peer-env DIR] CORPUS_DIR...

Each router sees each case once, from a fresh start. They take turns in blocks, so that a busy spell on the machine
falls on all of them. The peer runs on its defaults, over the first cases of each block.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.rosters import Case, is_right, read_cases
from rootway import Router
from rootway.contracts.decision import Decision

PEER = ("semantic-router==1.1.1", "onnxruntime", "tokenizers<1", "huggingface_hub", "pyyaml")
BLOCK, PEER_BLOCK = 200, 50


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    def speed(self) -> tuple[float, float]:
        return statistics.median(self.seconds), statistics.mean(self.seconds)


def peer_python(environment: Path) -> Path:
    python, ready = environment / "bin" / "python", environment / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
        ready.touch()
    return python


@contextmanager
def peer_process(python: Path, roster: Path) -> Iterator["subprocess.Popen[str]"]:
    command = [python, Path(__file__).with_name("peer.py"), roster]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        ask_peer(process, [], Tally())
        yield process


def ask_peer(process: "subprocess.Popen[str]", cases: Sequence[Case], tally: Tally) -> None:
    print(json.dumps([case["text"] for case in cases]), file=process.stdin, flush=True)
    answers = json.loads(process.stdout.readline()) if process.stdout else []
    for case, (mission, seconds) in zip(cases, answers, strict=True):
        tally.seconds.append(seconds)
        tally.right.append(is_right(case, mission))


def route(router: Router, cases: Sequence[Case], tally: Tally) -> None:
    for case in cases:
        began = time.perf_counter()
        decision = router.route(case["text"], thread=case.get("thread"))
        tally.seconds.append(time.perf_counter() - began)
        if "reply" in case:
            router.observe(decision, reply=case["reply"])
        decided = decision.disposition not in ("clarification_required", "router_failure")
        tally.right.append(decided and is_right(case, decision.mission))
        tally.decisions.append(decision)


def describe_accuracy(cases: Sequence[Case], tally: Tally) -> str:
    pairs = list(zip(cases, tally.decisions, strict=True))
    first = [
        [c.mission for c in made.candidates[:1]] == [case["mission"]] for case, made in pairs if case.get("mission")
    ]
    encoded = statistics.mean(made.rung == "encoder" for made in tally.decisions)
    grades = []
    for grade in ("certain", "high", "medium", "low"):
        marks = [
            right for right, made in zip(tally.right, tally.decisions, strict=True) if made.confidence.grade == grade
        ]
        grades += [f"{grade} {statistics.mean(marks):.0%} of {len(marks)}"] if marks else []
    return (
        f"top-1 {statistics.mean(first):.1%}, final {statistics.mean(tally.right):.1%}, encoder on {encoded:.0%}; "
        f"right by grade: {', '.join(grades)}"
    )


def measure(folder: Path, python: Path | None) -> None:
    roster, cases = folder / "rootway.yaml", read_cases(folder)
    tallies, peer = {"memory": Tally(), "SQLite": Tally()}, Tally()
    with ExitStack() as stack:
        states = (":memory:", stack.enter_context(tempfile.TemporaryDirectory()))
        routers = [stack.enter_context(Router.from_file(roster, state=state)) for state in states]
        process = stack.enter_context(peer_process(python, roster)) if python else None
        for start in range(0, len(cases), BLOCK):
            for router, tally in zip(routers, tallies.values(), strict=True):
                route(router, cases[start : start + BLOCK], tally)
            if process:
                ask_peer(process, cases[start : start + PEER_BLOCK], peer)
    print(f"{folder.name}: {describe_accuracy(cases, tallies['memory'])}")
    for name, tally in (tallies | ({"peer": peer} if python else {})).items():
        median, mean = tally.speed()
        line = f"  {name:7} median {median * 1e6:6.0f} µs, mean {mean * 1e6:6.0f} µs"
        if tally is peer:
            line += f"; final {statistics.mean(peer.right):.1%} on its {len(peer.right)} cases"
        elif python:
            line += f"; {peer.speed()[0] / median:.1f} and {peer.speed()[1] / mean:.1f} times the peer's speed"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--peer-env", type=Path, default=user_cache_path("rootway") / "peer")
    arguments = parser.parse_args()
    python = None if arguments.no_peer else peer_python(arguments.peer_env)
    for folder in arguments.corpora:
        measure(folder, python)


if __name__ == "__main__":
    main()
