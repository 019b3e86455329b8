"""From a permit and the mission's declarations to an execution shape."""

import re
from collections.abc import Iterable

from rootway.contracts.choice import AgentChoice
from rootway.contracts.config import Config
from rootway.contracts.execution import CapabilityBasis, Handling, Shape
from rootway.contracts.missions import Duty
from rootway.contracts.terms import Effects
from rootway.contracts.workers import Agent
from rootway.governance.permit import Permit
from rootway.routing.effects import strongest


def duty_of(config: Config, mission: str) -> Duty:
    return config.missions.get(mission) or config.general or Duty()


def permitted_agents(duty: Duty, permit: Permit) -> tuple[str, ...]:
    return tuple(filter(permit.agents.__contains__, duty.agents))


def capabilities_at_stake(config: Config, duty: Duty) -> tuple[str, ...]:
    """The capabilities to choose among. When every agent has the same ones, the choice would change nothing.

    Agents that the permit leaves out still count, so that their work is not quietly given to a different skill.
    """
    offered = dict.fromkeys([config.agents[name].capabilities for name in duty.agents])
    distinct = tuple(c for c in dict.fromkeys(c for own in offered for c in own) if c != duty.fallback_capability)
    alike = len(set(map(frozenset, offered))) == 1
    return () if alike and len(distinct) > 1 else distinct


def named_in(request: str, capabilities: tuple[str, ...]) -> str | None:
    """The one capability whose every word the request uses, give or take an ending."""
    stems = {word[:5] for word in _words(request[:2000])}
    named = [c for c in capabilities if all(word[:5] in stems for word in _words(c))]
    return named[0] if len(named) == 1 else None


def tools_of(config: Config, duty: Duty, agent: str | None, permit: Permit) -> tuple[str, ...]:
    """The entries under `tools:` that a model may be offered."""
    own = config.agents[agent].tools if agent else ()
    return tuple(name for name in dict.fromkeys((*duty.tools, *own)) if name in permit.tools)


def effects_of_worker(config: Config, duty: Duty, agent: str | None, permit: Permit) -> Effects:
    """A model acts only through its tools. Any other agent is taken to act, unless the config says otherwise."""
    spec = config.agents[agent] if agent else None
    if spec is None or spec.instructions is not None:
        return _effects_of_tools(config, tools_of(config, duty, agent, permit))
    if spec.tool is not None:
        return _effects_of_tools(config, permit.tools.intersection(spec.tool_sources(config.tools)))
    return _effects_outside(spec, duty)


def may_act(duty: Duty, config: Config) -> bool:
    """Whether any worker of this duty may have an effect, whichever the permit lets in."""
    agents = [config.agents[name] for name in duty.agents]
    tools = [*duty.tools, *(name for agent in agents for name in (*agent.tools, *agent.tool_sources(config.tools)))]
    outside = (_effects_outside(agent, duty) for agent in agents if agent.kind not in ("instructions", "tool"))
    return strongest((_effects_of_tools(config, tools), *outside)) != "none"


def shape_of(
    config: Config, permit: Permit, choice: AgentChoice | None, capability: str | None, basis: CapabilityBasis | None
) -> Shape:
    duty = duty_of(config, permit.mission)
    workers: tuple[str | None, ...] = choice.order if choice else (None,)
    effects = (
        "none" if duty.reply is not None else strongest(effects_of_worker(config, duty, w, permit) for w in workers)
    )
    handling = _handling(config, duty, workers[0], permit) if workers else "specialist"
    receipt = effects != "none" or permit.approved
    return Shape(handling, effects, duty.needs, permit.data, duty.on_shortfall, receipt, capability, basis, choice)


def _handling(config: Config, duty: Duty, agent: str | None, permit: Permit) -> Handling:
    if duty.reply is not None:
        return "direct"
    kind = config.agents[agent].kind if agent else "instructions"
    if kind == "tool":
        return "tool"
    if kind == "instructions" and tools_of(config, duty, agent, permit):
        return "combination"
    return "specialist" if agent else "general"


def _effects_outside(agent: Agent, duty: Duty) -> Effects:
    """Of an agent that does its own work."""
    return agent.effects or duty.effects or "reversible"


def _effects_of_tools(config: Config, names: Iterable[str]) -> Effects:
    tools = [config.tools[name] for name in names]
    return strongest(tool.terms(listed)[0] for tool in tools for listed in (None, *tool.tools))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
