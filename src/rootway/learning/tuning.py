"""The artifacts that are numbers: thresholds, calibration, confusion pairs and priors. Each moves by a bounded step."""

from collections import Counter
from collections.abc import Sequence
from typing import Final, get_args

from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.evaluation.intervals import share
from rootway.learning.artifacts import Confusion, Learned, TunedRow
from rootway.learning.experience import Experience
from rootway.memory.history import History, Support
from rootway.routing.policy import ROWS
from rootway.routing.traffic import USUAL_SHARE, Traffic, rests_on_words

STEP_FOR_A_CORRECTION: Final = 0.005
MAX_THRESHOLD_STEP: Final = 0.05
MAX_SHARE_STEP: Final = 0.15
_HIGHEST_BAR: Final = 0.98
_TOLERATED_ERRORS: Final[dict[TunedRow, float]] = {"clear_words": 0.03, "firm_words": 0.1}
_TURNS_NEEDED: Final = 100
_SHARE_NOISE: Final = 0.05
_PAIRS: Final = 50
_PRIOR_NEEDS: Final = 4


def tune_thresholds(experience: Experience, active: Learned, state: str) -> dict[TunedRow, float]:
    """Raise a row's bar when its turns are corrected more than its grade allows; ease it back when they are not."""
    wrong = {label.id for label in experience.labels if label.was_wrong}
    decided = [record.decision for record in experience.recent if record.decision.state == state]
    bars = {}
    for name in get_args(TunedRow):
        factory = next(row.at_least for row in ROWS if row.name == name)
        bar, tolerated = active.thresholds.get(name, factory), _TOLERATED_ERRORS[name]
        rate = share((d.id in wrong, d.thread) for d in decided if d.steps and d.steps[-1].row == name)
        if rate and rate.of >= _TURNS_NEEDED:
            if rate.low > tolerated:
                bar += min(STEP_FOR_A_CORRECTION * (rate.count - tolerated * rate.of), MAX_THRESHOLD_STEP)
            elif rate.high < tolerated / 2:
                bar -= MAX_THRESHOLD_STEP / 2
        if round(bar, 3) > factory:
            bars[name] = round(min(bar, _HIGHEST_BAR), 3)
    return bars


def tune_no_match_share(recent: Sequence[Record], active: Learned, state: str) -> float | None:
    """From unlabelled traffic. It never goes under the usual share: that would only let more strays in."""
    alone = {r.fingerprint: r for r in recent if r.decision.state == state and rests_on_words(r)}
    if len(alone) < _TURNS_NEEDED:
        return active.no_match_share
    traffic = Traffic()
    for record in alone.values():
        traffic.add(record)
    now = active.no_match_share or USUAL_SHARE
    step = (traffic.share or USUAL_SHARE) - now
    if abs(step) < _SHARE_NOISE:
        return active.no_match_share
    moved = round(now + max(-MAX_SHARE_STEP, min(step, MAX_SHARE_STEP)), 2)
    return moved if moved > USUAL_SHARE else None


def confusion_pairs(history: History, missions: Sequence[str]) -> tuple[Confusion, ...]:
    """Missions that operators have had to tell apart twice, in either direction, get a second look in both."""
    both: Counter[tuple[str, str]] = Counter()
    for (routed, belonged), support in history.confusions().items():
        if routed in missions and belonged in missions:
            both.update({(routed, belonged): support.strong, (belonged, routed): support.strong})
    ranked = sorted(both.items(), key=lambda item: (-item[1], item[0]))[: 2 * _PAIRS]
    return tuple(Confusion(*pair, Support(strong=count)) for pair, count in ranked if count > 1)


def priors(history: History, missions: Sequence[str]) -> dict[str, Support]:
    """How many turns operators have given to each mission, once there are enough to break a tie."""
    counts = {name: s.strong for name, s in history.affinities().items() if name != GENERAL and name in missions}
    if max(counts.values(), default=0) < _PRIOR_NEEDS:
        return {}
    return {name: Support(strong=count) for name, count in counts.items() if count}
