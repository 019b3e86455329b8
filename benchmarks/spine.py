"""CPU time of `route()` outside the scorer, on SQLite, at the usual size and at ten times it.

usage: python -m benchmarks.spine CORPUS_DIR

The corpus gives only the turns. A scorer that always answers the same stands in for the real one.
"""

import random
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from benchmarks.rosters import read_cases
from rootway import Router
from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Reading
from rootway.runtime.live import Parts

_TURNS = 1500


class Constant:
    """A scorer, and its reading of every turn."""

    focus = ""

    def __init__(self, missions: Sequence[str]) -> None:
        self._evidence = Evidence("lexical", tuple(missions[:3]), (0.97, 0.02, 0.01), note="remark")

    def read(self, text: str) -> Reading:
        return self

    def evidence(self, also: tuple[str, ...] = ()) -> Evidence:
        return self._evidence

    def refine(self, reading: Reading, vector: object, shortlist: tuple[str, ...]) -> Evidence:
        return self._evidence

    def chance(self, missions: frozenset[str], encoder: object = None) -> float:
        return 0.0

    def second_request(self, owner: str) -> None:
        return None


@contextmanager
def roster(missions: int = 100, aliases: int = 0, policies: int = 0) -> Iterator[Router]:
    chance = random.Random(0)

    def name() -> str:
        """Names that begin alike are the hardest to tell apart."""
        return "service_" + "".join(chance.choices(string.ascii_lowercase, k=6))

    written = {name(): {"description": "-", "aliases": [name() for _ in range(aliases)]} for _ in range(missions)}
    config: dict[str, Any] = {"missions": written, "encoder": {"model": None}}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rootway.yaml")
        if policies:
            rule = 'forbid (principal == Principal::"user{}", action, resource);'
            path.with_name("rules.cedar").write_text("\n".join(map(rule.format, range(policies))))
            config["policy"] = "rules.cedar"
        path.write_text(yaml.safe_dump(config, sort_keys=False))
        began = time.thread_time()
        with Router.from_file(path, parts=Parts(scorer=Constant(list(written)))) as router:
            if missions > 100 or aliases or policies:
                print(f"  (ready in {time.thread_time() - began:.2f} s)")
            yield router


def report(title: str, work: Callable[[int], object], count: int = _TURNS) -> None:
    times = []
    for number in range(count):
        began = time.thread_time()
        work(number)
        times.append(time.thread_time() - began)
    print(f"{title:48} median {statistics.median(times) * 1e6:8.1f} µs, mean {statistics.mean(times) * 1e6:8.1f} µs")


def rosters(turns: Sequence[str]) -> None:
    for sizes in ({}, {"missions": 1000}, {"aliases": 2}, {"aliases": 20}, {"policies": 30}, {"policies": 300}):
        with roster(**sizes) as router:
            first = next(iter(router.runtime.live.config.missions))
            title = ", ".join(f"{size} {name}" for name, size in ({"missions": 100} | sizes).items())
            report(f"{title}: a turn", lambda n: router.route(turns[n]))
            report(f"{title}: an assignment", lambda n: router.route(f"send this to {first}: {turns[n]}"), 200)  # noqa: B023
            report(f"{title}: an unknown @name", lambda n: router.route(f"@nobody_{n} {turns[n]}"), 50)
            if "policies" in sizes:
                report(f"{title}: a new user", lambda n: router.route(turns[n], user=f"u{n}"), 200)


def state(turns: Sequence[str], size: int) -> None:
    with roster() as router:
        names = list(router.runtime.live.config.missions)
        for number in range(size * 10):
            router.route("hello", f"old {number}")
        report(f"{size * 10} threads: a turn in one", lambda n: router.route(turns[n], f"old {n % 100}"))
        for number in range(size):
            router.correct(router.route(f"corrected {number}"), names[5 + number % 90])
        report(f"{size} corrections: a turn", lambda n: router.route(turns[n]))
        report(f"{size} corrections: one more", lambda n: router.correct(router.route(f"more {n}"), names[4]), 50)
        for number in range(size // 10):
            router.gate(names[1 + number % 99], "approval")
        report(f"{size // 10} gates: a turn", lambda n: router.route(turns[n]))


def lengths(turns: Sequence[str]) -> None:
    with roster() as router:
        for length in (300, 3_000, 30_000, 300_000):
            text = (". ".join(turns) * 5)[:length]
            report(f"a turn of {length} characters", lambda _: router.route(text), 30)  # noqa: B023


if __name__ == "__main__":
    texts = [case["text"] for case in read_cases(Path(sys.argv[1]))]
    texts *= 1 + _TURNS // len(texts)
    rosters(texts)
    state(texts, 300)
    state(texts, 3000)
    lengths(texts)
