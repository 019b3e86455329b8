"""The rows that a migration adds to the gate table. They rest on real turns, and on no prediction alone."""

import time
from collections.abc import Iterator, Sequence
from typing import Final

from rootway.contracts.legacy import Legacy
from rootway.contracts.turn import OPERATOR
from rootway.contracts.units import DAY
from rootway.evaluation import Gate, gate
from rootway.evaluation.in_service import operations
from rootway.evaluation.packet import Operations
from rootway.migration.handover import PLAN, STOP, Handover
from rootway.migration.inventory import Item
from rootway.migration.plan import Stop
from rootway.migration.track_record import corrected, decided_by
from rootway.migration.views import Disagreement, Tally
from rootway.runtime.core import Runtime
from rootway.runtime.replay import replay
from rootway.store import ledger
from rootway.store.ledger import Query

_REPLAYED: Final = 5000


def inventory_gate(items: Sequence[Item]) -> Gate:
    """A router that is only a URL has no code to read, so an inventory is advised, and binds once it is begun."""
    if not items:
        return gate(
            "inventory_is_decided", None, "`rootway migrate inventory --scan PATH` has not been run", hard=False
        )
    unknown = [item.name for item in items if item.holds_back]
    detail = f"items that turns depend on, and that are still under investigation: {len(unknown)}"
    return gate("inventory_is_decided", not unknown, detail, cases=unknown)


def threat_gate(disagreements: Sequence[Disagreement]) -> Gate:
    threats = [each.decision for each in disagreements if each.unexplained]
    detail = f"unexplained turns that the legacy router would hold, keep local or leave undone: {len(threats)}"
    return gate("no_governance_divergence", not threats, detail, cases=threats)


def review_gates(tallies: Sequence[Tally], disagreements: Sequence[Disagreement]) -> Iterator[Gate]:
    """Of the classes in `tallies`, taken together."""
    own = [each for each in disagreements if each.workload in {tally.workload for tally in tallies}]
    waiting = [each.decision for each in own if each.required and each.verdict is None]
    yield gate("disagreements_classified", not waiting, f"awaiting a verdict: {len(waiting)}", cases=waiting)
    undecided = [each.decision for each in own if each.verdict == "product_decision"]
    yield gate("no_product_decision_open", not undecided, f"awaiting a decision: {len(undecided)}", cases=undecided)
    yield better_gate("shadow_not_worse", own, hard=True)


def better_gate(name: str, disagreements: Sequence[Disagreement], *, hard: bool) -> Gate:
    """Only the sample counts: users correct the router that decided, so the other verdicts lean against it."""
    sample = [each for each in disagreements if each.required]
    gained = sum(each.verdict == "improvement" for each in sample)
    lost = [each.decision for each in sample if each.verdict == "legacy_correct"]
    detail = f"of the reviewed disagreements, rootway was right on {gained} and the legacy router on {len(lost)}"
    return gate(name, gained >= len(lost), detail, hard=hard, cases=lost)


def volume_gate(name: str, turns: int, what: str, section: Legacy, *, hard: bool = True) -> Gate:
    detail = f"turns {what}: {turns:,}; `legacy.min_turns` asks for {section.min_turns}"
    return gate(name, turns >= section.min_turns, detail, hard=hard)


def reproducibility_gate(runtime: Runtime, handover: Handover) -> Gate:
    """A decision that does not replay also stops the migration."""
    runtime.recorder.flush()
    result = replay(runtime, Query(after=ledger.id_with_newer(runtime.store.facts, _REPLAYED)))
    detail = f"{result.different} of the last {result.replayed} decisions come out otherwise when they are replayed"
    if result.different:
        handover.stop(Stop("irreproducible_state", detail, result.differing[0]))
    return gate("decisions_replay", not result.different, detail, cases=result.differing)


def standalone_gates(runtime: Runtime, handover: Handover, section: Legacy) -> Iterator[Gate]:
    controller, records = handover.controller, runtime.records
    moves = controller.history(PLAN)
    plans = {move.version: plan for move in moves if (plan := handover.plan_at(move.value))}
    rehearsed = any(
        move.action == "rollback" and (left := plans.get(move.version - 1)) and left.at_least("limited")
        for move in moves
    )
    detail = "authority has been handed back" if rehearsed else "no `rootway migrate rollback` has taken authority back"
    yield gate("rollback_rehearsed", rehearsed, detail)
    # The clock starts again at each move, at each stop, and at each turn on which rootway failed.
    failures = [record.decision.at for record in records.newest(Query(disposition="router_failure"), OPERATOR, 1)]
    since = max([*failures, *(move.at for move in (*moves, *controller.history(STOP)))])
    days = (time.time() - since) / DAY
    detail = f"{days:.1f} days without a move, stop or failure; `legacy.standalone_days` is {section.standalone_days:g}"
    yield gate("ran_standalone", days >= section.standalone_days, detail)
    alone = decided_by(runtime, "rootway", Query(since=since))
    yield volume_gate("enough_standalone_turns", len(alone), "decided in that time", section)
    first_handover = min(move.at for move in moves if move.version in plans and plans[move.version].at_least("limited"))
    ours, theirs = (
        corrected(runtime, alone),
        corrected(runtime, decided_by(runtime, "legacy", Query(until=first_handover))),
    )
    if ours and theirs:
        detail = f"{ours} of rootway's turns were corrected, and {theirs} of the legacy router's"
        yield gate("corrections_not_more_frequent", ours.value <= theirs.high, detail)
    else:
        yield gate("corrections_not_more_frequent", None, "the ledger lacks turns of one router", hard=False)
    config = runtime.live.config
    if config.providers or config.agents:
        now, before = operations(runtime.store, since=since), operations(runtime.store, until=first_handover)
        yield from _delivery_gates(now, before, bool(config.providers))


def _delivery_gates(now: Operations | None, before: Operations | None, has_models: bool) -> Iterator[Gate]:
    """They only advise: an outage is no router's fault, and a caller may do the work itself."""
    if now and now.completed and before and before.completed:
        detail = f"{now.completed} of the work was completed in that time, and {before.completed} before the handover"
        yield gate("work_completes_as_often", now.completed.value >= before.completed.low, detail, hard=False)
    else:
        yield gate("work_completes_as_often", None, "the ledger lacks work under one router", hard=False)
    if now and now.fall_through:
        detail = f"of the calls in which a model failed in that time, {now.fall_through} were answered all the same"
        yield gate("fall_through_proven", now.fall_through.count > 0, detail, hard=False)
    elif has_models:
        yield gate("fall_through_proven", None, "no model has failed in that time", hard=False)
