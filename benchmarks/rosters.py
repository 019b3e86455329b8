"""Reads a corpus folder: a rootway.yaml, and a cases.jsonl with one turn to a line."""

import json
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def read_cases(folder: Path) -> list[Case]:
    """`mission` is null when none owns the turn. Cases that share a `thread` are one conversation, in order."""
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


def is_right(case: Case, mission: str | None) -> bool:
    return bool(mission != case["not_mission"] if "not_mission" in case else mission == case["mission"])
