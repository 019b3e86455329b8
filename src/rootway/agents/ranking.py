"""The one order of agents: marker band, then blended score, then positive markers among near-ties, then name."""

from collections.abc import Sequence
from math import exp2, log2
from typing import Final

from msgspec.structs import replace

from rootway.agents.trust import NEUTRAL, score_at
from rootway.contracts.choice import AgentChoice, Band, Blend, Standing
from rootway.contracts.markers import CUTOFF, Trace

DANGEROUS: Final = 0.4
"""From this intensity a `danger.*` marker puts an agent behind all others."""
STRAINED: Final = 0.25
"""From this intensity any warning puts an agent behind the clear ones."""
NEAR_TIE: Final = 0.02
SHORTLIST: Final = 32
"""One turn is offered to this many agents at most, and its record holds no more, however many there are."""
BANDS: Final[tuple[Band, ...]] = ("clear", "strained", "dangerous")

PULL: Final[dict[str, float]] = {
    "quality.high": 1.0,
    "resource.available": 0.5,
    "path.hot": 0.5,
    "opportunity.found": 0.25,
    "quality.low": -1.0,
    "resource.contested": -1.0,
    "resource.depleted": -1.0,
    "danger.error_prone": -3.0,
    "danger.untrusted": -3.0,
}
"""The markers that steer, and how they count among near-ties. A negative one is a warning. Danger outweighs praise."""

Place = tuple[int, float, float, str, Standing]
"""Sorts best first: band, strongest warning outside the clear band, negated blended score, name."""


def intensity(trace: Trace, now: float) -> float:
    return trace.intensity * exp2((trace.at - now) / trace.half_life) if now > trace.at else trace.intensity


def above_until(trace: Trace, level: float) -> float:
    """The moment at which a trace falls below `level`."""
    return trace.at + trace.half_life * log2(trace.intensity / level) if trace.intensity >= level else 0.0


def band_ends(markers: Sequence[Trace]) -> tuple[float, float]:
    """Until when these markers make an agent dangerous, and until when strained."""
    dangerous = strained = 0.0
    for trace in markers:
        if PULL[trace.type] < 0 and trace.intensity >= STRAINED:
            strained = max(strained, above_until(trace, STRAINED))
            if trace.type.startswith("danger."):
                dangerous = max(dangerous, above_until(trace, DANGEROUS))
    return dangerous, strained


def strongest_weight(standings: Sequence[Standing]) -> float:
    return max([standing.weight or 0.0 for standing in standings], default=0.0)


def normalised(weight: float | None, strongest: float) -> float:
    return weight / strongest if weight is not None and strongest else NEUTRAL


def rank(standings: Sequence[Standing], blend: Blend, now: float) -> list[Place]:
    alpha, beta = blend.alpha, blend.beta
    static = 1 - alpha - beta
    strongest = strongest_weight(standings)
    places: list[Place] = []
    for standing in standings:
        score = static * standing.composite + alpha * normalised(standing.weight, strongest)
        if beta:
            score += beta * score_at(standing.trust, now)
        if now >= standing.strained_until:
            places.append((0, 0.0, -score, standing.agent, standing))
        else:
            band = 2 if now < standing.dangerous_until else 1
            places.append((band, _strongest_warning(standing, now), -score, standing.agent, standing))
    places.sort()
    if len(places) > 1:
        places.insert(0, places.pop(_most_appealing(places, now)))
    return places


def trusted(standings: Sequence[Standing], floor: float, now: float) -> Sequence[Standing]:
    return [standing for standing in standings if score_at(standing.trust, now) >= floor] if floor else standings


def order_of(standings: Sequence[Standing], blend: Blend, now: float, turn: int | None) -> tuple[tuple[str, ...], bool]:
    """The agents to try, and whether the first is a probe. With a `turn`, the most overdue agent goes first."""
    places = rank(standings, blend, now)
    order = [place[3] for place in places]
    if turn is not None:
        others = enumerate((place[4] for place in places[1:]), 1)
        if due := [(s.probe_due, position) for position, s in others if s.probe_due <= turn and now >= s.held_until]:
            order.insert(0, order.pop(min(due)[1]))
            return tuple(order), True
    return tuple(order), False


def shortlisted(choice: AgentChoice) -> AgentChoice:
    """Cut a choice down to its first agents, and the one whose weight scales their scores, so that it still replays."""
    if len(choice.standings) <= SHORTLIST:
        return choice
    by_name = {standing.agent: standing for standing in choice.standings}
    first, rest = choice.order[: SHORTLIST - 1], choice.order[SHORTLIST - 1 :]
    order = (*first, max(rest, key=lambda name: by_name[name].weight or 0.0)) if rest else first
    distrusted = sorted(by_name.keys() - choice.order)[: SHORTLIST - len(order)] if not rest else []
    return replace(choice, order=order, standings=tuple(by_name[name] for name in (*order, *distrusted)))


def replay_choice(choice: AgentChoice) -> AgentChoice:
    """Choose again from what a recorded choice saw. The result equals it, unless the rules have changed."""
    eligible = trusted(choice.standings, choice.blend.trust_floor, choice.at)
    order, probe = order_of(eligible, choice.blend, choice.at, choice.probe_turn)
    return replace(choice, order=order, probe=probe)


def _strongest_warning(standing: Standing, now: float) -> float:
    """In steps of 0.02, so that the score decides between agents that are about as badly off."""
    worst = 0.0
    for trace in standing.markers:
        if PULL[trace.type] < 0 and trace.intensity > worst and (level := intensity(trace, now)) > worst:
            worst = level
    return worst // 0.02


def _most_appealing(places: list[Place], now: float) -> int:
    band, warning, best_score = places[0][:3]
    limit = best_score + NEAR_TIE
    winner, most = 0, float("-inf")
    for position, place in enumerate(places):
        if place[2] > limit or place[0] != band or place[1] != warning:
            break
        appeal = 0.0
        for trace in place[4].markers:
            if (level := intensity(trace, now)) >= CUTOFF:
                appeal += PULL[trace.type] * level
        if appeal > most:
            winner, most = position, appeal
    return winner
