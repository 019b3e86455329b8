"""The flight recorder at scale: size on disk, memory, `why`, listing and replay.

usage: python -m benchmarks.record CORPUS_DIR... [--decisions N]

Every corpus is routed and replayed. The first one's turns are then repeated, in ever new threads, until the store
holds N decisions.
"""

import argparse
import itertools
import json
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from rootway import Router
from rootway.contracts.ids import decision_id
from rootway.contracts.turn import OPERATOR
from rootway.runtime.account import read_account
from rootway.store import ledger
from rootway.store.content import Item
from rootway.store.store import Store


def route_all(router: Router, corpus: Path) -> None:
    for line in (corpus / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        print(json.dumps(exactness(corpus)), flush=True)
    print(json.dumps(at_scale(arguments.corpora[0], arguments.decisions)))


if __name__ == "__main__":
    main()
