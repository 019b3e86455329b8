"""How soon each page of the console is usable over a large ledger, in real Chromium.

usage: python -m benchmarks.console CORPUS_DIR [--decisions N] [--days D] [--screenshots DIR]

Some of the corpus's turns are run, each mission being given two agents. Their records, outcomes and text are then
copied back over D days, with one in 200 corrected, until the store holds N decisions. `rootway serve` starts on that
store and has to count it from nothing. A page is timed from the request for its address, in a browser with an empty
cache, until its data is shown.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import yaml
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from benchmarks.rosters import read_cases
from rootway import Router
from rootway.contracts.ids import decision_id
from rootway.contracts.record import Correction
from rootway.contracts.turn import OPERATOR
from rootway.store import changes, content, ledger
from rootway.store.content import Item

KEY = "the-benchmarks-own-key"
RUN, AGENTS, BATCH, REPEATS = 1500, 60, 5000, 5
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
PAGES = {
    "overview": ".chart canvas",
    "overview?window=7d": ".chart canvas",
    "overview?window=30d": ".chart canvas",
    "decisions": ".decisions a bdi:not(.extra):not(:empty)",
    "decisions?mission={mission}&disposition=blocked": ".empty",
    "decisions?id={id}": ".timeline",
    "inbox": "[aria-label=Approvals] .empty",
    "inbox?labels": "[aria-label='Worth labelling'] :is(.item, .empty)",
    "playground": ".starters button",
    "missions": ".flows rect",
    "missions?window=30d": ".flows rect",
    "loom": ".node",
}
"""Each address, and what shows that it has its data."""


def write_roster(corpus: Path, folder: Path, share: float = 1) -> Path:
    """With that share of the missions and of the agents."""
    config, agents = yaml.safe_load((corpus / "rootway.yaml").read_text("utf-8")), round(AGENTS * share)
    config["missions"] = dict(list(config["missions"].items())[: round(len(config["missions"]) * share)])
    agent = {"python": "rootway.console.demo.agents:bookkeeper", "effects": "none", "local": True}
    config["agents"] = {f"agent_{n}": agent.copy() for n in range(agents)}
    for n, mission in enumerate(config["missions"].values()):
        mission["agents"] = [f"agent_{(2 * n + side) % agents}" for side in (0, 1)]
    (folder / "rootway.yaml").write_text(yaml.safe_dump(config), "utf-8")
    return folder / "rootway.yaml"


def fill(router: Router, corpus: Path, count: int, days: float) -> dict[str, str]:
    runtime, chance = router.runtime, random.Random(1)
    turns = [case["text"] for case in chance.choices(read_cases(corpus), k=RUN)]
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(router.run, turns, (f"thread-{n % (RUN // 5)}" for n in range(RUN))))
    records = [record for page in runtime.records.pages(ledger.Query(), OPERATOR) for record in page]
    real = [(r, runtime.records.outcomes(r.decision.id), runtime.texts.of(r.decision.id)["turn"]) for r in records]
    missions, copies, start = list(runtime.live.config.missions), count - len(real), time.time() - days * 86_400
    for first in range(0, copies, BATCH):
        made, outcomes, texts = [], [], []
        for number in range(first, min(first + BATCH, copies)):
            (record, attached, text), at = chance.choice(real), start + number / copies * days * 86_400
            id, thread = decision_id(at, chance.randbytes(4)), f"{number // 5:032x}"
            made.append(replace(record, decision=replace(record.decision, id=id, at=at, thread=thread)))
            outcomes += [replace(outcome, decision=id, at=at) for outcome in attached]
            texts.append(Item.of(made[-1].decision, "turn", text))
        with runtime.store.facts.transaction(durable=False) as transaction:
            ledger.append(transaction, made)
            ledger.attach(transaction, outcomes)
            for record in made[::200]:
                d, meant = record.decision, chance.choice(missions)
                label = Correction(d.id, meant, d.mission, OPERATOR, d.at, record.fingerprint, d.id, "", "strong")
                changes.append(transaction, "correction", d.id, d.at, label)
        content.append(runtime.store.texts, texts)
    return {"id": next(r.decision.id for r, attached, _ in real if attached), "mission": missions[0]}


@contextmanager
def serving(config: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "rootway", "serve", "--config", str(config), "--port", "0"]
    environment = os.environ | {"ROOTWAY_API_KEY": KEY}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield next(word for line in server.stdout or () for word in line.decode().split() if "/console" in word)
        finally:
            server.terminate()


def catch_up(url: str) -> dict[str, Any]:
    with httpx.Client(headers={"Authorization": f"Bearer {KEY}"}, trust_env=False, timeout=60) as http:
        started = time.perf_counter()
        while not (figures := http.get(f"{url}../v1/statistics?window=30d").json())["period"]["complete"]:
            time.sleep(1)
    return {"counted": figures["decisions"], "catch_up_s": round(time.perf_counter() - started, 1)}


def time_pages(url: str, names: dict[str, str], screenshots: Path | None) -> dict[str, dict[str, int]]:
    timings = {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.context.new_cdp_session(page).send("Network.setCacheDisabled", {"cacheDisabled": True})
        page.goto(f"{url}#key={KEY}")
        page.wait_for_selector("nav")
        for number, (where, shown) in enumerate(PAGES.items()):
            times = []
            for _ in range(REPEATS):
                page.goto("about:blank")
                page.goto(f"{url}#/{where.format(**names)}", wait_until="commit")
                usable = page.wait_for_function(
                    "shown => document.querySelector(shown) && performance.now()", arg=shown
                )
                times.append(usable.json_value())
                page.wait_for_selector(".loading", state="detached")
            timings[where] = {"median_ms": round(statistics.median(times)), "worst_ms": round(max(times))}
            if screenshots:
                page.screenshot(path=screenshots / f"{number}.png")
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    parser.add_argument("--days", type=float, default=28)
    parser.add_argument("--screenshots", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        config = write_roster(arguments.corpus, Path(folder))
        with Router.from_file(config) as router:
            names = fill(router, arguments.corpus, arguments.decisions, arguments.days)
        with serving(config) as url:
            print(json.dumps(catch_up(url)), flush=True)
            print(json.dumps(time_pages(url, names, arguments.screenshots), indent=1))


if __name__ == "__main__":
    main()
