"""Keys, for an operator who is not at the server's command line."""

from msgspec import Struct

from rootway.contracts.terms import Role
from rootway.contracts.turn import Principal
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.store import keys
from rootway.store.keys import ShownKey

api = Api("Keys")


class NewKey(Struct, forbid_unknown_fields=True):
    name: str
    role: Role = "user"
    groups: tuple[str, ...] = ()
    text: bool = False
    rate: int | None = None


class Keys(Struct):
    keys: list[ShownKey]


class Caller(Struct):
    name: str
    role: Role
    user: str | None
    text: bool


@api.route("GET", "/v1/me", may="any")
async def whoami(call: Call) -> Caller:
    """Whom this request's key stands for."""
    return Caller(call.principal.id, call.principal.role, call.principal.user, call.key.reads_text)


@api.route("GET", "/v1/keys", may="operate")
def list_keys(call: Call) -> Keys:
    """The stored keys, without their secrets."""
    return Keys([key.shown() for key in keys.listing(call.runtime.store.facts)])


@api.route("POST", "/v1/keys", may="operate")
def create_key(call: Call, body: NewKey) -> ShownKey:
    """Make a key. Its secret is in this response alone. Only a key that reads text can make another that does."""
    if body.text:
        call.require("text")
    principal = Principal(body.name, body.role, None, body.groups)
    key, secret = keys.issue(call.runtime.store.facts, principal, reads_text=body.text, rate=body.rate)
    return key.shown(secret)


@api.route("DELETE", "/v1/keys/{id}", may="operate")
def revoke_key(call: Call, id: str) -> Keys:
    """Revoke one key by its id, or all of a principal's by its name, on every server at once."""
    return Keys([key.shown() for key in keys.revoke(call.runtime.store.facts, id)])
