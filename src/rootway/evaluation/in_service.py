"""What the ledger says of the router that is in service. Nothing here writes."""

from collections import defaultdict
from typing import Final, get_args

import msgspec
from msgspec.structs import replace

from rootway.config import LoadedConfig
from rootway.contracts.decision import Grade
from rootway.contracts.errors import NotFoundError
from rootway.contracts.execution import ModelStep
from rootway.engine.state import Manifest
from rootway.evaluation.intervals import share
from rootway.evaluation.packet import Operations
from rootway.runtime.outcomes import read_trace
from rootway.store import changes, ledger
from rootway.store.store import Store

RECENT_DECISIONS: Final = 10_000


def active_roster(store: Store, edited: LoadedConfig) -> LoadedConfig:
    """The roster and policy under which the last turn was decided. Its relative paths start where `edited` lies."""
    for record in ledger.newest(store.facts, ledger.Query(), 1):
        if document := ledger.get_state(store.facts, record.decision.state):
            manifest = msgspec.json.decode(document, type=Manifest)
            return replace(edited, config=manifest.config, policy=manifest.cedar)
    raise NotFoundError("no turn has been decided in this state, so there is no active roster to compare with")


def operations(store: Store, since: float | None = None, until: float | None = None) -> Operations | None:
    """The measures that only real traffic can give."""
    newest = ledger.newest(store.facts, ledger.Query(since=since, until=until), RECENT_DECISIONS)
    decisions = [record.decision for record in newest if not record.decision.control]
    if not decisions:
        return None
    span = decisions[-1].id, decisions[0].id
    labels = {label.decision: label for label in changes.corrections(store.facts, *span)}
    marks: defaultdict[str, list[tuple[bool, str | None]]] = defaultdict(list)
    for decision in decisions:
        corrected = decision.id in labels and labels[decision.id].overrules
        marks[decision.confidence.grade].append((corrected, decision.thread))
    outcomes = ledger.outcomes_of(store.facts, *span)
    traces = [read_trace(outcome.body) for outcome in outcomes if outcome.kind == "delivery"]
    services = [step.service for trace in traces for step in trace.steps if isinstance(step, ModelStep)]
    return Operations(
        decisions=len(decisions),
        corrected=share(mark for graded in marks.values() for mark in graded),
        corrected_by_grade={grade: rate for grade in get_args(Grade) if (rate := share(marks[grade]))},
        completed=share((trace.status == "completed", None) for trace in traces if trace.status != "not_run"),
        fall_through=share(
            (service.status in ("answered", "degraded"), None)
            for service in services
            if any(attempt.failure for attempt in service.attempts)
        ),
        cost=sum(trace.cost for trace in traces),
    )
