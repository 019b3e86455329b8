"""Whether this server is alive, and whether it can take turns."""

from typing import Literal

from msgspec import Struct

from rootway.contracts.decision import Mode
from rootway.server.api import Api
from rootway.server.call import Call

api = Api("Operation")


class Health(Struct):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    modes: tuple[Mode, ...] = ()


@api.route("GET", "/health", may="public")
async def health(call: Call) -> Health:
    """The process is alive."""
    return Health()


@api.route("GET", "/ready", may="any")
async def ready(call: Call) -> Readiness:
    """Turns can be taken: the store answered, and the server is not overloaded. Otherwise 503."""
    return Readiness(modes=call.runtime.modes.active)
