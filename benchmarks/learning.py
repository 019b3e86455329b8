"""What corrections are worth: the learning curve, the effect of wrong corrections, and the time that `learn` takes.

    python -m benchmarks.learning CORPUS_FOLDER...

Each corpus is split at random, by thread. An operator corrects every error among the first turns of one half, and
`learn` is activated if its gates allow. Errors are counted on the other half, which the router has never seen.
"""

import argparse
import itertools
import random
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rosters import Case, is_right, read_cases
from rootway import Router
from rootway.config import LoadedConfig, load_config
from rootway.contracts.decision import Decision
from rootway.contracts.turn import OPERATOR
from rootway.learning.errors import NothingToLearnError

HALF = 1500
CURVE = (100, 250, 500, 1000, HALF)
WRONG_SHARES = (0.0, 0.1, 0.5, 1.0)


def split(cases: Sequence[Case], seed: int) -> tuple[list[Case], list[Case]]:
    threads: dict[object, list[Case]] = {}
    for row, case in enumerate(cases):
        threads.setdefault(case.get("thread", row), []).append(case)
    groups = list(threads.values())
    random.Random(seed).shuffle(groups)
    first, second = ([case for group in groups[side::2] for case in group][:HALF] for side in (0, 1))
    return first, second


def mistakes(router: Router, cases: Sequence[Case]) -> list[tuple[Decision, Case]]:
    wrong = []
    for case in cases:
        decision = router.route(case["text"], case.get("thread"))
        if "reply" in case:
            router.observe(decision, case["reply"])
        if decision.disposition == "clarification_required" or not is_right(case, decision.mission):
            wrong.append((decision, case))
    return wrong


def correct_all(router: Router, cases: Sequence[Case]) -> None:
    for decision, case in mistakes(router, cases):
        if "mission" in case and not decision.control:
            router.correct(decision, case["mission"])


def errors_under(router: Router, cases: Sequence[Case]) -> list[Case]:
    """With the router's artifacts, and without its memory of the corrections."""
    live = router.runtime.live
    with Router(live.loaded, ":memory:", artifacts=live.artifacts) as fresh:
        return [case for _, case in mistakes(fresh, cases)]


def trial(loaded: LoadedConfig, seen: Sequence[Case], unseen: Sequence[Case], before: int, wrong_share: float) -> str:
    chance = random.Random(0)
    with Router(loaded, ":memory:") as router:
        errors = [(d, case) for d, case in mistakes(router, seen) if "mission" in case and not d.control]
        spoiled = set(chance.sample(range(len(errors)), round(wrong_share * len(errors))))
        for place, (decision, case) in enumerate(errors):
            others = [name for name in loaded.config.missions if name not in (case["mission"], decision.mission)]
            router.correct(decision, chance.choice(others) if place in spoiled else case["mission"])
        wall, cpu = time.perf_counter(), time.process_time()
        try:
            candidate = router.learn()
        except NothingToLearnError:
            return f"{len(errors)} | nothing to learn | | | |"
        if refusals := [gate.name for gate in candidate.packet.blocking]:
            return f"{len(errors)} | refused by {', '.join(refusals)} | | | |"
        router.learning.activate(candidate.id)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        after = len(errors_under(router, unseen))
        rightly = [case for place, (_, case) in enumerate(errors) if place not in spoiled and "thread" not in case]
        return (
            f"{len(errors)} | {before} to {after} | {1 - after / before:.0%} | "
            f"{len(mistakes(router, rightly))} | {wall:.1f} ({cpu:.1f}) |"
        )


def swap_under_load(loaded: LoadedConfig, seen: Sequence[Case]) -> str:
    """One router learns and activates. Another, on the same state, routes all the while that it picks that up."""
    with TemporaryDirectory() as state, Router(loaded, state) as learner, Router(loaded, state) as server:
        correct_all(learner, seen)
        candidate = learner.learn()
        if candidate.status != "ready":
            return "the candidate was refused"
        before, slowest, began = server.runtime.live, 0.0, time.perf_counter()
        learner.close()
        server.learning.controller.activate(candidate.id, by=OPERATOR)
        for case in itertools.takewhile(lambda _: server.runtime.live is before, itertools.cycle(seen)):
            start = time.perf_counter()
            server.route(case["text"])
            slowest = max(slowest, time.perf_counter() - start)
        return f"live after {time.perf_counter() - began:.1f} s; the slowest turn meanwhile took {slowest * 1e3:.0f} ms"


def start_again(loaded: LoadedConfig, seen: Sequence[Case]) -> str:
    def start(state: str) -> float:
        began = time.perf_counter()
        with Router(loaded, state):
            return time.perf_counter() - began

    with TemporaryDirectory() as state:
        with Router(loaded, state) as router:
            correct_all(router, seen)
            plain = start(state)
            lessons = len(router.learn(activate=True).learned.lessons)
        return f"a start takes {plain:.2f} s, and {start(state):.2f} s with {lessons:,} learned examples"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wrong", type=float, nargs="+", help="only the end of the curve, with these shares wrong")
    parser.add_argument("--swap", action="store_true", help="instead, time an activation on a busy router")
    parser.add_argument("--start", action="store_true", help="instead, time a start with learned examples")
    arguments = parser.parse_args()
    if arguments.swap or arguments.start:
        measure = swap_under_load if arguments.swap else start_again
        for folder in arguments.corpora:
            seen = split(read_cases(folder), arguments.seed)[0]
            print(f"{folder.name}: {measure(load_config(folder / 'rootway.yaml'), seen)}")
        return
    print("| Corpus | Turns | Wrong | Corrections | Errors on unseen turns | Cut | Corrected, still wrong | s (CPU) |")
    print("|---|---|---|---|---|---|---|---|")
    for folder in arguments.corpora:
        loaded = load_config(folder / "rootway.yaml")
        seen, unseen = split(read_cases(folder), arguments.seed)
        with Router(loaded, ":memory:") as router:
            before = len(mistakes(router, unseen))
        runs = [] if arguments.wrong else [(turns, 0.0) for turns in CURVE if turns < len(seen)]
        runs += [(len(seen), share) for share in arguments.wrong or WRONG_SHARES]
        for turns, share in runs:
            row = trial(loaded, seen[:turns], unseen, before, share)
            print(f"| {folder.name} | {turns:,} | {share:.0%} | {row}", flush=True)


if __name__ == "__main__":
    main()
