"""A recorded choice of agent, for people and for JSON."""

from typing import Any, NamedTuple

from rootway.agents.ranking import BANDS, PULL, intensity, normalised, rank, strongest_weight, trusted
from rootway.agents.trust import score_at
from rootway.contracts.choice import AgentChoice, Standing
from rootway.contracts.markers import CUTOFF


class _Ranked(NamedTuple):
    """A `Place` with its parts named. The ranking itself keeps to plain tuples, which are quicker to make."""

    band: int
    warning: float
    negated_score: float
    name: str
    standing: Standing

    @property
    def score(self) -> float:
        return -self.negated_score

    @property
    def trouble(self) -> tuple[int, float]:
        return self.band, self.warning


def choice_to_dict(choice: AgentChoice) -> dict[str, Any]:
    places = _places(choice)
    strongest = strongest_weight([place.standing for place in places])
    return {
        "agent": choice.order[0] if choice.order else None,
        "order": list(choice.order),
        "reason": reason_for(choice),
        "capability": choice.capability,
        "fallback_from": choice.fallback_from,
        "probe": choice.probe,
        "alpha": choice.blend.alpha,
        "beta": choice.blend.beta,
        "below_trust_floor": [standing.agent for standing in choice.standings if standing.agent not in choice.order],
        "candidates": [
            {
                "name": name,
                "band": BANDS[band],
                "blended": -score,
                "composite": standing.composite,
                "hebbian_weight": standing.weight,
                "hebbian_norm": normalised(standing.weight, strongest),
                "trust": score_at(standing.trust, choice.at),
                "markers": _markers(standing, choice.at),
            }
            for band, _, score, name, standing in places
        ],
    }


def explain_choice(choice: AgentChoice) -> str:
    """Why the first agent went first, then a line for each candidate."""
    seen = choice_to_dict(choice)
    lines = [seen["reason"]]
    for row in seen["candidates"]:
        markers = "".join(f", {kind} {level:.2f}" for kind, level in row["markers"].items())
        lines.append(
            f"  {row['name']}: {row['band']}, score {row['blended']:.3f} (composite {row['composite']:.2f}, "
            f"weight {row['hebbian_weight']:.2f}, trust {row['trust']:.2f}){markers}"
        )
    lines += [f"  {name}: below the trust floor" for name in seen["below_trust_floor"]]
    return "\n".join(lines)


def reason_for(choice: AgentChoice) -> str:
    if not choice.order:
        return f"No agent was eligible for {choice.fallback_from or choice.capability}."
    fallback = f", the fallback for {choice.fallback_from}" if choice.fallback_from else ""
    return f"{choice.order[0]} was chosen for {choice.capability}{fallback}: {_grounds(choice, _places(choice))}."


def _grounds(choice: AgentChoice, places: list[_Ranked]) -> str:
    if len(places) == 1:
        return "it was the only eligible agent"
    if choice.probe:
        return f"it was due another try, ahead of {places[0].name}"
    first, second = places[:2]
    best = max(places[1:], key=lambda place: place.score)
    if best.trouble != first.trouble and (best.score >= first.score or second.trouble != first.trouble):
        markers = _markers(best.standing, choice.at)
        worst = max((kind for kind in markers if PULL[kind] < 0), key=markers.__getitem__)
        how = (
            "higher, but"
            if best.score > first.score
            else "the same, but"
            if best.score == first.score
            else "lower, and"
        )
        band = ("more " if best.band == first.band else "") + BANDS[best.band]
        return f"{best.name} scored {how} was {band} ({worst} {markers[worst]:.2f})"
    if first > second:
        return f"its score was close to that of {second.name}, and its markers were better"
    if (first.trouble, first.score) == (second.trouble, second.score):
        return f"it tied with {second.name}, and comes first by name"
    return "it had the best score"


def _places(choice: AgentChoice) -> list[_Ranked]:
    eligible = trusted(choice.standings, choice.blend.trust_floor, choice.at)
    return list(map(_Ranked._make, rank(eligible, choice.blend, choice.at)))


def _markers(standing: Standing, now: float) -> dict[str, float]:
    levels = sorted((trace.type, intensity(trace, now)) for trace in standing.markers)
    return {kind: level for kind, level in levels if level >= CUTOFF}
