"""A recorded choice of agent, for people and for JSON."""

from typing import Any

from rootway.agents.ranking import BANDS, PULL, Place, intensity, normalised, rank, strongest_weight, trusted
from rootway.agents.trust import score_at
from rootway.contracts.choice import AgentChoice, Standing
from rootway.contracts.markers import CUTOFF


def choice_to_dict(choice: AgentChoice) -> dict[str, Any]:
    places = _places(choice)
    strongest = strongest_weight([place[4] for place in places])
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


def _grounds(choice: AgentChoice, places: list[Place]) -> str:
    if len(places) == 1:
        return "it was the only eligible agent"
    if choice.probe:
        return f"it was due another try, ahead of {places[0][3]}"
    first, second = places[:2]
    best = min(places[1:], key=lambda place: place[2])
    if best[:2] != first[:2] and (best[2] <= first[2] or second[:2] != first[:2]):
        markers = _markers(best[4], choice.at)
        worst = max((kind for kind in markers if PULL[kind] < 0), key=markers.__getitem__)
        how = "higher, but" if best[2] < first[2] else "the same, but" if best[2] == first[2] else "lower, and"
        band = ("more " if best[0] == first[0] else "") + BANDS[best[0]]
        return f"{best[3]} scored {how} was {band} ({worst} {markers[worst]:.2f})"
    if first[:4] > second[:4]:
        return f"its score was close to that of {second[3]}, and its markers were better"
    if first[:3] == second[:3]:
        return f"it tied with {second[3]}, and comes first by name"
    return "it had the best score"


def _places(choice: AgentChoice) -> list[Place]:
    return rank(trusted(choice.standings, choice.blend.trust_floor, choice.at), choice.blend, choice.at)


def _markers(standing: Standing, now: float) -> dict[str, float]:
    levels = sorted((trace.type, intensity(trace, now)) for trace in standing.markers)
    return {kind: level for kind, level in levels if level >= CUTOFF}
