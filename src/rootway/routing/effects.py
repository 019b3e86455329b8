"""What a mission's work can do to the world, when the config leaves it unsaid."""

from collections.abc import Iterable
from typing import Final

from rootway.contracts.config import Config
from rootway.contracts.missions import Duty
from rootway.contracts.terms import Effects
from rootway.contracts.workers import Agent

_BY_WEIGHT: Final[tuple[Effects, ...]] = ("none", "reversible", "irreversible")


def effects_of(duty: Duty, config: Config) -> Effects:
    """The most that any way of doing this duty can cause. What an agent declares is never lowered by the mission."""
    agents = [config.agents[name] for name in duty.agents]
    assumed: Effects = "reversible" if duty.tools or any(map(_may_act_undeclared, agents)) else "none"
    declared = [agent.effects for agent in agents if agent.effects]
    return strongest([duty.effects or assumed, *declared])


def strongest(effects: Iterable[Effects]) -> Effects:
    return max(effects, key=_BY_WEIGHT.index, default="none")


def _may_act_undeclared(agent: Agent) -> bool:
    return agent.effects is None and (agent.instructions is None or bool(agent.tools))
