"""The flight recorder at scale: size on disk, memory, `why`, listing and replay.

usage: python -m benchmarks.record CORPUS_DIR... [--decisions N] [--cores]

Every corpus is routed and replayed. The first one's turns are then repeated, in ever new threads, until the store
holds N decisions. With --cores, replay, what-if and eval are timed instead, in one process and as they are by default.
"""

import argparse
import itertools
import json
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from benchmarks.rosters import read_cases
from rootway import Router
from rootway.contracts.ids import decision_id
from rootway.contracts.turn import OPERATOR
from rootway.evaluation import load_cases, run_trial
from rootway.evaluation.rosters import Setup, roster_subject
from rootway.runtime.account import read_account
from rootway.store import ledger
from rootway.store.content import Item
from rootway.store.store import Store


def route_all(router: Router, corpus: Path) -> None:
    for case in read_cases(corpus):
        decision = router.route(case["text"], case.get("thread"))
        if "reply" in case:
            router.observe(decision, case["reply"])


def exactness(corpus: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as state:
        with Router.from_file(corpus / "rootway.yaml", state) as router:
            route_all(router, corpus)
        with Router.from_file(corpus / "rootway.yaml", state) as router:
            evidence, text = router.replay(), router.replay(from_text=True)
    return {
        "corpus": corpus.name,
        "replayed": evidence.replayed,
        "different_from_evidence": evidence.different,
        "different_from_text": text.different + text.skipped,
    }


def fill(router: Router, count: int) -> tuple[list[str], list[int]]:
    """Real records are copied under new ids through the recorder: routing a million would mostly time the encoder."""
    runtime, chance = router.runtime, random.Random(1)
    records = [record for page in runtime.records.pages(ledger.Query(), OPERATOR) for record in page]
    turns = [(record, runtime.texts.of(record.decision.id)["turn"]) for record in records]
    sample, resident = [], []
    for number, (record, text) in enumerate(itertools.islice(itertools.cycle(turns), count - len(turns))):
        id, thread = decision_id(time.time(), chance.randbytes(4)), f"{number // 5:032x}"
        decision = replace(record.decision, id=id, thread=thread)
        runtime.recorder.add(replace(record, decision=decision, intake=replace(record.intake, id=id, thread=thread)))
        runtime.recorder.add_text(Item.of(decision, "turn", text))
        if number % 1000 == 0:
            runtime.recorder.flush()
            sample.append(id)
        if number % (count // 5) == count // 10:
            resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() >> 20)
    return sample, resident


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return round((time.perf_counter() - started) * 1e3, 2)


def at_scale(corpus: Path, count: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as state:
        with Router.from_file(corpus / "rootway.yaml", state) as router:
            route_all(router, corpus)
            sample, resident = fill(router, count)
            mission = next(iter(router.runtime.live.config.missions))
            listing = milliseconds(lambda: list(router.decisions(mission=mission, disposition="routed")))
            started = time.perf_counter()
            replayed = router.replay()
            replay_seconds = time.perf_counter() - started

        def why(id: str) -> None:
            store = Store(state)
            if record := ledger.get(store.facts, id):
                read_account(store.facts, record).explain()
            store.close()

        whys = [milliseconds(partial(why, id)) for id in sample[:: max(1, len(sample) // 50)]]
        size = sum(path.stat().st_size for path in Path(state).iterdir())
    return {
        "decisions": replayed.replayed,
        "different": replayed.different,
        "bytes_a_decision_with_text": round(size / count),
        "resident_mb_while_filling": resident,
        "why_ms_with_opening": {"median": statistics.median(whys), "max": max(whys)},
        "list_ms": listing,
        "replayed_a_second": round(replayed.replayed / replay_seconds),
    }


def one_core_and_all(corpus: Path) -> Iterator[dict[str, Any]]:
    def timed(job: str, turns: int, work: Callable[..., object]) -> dict[str, Any]:
        one, every = (milliseconds(partial(work, workers=workers)) for workers in (1, None))
        return {"job": job, "turns": turns, "one_core_ms": one, "default_ms": every, "gain": round(one / every, 2)}

    with tempfile.TemporaryDirectory() as state, Router.from_file(corpus / "rootway.yaml", state) as router:
        route_all(router, corpus)
        fill(router, 400_000)
        loaded, db = router.runtime.live.loaded, router.runtime.store.facts
        router.runtime.recorder.flush()
        fewer = {name: replace(one, examples=one.examples[::2]) for name, one in loaded.config.missions.items()}
        edited = replace(loaded, config=replace(loaded.config, missions=fewer))
        router.compare(edited, thread="none")
        for job, sizes, work in (
            ("replay", (2000, 399_999), router.replay),
            ("replay --from-text", (2000, 30_000), partial(router.replay, from_text=True)),
            ("replay --against", (2000, 30_000), partial(router.compare, edited)),
        ):
            for turns in sizes:
                yield timed(job, turns, partial(work, after=ledger.id_with_newer(db, turns)))
    once, subject = load_cases(corpus / "cases.jsonl", loaded.config), roster_subject("roster", Setup(loaded))
    for turns in (2000, 30_000):
        rounds = range(turns // len(once.cases) + 1)
        cases = [replace(case, thread=case.thread and f"{n} {case.thread}") for n in rounds for case in once.cases]
        yield timed("eval", turns, partial(run_trial, subject, [replace(once, cases=tuple(cases[:turns]))]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    parser.add_argument("--cores", action="store_true")
    arguments = parser.parse_args()
    if arguments.cores:
        for row in one_core_and_all(arguments.corpora[0]):
            print(json.dumps(row), flush=True)
        return
    for corpus in arguments.corpora:
        print(json.dumps(exactness(corpus)), flush=True)
    print(json.dumps(at_scale(arguments.corpora[0], arguments.decisions)))


if __name__ == "__main__":
    main()
