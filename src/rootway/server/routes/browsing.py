"""Reading in bulk what a page shows beside the record: the start of many turns, and the roster's own words."""

from typing import Annotated, Final

from msgspec import Meta, Struct

from rootway.config.files import read_text
from rootway.config.loader import MAX_CONFIG_BYTES
from rootway.contracts.errors import InputError
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.store import ledger

api = Api("Browsing")

MAX_EXCERPTS: Final = 200
_EXCERPT: Final = 240


class Wanted(Struct, forbid_unknown_fields=True):
    ids: Annotated[str, Meta(pattern="^[0-9a-f,]*$", description="Decision ids, with commas between them.")]


class Excerpts(Struct):
    excerpts: dict[str, str]
    """Without the decisions that the caller may not see, or whose text is not kept."""


class Examples(Struct):
    examples: tuple[str, ...]


class ConfigText(Struct):
    config: str


@api.route("GET", "/v1/excerpts", may="text")
def excerpts(call: Call, query: Wanted) -> Excerpts:
    """The first 240 characters of each of up to 200 decisions' requests."""
    runtime, ids, found = call.runtime, query.ids.split(","), {}
    if len(ids) > MAX_EXCERPTS:
        raise InputError(f"ask for at most {MAX_EXCERPTS} excerpts at once")
    runtime.recorder.flush()
    for id in ids:
        record = ledger.get(runtime.store.facts, id)
        if record and call.principal.may_see(record.decision.principal) and (text := runtime.texts.request_of(id)):
            found[id] = text[:_EXCERPT]
    return Excerpts(found)


@api.route("GET", "/v1/missions/{mission:path}/examples", may="operate")
def examples(call: Call, mission: str) -> Examples:
    """The examples that the config gives a mission."""
    return Examples(call.runtime.live.config.missions[call.runtime.mission_named(mission)].examples)


@api.route("GET", "/v1/config", may="operate")
def config_text(call: Call) -> ConfigText:
    """The text of rootway.yaml, to edit for POST /v1/compare."""
    return ConfigText(read_text(call.runtime.live.loaded.path, limit=MAX_CONFIG_BYTES))
