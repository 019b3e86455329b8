"""The immune layer: it counts what each agent places, and holds its claims against what the router then observes."""

from typing import Final

from msgspec.structs import replace

from rootway.agents import trust
from rootway.contracts.errors import InputError
from rootway.environment.facts import Event, Finished, Placed, Released, Violated
from rootway.environment.markers import IMMUNE, OUTCOMES, Deposit, Marker, Placer, half_life_of
from rootway.environment.regions import agent_region, work_region
from rootway.environment.state import Claim, State, Tally

RATE_SECONDS: Final = 60.0
REFUSALS_TO_FLOOD: Final = 20

_STRONG: Final = 0.5
_ACCUSATIONS: Final = ("danger.error_prone", "quality.low")
_PRAISE: Final = "quality.high"
_SUCCESSES_TO_REFUTE: Final = 10
_FAILURES_TO_REFUTE: Final = 2
_SUSPECT: Final = Deposit(IMMUNE, "danger.untrusted", half_life_of("danger"), 0.15, 0.15)
_UNTRUSTED: Final = replace(_SUSPECT, intensity=0.6, reinforcement=0.2)


class TooManyMarkersError(InputError):
    """An agent has used up this minute's markers."""


def placed_lately(state: State, agent: str, now: float) -> int:
    return state.tally(("placed", agent), now)


def watch(state: State, fact: Placed, marker: Marker) -> None:
    """Count an agent's placement, and note it if outcomes could show it to be false."""
    by, kind, about = fact.deposit.by.name, fact.deposit.type, fact.about
    count = placed_lately(state, by, fact.at)
    until = state.tallies["placed", by].until if count else fact.at + RATE_SECONDS
    state.tallies.put(("placed", by), Tally(count + 1, until))
    if about is None or marker.voices[-1].trace.intensity < _STRONG:
        return
    accuses = kind in _ACCUSATIONS and about != by
    boasts = kind == _PRAISE and about == by and state.tally(("failing", by), fact.at)
    claims = state.claims.get(about, ())
    if (accuses or boasts) and all(claim.by != by for claim in claims):
        state.claims.put(about, (*claims, Claim(by, fact.region, kind)))


def weigh_claims(state: State, fact: Finished, success: bool) -> None:
    if not (claims := state.claims.get(fact.agent)):
        return
    still_open = []
    for claim in claims:
        marker = state.marker(claim.region, claim.type, fact.at)
        if claim.region not in (agent_region(fact.agent), work_region(fact.capability, fact.agent)):
            still_open.append(claim)
        elif not marker or not marker.voice_of(Placer("agent", claim.by)) or success == (claim.type == _PRAISE):
            continue
        elif claim.contradicted + 1 < (_SUCCESSES_TO_REFUTE if success else _FAILURES_TO_REFUTE):
            still_open.append(replace(claim, contradicted=claim.contradicted + 1))
        else:
            _refute(state, claim, marker, fact)
    state.claims.put(fact.agent, tuple(still_open) or None)


def violate(state: State, fact: Violated) -> None:
    if fact.reason == "flood" and not state.first_in(RATE_SECONDS, ("flood", fact.agent), fact.at):
        return
    lowered = trust.after_violation(state.trust.get(fact.agent, trust.NEW), fact.at)
    state.trust.put(fact.agent, lowered)
    state.deposit(agent_region(fact.agent), fact.agent, _UNTRUSTED, fact.at)
    state.standings.pop(fact.agent, None)
    event = Event(fact.at, "violation", str(fact.by), fact.agent, value=lowered.violations, detail=fact.reason)
    state.events.append(event)
    if lowered.violations >= trust.VIOLATIONS_TO_QUARANTINE:
        state.events.append(replace(event, kind="quarantine_due"))


def release(state: State, fact: Released) -> None:
    state.trust.put(fact.agent, trust.after_release(state.trust.get(fact.agent, trust.NEW), fact.at))
    state.weaken(agent_region(fact.agent), _UNTRUSTED.type, IMMUNE, 0, fact.at)
    state.standings.pop(fact.agent, None)
    state.events.append(Event(fact.at, "released", str(fact.by), fact.agent))


def _refute(state: State, claim: Claim, marker: Marker, fact: Finished) -> None:
    """Praising itself between failures is a violation.

    A warning that nothing bears out only raises suspicion, since an agent can see bad work that the router cannot.
    """
    if claim.type == _PRAISE:
        violate(state, Violated(fact.at, claim.by, "false_praise", IMMUNE))
        return
    seen = state.marker(work_region(fact.capability, fact.agent), "quality.low", fact.at)
    if len(marker.voices) > 1 or (seen and seen.voice_of(OUTCOMES)):
        return
    state.deposit(agent_region(claim.by), claim.by, _SUSPECT, fact.at)
    state.standings.pop(claim.by, None)
    state.events.append(Event(fact.at, "misleading", str(IMMUNE), claim.by, claim.region, claim.type))
