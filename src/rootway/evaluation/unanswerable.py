"""Missions whose turns no configured worker could ever take."""

from collections.abc import Iterator

from rootway.config import LoadedConfig
from rootway.contracts.chat import ChatRequest
from rootway.contracts.providers import Health, Need, Spent
from rootway.providers.selection import Catalog, select


def unanswerable(loaded: LoadedConfig) -> Iterator[str]:
    """A roster without providers may be meant only for routing, so its missions need no model."""
    config = loaded.config
    catalog = Catalog(config.providers)
    for name, mission in config.missions.items():
        where = f"{loaded.where('missions', name)}: {name} can never be answered."
        if mission.reply is not None or mission.access == "blocked":
            continue
        if mission.agents:
            if mission.data == "local_only" and not any(config.agents[agent].local for agent in mission.agents):
                yield f"{where} It is local_only, and none of its agents has `local: true`."
        elif config.providers:
            need = Need(mission.needs, mission.data, config.providers, mission.on_shortfall)
            if not (plan := select(catalog, need, ChatRequest(()), Health(), Spent(), 0.0)).chain:
                yield f"{where} {plan.reason}"
