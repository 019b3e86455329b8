"""Shares and differences with 95% intervals. The turns of one thread do not count as independent."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter

from msgspec import Struct

_Z = 1.959964
_VALUE, _CLUSTER = itemgetter(0), itemgetter(1)


class Share(Struct, frozen=True):
    count: int
    of: int
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


class Difference(Struct, frozen=True):
    """Candidate less baseline, over the same cases."""

    gained: int
    lost: int
    of: int
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value * 100:+.1f} points ({self.low * 100:+.1f} to {self.high * 100:+.1f})"


def share(marks: Iterable[tuple[bool, Hashable | None]]) -> Share | None:
    """Wilson's interval over marks and their clusters, or None when there are no marks."""
    observations = list(marks)
    if not observations:
        return None
    count = sum(map(_VALUE, observations))
    value = count / len(observations)
    size = len(observations) / _design_effect(observations)
    shrink = 1 + _Z**2 / size
    centre = (value + _Z**2 / (2 * size)) / shrink
    reach = _Z * math.sqrt(value * (1 - value) / size + _Z**2 / (4 * size**2)) / shrink
    return Share(
        count, len(observations), value, max(0.0, min(value, centre - reach)), min(1.0, max(value, centre + reach))
    )


def difference(changes: Iterable[tuple[int, Hashable | None]]) -> Difference | None:
    """Bonett and Price's interval for paired proportions. Each change is 1, 0 or -1."""
    observations = list(changes)
    if not observations:
        return None
    total = len(observations)
    gained = sum(change > 0 for change, _ in observations)
    lost = sum(change < 0 for change, _ in observations)
    up, down = (gained + 1) / (total + 2), (lost + 1) / (total + 2)
    reach = _Z * math.sqrt((up + down - (up - down) ** 2) * _design_effect(observations) / (total + 2))
    low, high = max(-1.0, up - down - reach), min(1.0, up - down + reach)
    return Difference(gained, lost, total, (gained - lost) / total, low, high)


def _design_effect(observations: Sequence[tuple[int, Hashable | None]]) -> float:
    """How many times larger the variance is for the clustering, and never less than 1."""
    if set(map(_CLUSTER, observations)) == {None}:
        return 1.0
    mean = sum(map(_VALUE, observations)) / len(observations)
    independent = sum(times * (value - mean) ** 2 for value, times in Counter(map(_VALUE, observations)).items())
    residuals: defaultdict[Hashable, float] = defaultdict(float)
    clustered = 0.0
    for value, cluster in observations:
        if cluster is None:
            clustered += (value - mean) ** 2
        else:
            residuals[cluster] += value - mean
    clustered += sum(residual**2 for residual in residuals.values())
    return max(1.0, clustered / independent) if independent else 1.0
