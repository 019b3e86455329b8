"""What the router's own observations do to weights, trust and markers."""

from typing import Final

from msgspec.structs import replace

from rootway.agents import trust
from rootway.agents.probing import Form, Turns
from rootway.environment import hearings, immune
from rootway.environment.facts import Event, Finished, Started
from rootway.environment.load import learn_capacity, report_load
from rootway.environment.markers import OUTCOMES, Deposit, half_life_of
from rootway.environment.regions import mission_region, work_region
from rootway.environment.state import State, Tally

NO_FORM: Final = Form()
NO_TURNS: Final = Turns()


def _sign(kind: str, step: float) -> Deposit:
    return Deposit(OUTCOMES, kind, half_life_of(kind), step, step)


# Two failures close together make an agent dangerous, and successes soon wear that off. `quality.low` moves more
# slowly, and settles near twice the agent's share of failures.
_ERROR: Final = _sign("danger.error_prone", 0.24)
_POOR: Final = _sign("quality.low", 0.06)
_GOOD: Final = _sign("quality.high", 0.2)
_HOT: Final = _sign("path.hot", 0.2)
_REFUSED: Final = _sign("resource.depleted", 0.7)
_ERROR_LEFT: Final = 0.5
_ERROR_LEFT_AFTER_OUTAGE: Final = 0.2
_POOR_LEFT: Final = 0.97
_GOOD_LEFT: Final = 0.5
_ERROR_RATE_STEP: Final = 0.1
_FAILING_SECONDS: Final = 600.0


def start(state: State, fact: Started) -> None:
    turns = state.turns.get(fact.capability, NO_TURNS)
    if fact.first:
        turns = Turns(turns.count + 1, turns.count + 1 if fact.probe else turns.last_probe)
        state.turns.put(fact.capability, turns)
    key = fact.agent, fact.capability
    state.forms.put(key, replace(state.forms.get(key, NO_FORM), last_turn=turns.count))
    report_load(state, fact.agent, fact.load, fact.at)
    state.standings.pop(fact.agent, None)


def finish(state: State, fact: Finished) -> None:
    learn_capacity(state, fact)
    key, region = (fact.agent, fact.capability), work_region(fact.capability, fact.agent)
    form = state.forms.get(key, NO_FORM)
    if fact.ending == "busy" and not fact.alongside:
        # It had no room although we had given it nothing, so only time or a probe can tell when it has.
        state.deposit(region, fact.agent, _REFUSED, fact.at)
        state.forms.put(key, replace(form, misses=form.misses + 1))
    elif fact.ending == "success" and fact.at < form.failed_at:
        # Another process tells of it late. It counts for the track record, but is no sign of a recovery.
        _learn(state, fact, True)
    elif fact.ending in ("success", "failure"):
        success = fact.ending == "success"
        (_mark_success if success else _mark_failure)(state, fact, region, form)
        state.forms.put(key, form.after(success, fact.seconds, fact.at))
        if not success or ("failing", fact.agent) in state.tallies:
            state.tallies.put(("failing", fact.agent), None if success else Tally(1, fact.at + _FAILING_SECONDS))
        _learn(state, fact, success)
        immune.weigh_claims(state, fact, success)
    if fact.load:
        report_load(state, fact.agent, fact.load, fact.at, freed=fact.ending == "success")
    state.standings.pop(fact.agent, None)


def _mark_success(state: State, fact: Finished, region: str, form: Form) -> None:
    state.weaken(region, _ERROR.type, OUTCOMES, _ERROR_LEFT_AFTER_OUTAGE if form.misses > 2 else _ERROR_LEFT, fact.at)
    state.weaken(region, _POOR.type, OUTCOMES, _POOR_LEFT, fact.at)
    state.weaken(region, _REFUSED.type, OUTCOMES, 0, fact.at)
    state.deposit(region, fact.agent, _GOOD, fact.at)
    if state.hearings:
        hearings.answer(state, fact)
    trail = replace(_HOT, tags=(f"decision:{fact.decision}",)) if fact.decision else _HOT
    state.deposit(region, fact.agent, trail, fact.at)
    if fact.mission:
        state.deposit(mission_region(fact.mission), fact.agent, trail, fact.at)


def _mark_failure(state: State, fact: Finished, region: str, form: Form) -> None:
    state.deposit(region, fact.agent, _ERROR, fact.at)
    state.weaken(region, _GOOD.type, OUTCOMES, _GOOD_LEFT, fact.at)
    if not form.down:
        state.deposit(region, fact.agent, _POOR, fact.at)


def _learn(state: State, fact: Finished, success: bool) -> None:
    alert = state.hebbian.sentinel(fact.agent, fact.capability).alert
    sentinel = state.hebbian.learn((fact.agent, fact.capability), success, fact.performance).sentinel
    if sentinel.alert and not alert:
        region = work_region(fact.capability, fact.agent)
        state.events.append(Event(fact.at, "sentinel", "system:sentinel", fact.agent, region, value=sentinel.rate))
    state.trust.put(fact.agent, trust.after_outcome(state.trust.get(fact.agent, trust.NEW), success, fact.at))
    rate = state.error_rates.get(fact.capability, 0.0)
    state.error_rates.put(fact.capability, rate + _ERROR_RATE_STEP * ((not success) - rate))
