"""Health, folded from attempts. What has cooled down returns only through several trials in a row."""

from typing import Final

from msgspec.structs import replace

from rootway.contracts.providers import Attempt, Condition, Entry, Health, ProviderStanding
from rootway.providers.remedies import REMEDIES

TRIALS: Final = 3
TRIAL_GAP: Final = 2.0
LONGEST_REST: Final = 300.0
HALF_LIFE: Final = 60.0
# Successes that everything is credited with, so that one failure does not make a model unreliable.
PRIOR_CALLS: Final = 4.0
UNRELIABLE_SHARE: Final = 0.3
FORGOTTEN: Final = 0.05

_WORST_LAST: Final[tuple[Condition, ...]] = ("healthy", "on_trial", "recovering", "cooling")


def assess(health: Health, entry: Entry, now: float) -> tuple[Condition, bool, float]:
    """An entry's condition, whether it is reliable, and when it is next ready."""
    own, shared = health.models.get(entry.name) if health.models else None, health.providers.get(entry.provider)
    if own is None and shared is None:
        return "healthy", True, 0.0
    standings = [standing for standing in (own, shared) if standing is not None]
    condition = max((_condition(standing, now) for standing in standings), key=_WORST_LAST.index)
    # A trial must not be outranked for the very failures that it is there to put behind it.
    reliable = own is None or own.down_since is not None or _reliable(_faded(own, now))
    return condition, reliable, max(standing.until for standing in standings)


def begin(health: Health, entry: Entry, now: float) -> Health:
    """Claim the trial that is due, if any, so that concurrent turns do not all wait on what may still be dead."""

    def claimed(standing: ProviderStanding | None) -> ProviderStanding | None:
        if standing is None or _condition(standing, now) != "on_trial":
            return standing
        return replace(standing, until=now + entry.host.timeout)

    if not health.models and not health.providers:
        return health
    own, shared = health.models.get(entry.name), health.providers.get(entry.provider)
    return _with(health, entry.provider, claimed(shared), entry.name, claimed(own))


def fold(health: Health, attempt: Attempt) -> Health:
    """Health after an attempt: the same object when nothing changed."""
    name = f"{attempt.provider}/{attempt.model}"
    own, shared = health.models.get(name), health.providers.get(attempt.provider)
    blames = REMEDIES[attempt.failure.kind].blames if attempt.failure else "request"
    if blames == "process":
        return health  # Health is shared with other processes, which may well have the key.
    if blames == "provider":
        shared = _failed(shared, attempt)
    elif blames == "model":
        own, shared = _failed(own, attempt), _answered(shared, attempt)
    else:
        own, shared = _answered(own, attempt), _answered(shared, attempt)
    return _with(health, attempt.provider, shared, name, own)


def _condition(standing: ProviderStanding, now: float) -> Condition:
    if standing.down_since is None:
        return "healthy"
    if now >= standing.until:
        return "on_trial"
    return "recovering" if standing.successes else "cooling"


def _reliable(standing: ProviderStanding) -> bool:
    return standing.faults / (standing.calls + PRIOR_CALLS) < UNRELIABLE_SHARE


def _faded(standing: ProviderStanding, now: float) -> ProviderStanding:
    kept = 0.5 ** (max(0.0, now - standing.at) / HALF_LIFE)
    return replace(standing, at=max(now, standing.at), calls=standing.calls * kept, faults=standing.faults * kept)


def _failed(before: ProviderStanding | None, attempt: Attempt) -> ProviderStanding:
    now, failure = attempt.at, attempt.failure
    standing = _faded(before or ProviderStanding(), now)
    standing = replace(standing, calls=standing.calls + 1, faults=standing.faults + 1)
    if failure is None or (remedy := REMEDIES[failure.kind]).strikes is None:
        return standing if standing.down_since is None else replace(standing, until=now + TRIAL_GAP)
    standing = replace(standing, strikes=standing.strikes + 1, successes=0, failed_at=now)
    if standing.down_since is None and standing.strikes < remedy.strikes:
        return standing
    down_since = now if standing.down_since is None else standing.down_since
    # Resting for as long as it has been down doubles each wait, and a burst of failures counts as one.
    rest = failure.retry_after or min(LONGEST_REST, max(remedy.rest, now - down_since))
    return replace(standing, down_since=down_since, until=now + rest)


def _answered(before: ProviderStanding | None, attempt: Attempt) -> ProviderStanding | None:
    if before is None:
        return None
    standing = _faded(before, attempt.at)
    if standing.down_since is None:
        return None if standing.faults < FORGOTTEN else replace(standing, calls=standing.calls + 1, strikes=0)
    if attempt.at - attempt.seconds < standing.failed_at:
        return before  # It was sent before the failure, so it says nothing of a recovery.
    if standing.successes + 1 >= TRIALS:
        return None
    return replace(standing, successes=standing.successes + 1, strikes=0, until=attempt.at + TRIAL_GAP)


def _with(
    health: Health, provider: str, shared: ProviderStanding | None, name: str, own: ProviderStanding | None
) -> Health:
    providers, models = _put(health.providers, provider, shared), _put(health.models, name, own)
    if providers is health.providers and models is health.models:
        return health
    return Health(health.version + 1, providers, models)


def _put(
    standings: dict[str, ProviderStanding], key: str, standing: ProviderStanding | None
) -> dict[str, ProviderStanding]:
    if standings.get(key) is standing:
        return standings
    others = {other: kept for other, kept in standings.items() if other != key}
    return others if standing is None else {**others, key: standing}
