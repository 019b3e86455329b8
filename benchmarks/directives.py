"""CPU time of the directive reader: on each corpus's turns, and on very long and hostile turns.

usage: python -m benchmarks.directives [CORPUS_DIR...]
"""

import json
import statistics
import sys
import time
from pathlib import Path

from rootway.config import load_config
from rootway.routing.directives import DirectiveReader

_REPEATED = {
    "prose": "The billing run went well. ",
    "log": "2027-01-02 03:14:07 WARN body=send this to billing\n",
    "directives": "please send this to billing, ",
    "lead-ins": "ok so please just ",
    "names": "billing and ",
    "sigils": "@billing ",
    "quotes": "\"a' “",
    "colons": "ok: ",
    "lines": "\n",
    "letters": "a",
    "spaces": " ",
    "dots": "a.",
    "commas": "no,",
    "chinese": "请帮我退款",
}
_ORDINARY = {
    "english_us": "The £40 fee was taken twice last month 😡",
    "german_us": "Warum wurde die Gebühr im März zweimal abgebucht?",
    "chinese_us": "为什么上个月扣了我两次钱",
}


def microseconds(reader: DirectiveReader, text: str) -> float:
    times = []
    for _ in range(3):
        start = time.thread_time()
        reader.read(text)
        times.append(time.thread_time() - start)
    return min(times) * 1e6


def corpus(folder: Path) -> dict[str, object]:
    missions = load_config(folder / "rootway.yaml").config.missions
    reader = DirectiveReader({name: mission.aliases for name, mission in missions.items()})
    lines = (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    times = [microseconds(reader, json.loads(line)["text"]) for line in lines]
    return {
        "corpus": folder.name,
        "p50_us": round(statistics.median(times), 1),
        "mean_us": round(statistics.mean(times), 1),
    }


def other_languages() -> dict[str, float]:
    reader = DirectiveReader({"billing": [], "Rückgabe": []})
    return {language: round(microseconds(reader, text), 1) for language, text in _ORDINARY.items()}


def long_turns(size: int) -> dict[str, object]:
    reader = DirectiveReader({"billing": []})
    turns = {name: f"{unit * (size // len(unit))}\nsend this to billing" for name, unit in _REPEATED.items()}
    return {
        "characters": size,
        "ms": {name: round(microseconds(reader, text) / 1e3, 1) for name, text in turns.items()},
    }


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(corpus(Path(argument))))
    print(json.dumps(other_languages()))
    for characters in (1_400, 11_000, 300_000, 4_000_000):
        print(json.dumps(long_turns(characters)))
