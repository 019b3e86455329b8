"""The one type in which every routing claim is made."""

from typing import Literal

from msgspec import Struct

Source = Literal[
    "approval",
    "assignment",
    "correction",
    "answer",
    "requested",
    "standing",
    "reference",
    "exclusion",
    "mention",
    "rule",
    "lexical",
    "continuity",
    "hint",
    "history",
    "tie_break",
    "semantic",
    "model",
    "legacy",
    "traffic",
]


class Evidence(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A claim for or against some missions, the best supported first.

    A scorer's `strengths` are calibrated chances that each mission owns the turn, and `unowned` is the chance that
    none does; for `traffic`, of any turn. `age` is in seconds. `note` is a fixed label or an id, never a user's words.
    """

    source: Source
    missions: tuple[str, ...]
    strengths: tuple[float, ...] = ()
    unowned: float = 0.0
    note: str = ""
    age: float = 0.0
    opposes: bool = False
