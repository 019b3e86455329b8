"""Resource markers from the work that is really in flight, which is how load spreads without a balancer."""

from math import log2
from typing import Final

from rootway.environment.facts import Finished, Report
from rootway.environment.markers import LOAD, Deposit, half_life_of
from rootway.environment.regions import agent_region
from rootway.environment.state import Load, State

CROWDED: Final = 3
"""With this many tasks in flight, an agent of unknown capacity gives way to one that has fewer."""

_IDLE: Final = Load()
_REPORT_SECONDS: Final = 60.0
_LEARNED_SECONDS: Final = 300.0
_PER_DOUBLING: Final = 0.06
_HALF_LIFE: Final = half_life_of("resource")
_AVAILABLE: Final = Deposit(LOAD, "resource.available", _HALF_LIFE)
_ON_TRIAL: Final = Deposit(LOAD, "resource.contested", _HALF_LIFE, 0.65)
"""What follows a failure shows whether it was an outage, and one task at a time is enough for that."""


def in_flight(state: State, agent: str, now: float) -> int:
    """The report of a process that has died lapses."""
    return sum([count for count, at in state.loads.get(agent, _IDLE).nodes.values() if now - at < _REPORT_SECONDS])


def leads(state: State, agent: str, node: str) -> bool:
    """True for one of the processes that have given the agent work lately, the same wherever it is asked."""
    return min(state.loads.get(agent, _IDLE).nodes, default=node) == node


def learned_capacity(state: State, agent: str, now: float) -> int | None:
    load = state.loads.get(agent, _IDLE)
    return load.learned_capacity if now - load.learned_at < _LEARNED_SECONDS else None


def learn_capacity(state: State, fact: Finished) -> None:
    """An agent that turns work away has shown how much it can hold."""
    known = learned_capacity(state, fact.agent, fact.at)
    nodes = state.loads.get(fact.agent, _IDLE).nodes
    if fact.ending == "busy" and fact.alongside:
        state.loads.put(fact.agent, Load(nodes, min(known or fact.alongside, fact.alongside), fact.at))
    elif fact.ending == "success" and known and fact.alongside >= known:
        state.loads.put(fact.agent, Load(nodes, fact.alongside + 1, fact.at))


def report_load(state: State, agent: str, report: Report, now: float, *, freed: bool = False) -> None:
    load = state.loads.get(agent, _IDLE)
    nodes = {node: said for node, said in load.nodes.items() if now - said[1] < _REPORT_SECONDS}
    nodes[report.node] = report.in_flight, now
    state.loads.put(agent, Load(nodes, load.learned_capacity, load.learned_at))

    region, learned = agent_region(agent), learned_capacity(state, agent, now)
    capacity = min(report.capacity, learned) if report.capacity and learned else report.capacity or learned
    state.weaken(region, "resource.depleted", LOAD, 0, now)
    state.weaken(region, "resource.contested", LOAD, 0, now)
    failing = bool(state.tally(("failing", agent), now))
    if warning := _warning([count for count, _ in nodes.values()], capacity, failing):
        state.weaken(region, "resource.available", LOAD, 0, now)
        state.deposit(region, agent, warning, now)
    elif freed:
        state.deposit(region, agent, _AVAILABLE, now)


def _warning(counts: list[int], capacity: int | None, failing: bool) -> Deposit | None:
    """`counts` are the tasks that each process has in flight on the agent."""
    tasks = sum(counts)
    if capacity and tasks >= capacity:
        return Deposit(LOAD, "resource.depleted", _HALF_LIFE, min(1.0, 0.7 + _PER_DOUBLING * log2(tasks / capacity)))
    if failing and tasks:
        return _ON_TRIAL
    # Reports come late, so when work piles up in one process, it is taken to pile up in the others too.
    crowding = max(tasks, 1 + (max(counts) - 1) * len(counts)) / CROWDED
    if capacity or crowding < 1:
        return None
    return Deposit(LOAD, "resource.contested", _HALF_LIFE, min(0.7, 0.3 + _PER_DOUBLING * log2(crowding)))
