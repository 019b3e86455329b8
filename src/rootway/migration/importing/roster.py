"""Joins what the files give into the text of one rootway.yaml."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import yaml
from msgspec import Struct

from rootway.adapters.models import check_providers
from rootway.config import load_config
from rootway.contracts.errors import ConfigError
from rootway.migration.importing.models import Providers, is_model_list
from rootway.migration.importing.routes import Missions, is_route_file
from rootway.migration.importing.source import Source

_DUMPER: Final = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_STAND_IN: Final = {"missions": {"any": {"description": "Lets providers be checked on their own."}}}


class Imported(Struct, frozen=True):
    """Without missions, `text` is only a part of a roster."""

    text: str
    missions: int
    models: int
    notes: list[str]


def import_files(paths: Sequence[Path], legacy: str | None = None) -> Imported:
    """Each file is told by what it holds. `legacy` is the URL or `module:function` of the router in service."""
    missions, providers, notes = Missions(), Providers(), []
    for path in paths:
        source = Source(path)
        if is_model_list(source.data):
            providers.add_file(source)
        elif is_route_file(source.data):
            missions.add_file(source)
        else:
            raise source.refusal("is neither a semantic-router file (`routes`) nor a LiteLLM config (`model_list`)")
        notes += source.notes
    sections: dict[str, Any] = {"missions": missions.missions, "providers": providers.providers}
    if not any(sections.values()):
        raise ConfigError("\n".join([*notes, "nothing could be carried over"]))
    if legacy:
        renamed = {route: mission for route, mission in missions.names.items() if route != mission}
        sections["legacy"] = {"http" if "://" in legacy else "python": legacy} | ({"names": renamed} if renamed else {})
    roster = {name: section for name, section in sections.items() if section}
    check_providers(load_config(Path("the imported roster"), _dump(_STAND_IN | roster)).config.providers)
    models = sum(len(provider["models"]) for provider in providers.providers.values())
    return Imported(_dump(roster), len(missions.missions), models, notes)


def _dump(roster: dict[str, Any]) -> str:
    return yaml.dump(roster, Dumper=_DUMPER, sort_keys=False, allow_unicode=True, width=1 << 20)
