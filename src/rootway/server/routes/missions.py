"""The roster: as OpenAI's models, as missions, and the gates on them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from rootway.contracts.terms import AUTO, Access, DataClass, Tier
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.chat.requests import mission_of_model

api = Api("Missions")


class Model(Struct):
    id: str
    created: int
    object: Literal["model"] = "model"
    owned_by: str = "rootway"


class Models(Struct):
    data: list[Model]
    object: Literal["list"] = "list"


class ShownMission(Struct):
    """`access` is the config's; `gate` is what an operator has put on top of it."""

    name: str
    description: str
    aliases: tuple[str, ...]
    access: Access
    gate: str | None
    data: DataClass
    needs: Tier
    directed_only: bool
    agents: tuple[str, ...]


class Missions(Struct):
    missions: list[ShownMission]


class Gate(Struct, forbid_unknown_fields=True):
    access: Access
    reason: Annotated[str, Meta(max_length=1000)] = ""


@api.route("GET", "/v1/models", may="any")
async def list_models(call: Call) -> Models:
    """`auto` and the missions."""
    names = (AUTO, *call.runtime.live.config.missions)
    return Models([Model(name, int(call.server.started)) for name in names])


@api.route("GET", "/v1/models/{model:path}", may="any")
async def get_model(call: Call, model: str) -> Model:
    """`auto`, or one mission."""
    return Model(mission_of_model(call, model) or AUTO, int(call.server.started))


@api.route("GET", "/v1/missions", may="any")
async def list_missions(call: Call) -> Missions:
    """The missions and their terms."""
    live, gates = call.runtime.live, call.runtime.notices.authority.missions
    access = live.effective.eligibility.access
    return Missions(
        [
            ShownMission(
                n, m.description, m.aliases, access[n], gates.get(n), m.data, m.needs, m.directed_only, m.agents
            )
            for n, m in live.config.missions.items()
        ]
    )


@api.route("PUT", "/v1/missions/{mission:path}/gate", may="operate")
def set_gate(call: Call, mission: str, body: Gate) -> Gate:
    """Block a mission or make it need approval, at once and on every server. `open` lifts the gate."""
    call.router.gate(mission, body.access, reason=body.reason, by=call.principal)
    return body
