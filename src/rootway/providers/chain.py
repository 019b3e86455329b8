"""Fall-through: a finite list, walked once, without sleeping."""

import math
from collections.abc import Callable, Generator
from typing import Final

from rootway.contracts.chat import ChatRequest
from rootway.contracts.failures import ModelFailure, ModelFailureKind
from rootway.contracts.providers import Attempt, CallResult, Choice, Entry, ModelCall, Plan, Served, Service
from rootway.providers.remedies import REMEDIES, Preference
from rootway.providers.selection import LEVEL

# Whether an entry is a better bet than the one that has just failed.
_PREFERRED: Final[dict[Preference, Callable[[Entry, Entry], bool]]] = {
    "next": lambda entry, failed: True,
    "other_provider": lambda entry, failed: entry.provider != failed.provider,
    "stronger": lambda entry, failed: LEVEL[entry.traits.tier] > LEVEL[failed.traits.tier],
    "stricter_structure": lambda entry, failed: entry.traits.structured == "enforced",
    "larger_context": lambda entry, failed: (entry.traits.context or 0) > (failed.traits.context or 0),
}
# For the kinds whose name is no noun.
_PHRASES: Final[dict[ModelFailureKind, str]] = {
    "unreachable": "was unreachable",
    "throttled": "was throttled",
    "unauthorized": "refused the key",
    "missing_key": "was not called",
    "truncated": "was truncated",
}


def fall_through(plan: Plan, request: ChatRequest, stream: bool = False) -> Generator[ModelCall, CallResult, Served]:
    remaining = list(plan.chain)
    attempts: list[Attempt] = []
    while remaining and len(attempts) < plan.budget:
        choice = remaining.pop(0)
        result = yield ModelCall(choice.entry, request, stream, choice.over_provisioned)
        attempts.append(result.attempt)
        failure = result.attempt.failure
        if failure is None:
            return Served(_answered(plan, choice, attempts), result.reply)
        if failure.streamed:
            break
        remaining = _after(failure, choice, remaining, sum(attempt.cost for attempt in attempts))
    return Served(_unanswered(plan, attempts))


def _after(failure: ModelFailure, failed: Choice, remaining: list[Choice], cost: float) -> list[Choice]:
    """What is left of the chain. A remedy drops and reorders entries, and never adds one."""
    preferred = _PREFERRED[REMEDIES[failure.kind].prefer]
    return sorted(
        (choice for choice in remaining if not _futile(choice, failure, failed, cost)),
        key=lambda choice: (choice.condition == "cooling", choice.degraded, not preferred(choice.entry, failed.entry)),
    )


def _futile(choice: Choice, failure: ModelFailure, failed: Choice, cost: float) -> bool:
    if choice.entry.provider == failed.entry.provider and REMEDIES[failure.kind].blames in ("provider", "process"):
        return True
    # A turn makes one attempt on what is cooling down, as its last resort.
    if choice.condition == failed.condition == "cooling":
        return True
    if choice.allowance is not None and cost + choice.estimate > choice.allowance:
        return True
    window, overflowed = choice.entry.traits.context, failed.entry.traits.context
    return failure.kind == "context_overflow" and (window or math.inf) <= (overflowed or 0)


def _answered(plan: Plan, choice: Choice, attempts: list[Attempt]) -> Service:
    required, delivered = plan.need.tier, choice.entry.traits.tier
    reason = plan.reason if len(attempts) == 1 else f"{choice.entry.name} answered after {_listed(attempts)}."
    if choice.degraded:
        reason += f" The work needs a {required} model and got a {delivered} one."
    status: Final = "degraded" if choice.degraded else "answered"
    return Service(
        status, reason, required, delivered, choice.over_provisioned, tuple(attempts), None, plan.health_version
    )


def _unanswered(plan: Plan, attempts: list[Attempt]) -> Service:
    failures = [attempt.failure for attempt in attempts if attempt.failure]
    streamed = any(failure.streamed for failure in failures)
    wait = None if streamed else _wait(plan, attempts)
    if not attempts:
        reason = plan.reason
    elif streamed:
        reason = f"The reply broke off: {_listed(attempts[-1:])}."
    elif all(choice.condition == "cooling" for choice in plan.chain):
        reason = f"Every model is cooling down, and one more attempt failed: {_listed(attempts)}."
    else:
        reason = f"No model answered: {_listed(attempts)}."
    advice = [] if streamed else [words for failure in failures if (words := REMEDIES[failure.kind].advice)]
    # Work that fails through its own fault would fail again later.
    deferred = plan.need.shortfall == "defer" and (not attempts or wait is not None or bool(advice))
    return Service(
        "deferred" if deferred else "failed",
        " ".join((reason, *dict.fromkeys(advice))),
        plan.need.tier,
        attempts=tuple(attempts),
        retry_after=wait,
        health_version=plan.health_version,
    )


def _wait(plan: Plan, attempts: list[Attempt]) -> float | None:
    """Seconds until some entry is worth another try, or None when waiting would not help."""
    ready = {(c.entry.provider, c.entry.model): c.ready_at for c in plan.chain if c.condition == "cooling"}
    for attempt in attempts:
        if attempt.failure is None:
            continue
        remedy, tried = REMEDIES[attempt.failure.kind], (attempt.provider, attempt.model)
        if remedy.advice:
            width = 2 if remedy.blames == "model" else 1
            ready = {entry: at for entry, at in ready.items() if entry[:width] != tried[:width]}
        elif remedy.rest:
            ready[tried] = attempt.at + (attempt.failure.retry_after or remedy.rest)
    return max(1.0, min(ready.values()) - attempts[-1].at) if ready and attempts else None


def _listed(attempts: list[Attempt]) -> str:
    return "; ".join(
        f"{attempt.provider}/{attempt.model} {describe(attempt.failure)}" for attempt in attempts if attempt.failure
    )


def describe(failure: ModelFailure) -> str:
    notes = ", ".join(filter(None, (f"HTTP {failure.status}" if failure.status else "", failure.detail)))
    what = _PHRASES.get(failure.kind) or f"failed with {failure.kind.replace('_', ' ')}"
    return f"{what} ({notes})" if notes else what
