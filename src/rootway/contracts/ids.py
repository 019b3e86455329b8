"""Decision ids: 20 hex digits that sort by time, so a range of time is a range of ids."""

import re
from typing import Final

_SHAPE: Final = re.compile(r"[0-9a-f]{20}")
_LATEST: Final = 16**13 - 1


def decision_id(at: float, randomness: bytes) -> str:
    return f"{int(at * 1e6):013x}{randomness.hex()[:7]}"


def first_id_at(at: float) -> str:
    return f"{min(max(0, int(at * 1e6)), _LATEST):013x}"


def time_of(id: str) -> float | None:
    """None when this is no decision id."""
    return int(id[:13], 16) / 1e6 if _SHAPE.fullmatch(id) else None
