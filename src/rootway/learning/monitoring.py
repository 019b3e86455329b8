"""Watches an activation for signs of harm, which roll an automatic one back."""

from collections.abc import Callable, Sequence
from typing import Final

from rootway.contracts.decision import Decision
from rootway.contracts.turn import OPERATOR
from rootway.evaluation.intervals import share
from rootway.learning.controller import Activation
from rootway.runtime.core import Runtime
from rootway.store.ledger import Query

PROBATION_TURNS: Final = 200
_COMPARED: Final = 2000
_SIGNS_NEEDED: Final = 3


def harm_since(runtime: Runtime, activation: Activation) -> tuple[str | None, bool]:
    """What has become more common beyond noise since the activation, and whether enough turns have passed to tell."""
    notices = runtime.notices
    notices.refresh()
    before, after = (
        [
            r.decision
            for r in runtime.records.newest(query, OPERATOR, _COMPARED)
            if not (r.intake.legacy or notices.is_quarantined(r.decision.at))
        ]
        for query in (Query(until=activation.at), Query(since=activation.at))
    )
    labels = {c.decision: c for c in notices.corrections() if c.strength == "strong"}
    signs: dict[str, Callable[[Decision], bool]] = {
        "corrections": lambda d: d.id in labels and labels[d.id].overrules,
        "router failures": lambda d: d.disposition == "router_failure",
        "questions": lambda d: d.disposition == "clarification_required",
    }
    harms = (harm for name, shows in signs.items() if (harm := _rise(name, shows, before, after)))
    return next(harms, None), len(after) >= PROBATION_TURNS


def _rise(
    name: str, shows: Callable[[Decision], bool], before: Sequence[Decision], after: Sequence[Decision]
) -> str | None:
    was, now = (share((shows(decision), decision.thread) for decision in side) for side in (before, after))
    if was and now and now.count >= _SIGNS_NEEDED and now.low > was.high:
        return f"{name} rose from {was} to {now} of turns"
    return None
