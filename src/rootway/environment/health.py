"""The health layer: danger markers where a metric passes its threshold, and a signal where danger is dense."""

from collections.abc import Callable, Iterator
from typing import Final

from rootway.agents.ranking import DANGEROUS, intensity
from rootway.contracts.choice import Standing
from rootway.contracts.colony import Thresholds
from rootway.contracts.markers import WORKSPACE
from rootway.environment.facts import Event, Fact, Finished, Placed, Removed, Stressed
from rootway.environment.markers import HEALTH, Deposit, half_life_of
from rootway.environment.regions import Roster, capability_region, work_region
from rootway.environment.state import State

_KIND: Final = "danger.error_prone"
_SIGNAL_SECONDS: Final = 600.0
_RECOVERED: Final = 0.8
"""A metric has to fall this far below its threshold, so that one near it does not flap."""


def review(state: State, fact: Finished, limits: Thresholds) -> Iterator[Fact]:
    if fact.ending not in ("success", "failure"):
        return
    errors = state.error_rates[fact.capability] / limits.error_rate
    yield from _threshold(state, capability_region(fact.capability), None, "error_rate", errors, fact.at)
    if limits.slow_seconds:
        slowness = state.forms[fact.agent, fact.capability].seconds / limits.slow_seconds
        yield from _threshold(state, work_region(fact.capability, fact.agent), fact.agent, "slow", slowness, fact.at)


def stressed_regions(roster: Roster, standing: Callable[[str, str], Standing], now: float) -> dict[str, float]:
    """The regions in which several agents, and too great a share of them, are marked dangerous."""
    groups: dict[str, tuple[int, int]] = {}
    everywhere: set[str] = set()
    for capability, able in roster.capabilities.items():
        dangerous = {name for name in able if now < standing(name, capability).dangerous_until}
        groups[capability_region(capability)] = len(dangerous), len(able)
        everywhere |= dangerous
    groups[WORKSPACE] = len(everywhere), len(roster.agents)
    least = roster.settings.health.danger_density
    return {region: marked / size for region, (marked, size) in groups.items() if marked > 1 and marked / size >= least}


def signal(state: State, fact: Stressed) -> None:
    if state.first_in(_SIGNAL_SECONDS, ("stress", fact.region), fact.at):
        state.events.append(Event(fact.at, "stress", str(HEALTH), region=fact.region, value=fact.density))


def _threshold(state: State, region: str, about: str | None, metric: str, ratio: float, now: float) -> Iterator[Fact]:
    marker = state.marker(region, _KIND, now)
    voice = marker.voice_of(HEALTH) if marker else None
    if ratio >= 1 and (voice is None or intensity(voice.trace, now) < DANGEROUS + 0.05):
        yield Placed(now, region, about, Deposit(HEALTH, _KIND, half_life_of(_KIND), 0.6, tags=(metric,)))
    elif ratio < _RECOVERED and voice is not None:
        yield Removed(now, region, _KIND, HEALTH, about)
