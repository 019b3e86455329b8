"""Reading the record, correcting it, and replaying it."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from rootway.config.loader import MAX_CONFIG_BYTES, load_config
from rootway.contracts.decision import Disposition
from rootway.contracts.errors import InputError
from rootway.runtime.account import correction_to_dict
from rootway.runtime.records import MAX_LISTED
from rootway.runtime.replay import Replay
from rootway.runtime.what_if import Comparison
from rootway.server import shapes
from rootway.server.api import Api
from rootway.server.call import Call
from rootway.store.ledger import Query

api = Api("Decisions")

Moment = Annotated[float, Meta(ge=0, le=1e10, description="Seconds since 1970.")]


class Filters(Struct, kw_only=True, forbid_unknown_fields=True):
    mission: str | None = None
    disposition: Disposition | None = None
    thread: str | None = None
    principal: str | None = None
    user: str | None = None
    since: Moment | None = None
    until: Moment | None = None


class Page(Filters, kw_only=True):
    before: str | None = None
    after: str | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_LISTED)] = 50


class Replaying(Filters, kw_only=True):
    from_text: bool = False


class Comparing(Filters, kw_only=True):
    config: Annotated[str, Meta(max_length=MAX_CONFIG_BYTES, description="The whole text of a rootway.yaml.")]


class Label(Struct, forbid_unknown_fields=True):
    mission: str | None


class Observed(Struct, forbid_unknown_fields=True):
    reply: str


class KeptText(Struct):
    """Each is null when it was never kept, has expired or was forgotten."""

    turn: str | None
    request: str | None
    reply: str | None


class Forgetting(Struct, forbid_unknown_fields=True):
    thread: str | None = None
    user: str | None = None
    older_than: Annotated[float, Meta(ge=0, le=1e10, description="Seconds.")] | None = None


class Forgotten(Struct):
    forgotten: int


class Quarantining(Struct, forbid_unknown_fields=True):
    since: Moment
    until: Moment
    reason: Annotated[str, Meta(max_length=1000)] = ""
    lift: bool = False


@api.route("GET", "/v1/decisions", may="any", returns=shapes.DECISIONS)
def list_decisions(call: Call, query: Page) -> dict[str, Any]:
    """The newest decisions that the caller may see. Pass `next` as `before` for the page after."""
    filters = asdict(query)
    limit = filters.pop("limit")
    found = [record.decision for record in call.runtime.records.newest(Query(**filters), call.principal, limit)]
    return {"decisions": [d.to_dict() for d in found], "next": found[-1].id if len(found) == limit else None}


@api.route("GET", "/v1/decisions/{id}", may="any", returns=shapes.ACCOUNT)
def get_decision(call: Call, id: str) -> dict[str, Any]:
    """The record of one decision, with its outcomes. It holds no text of the turn."""
    account = call.router.account(id, by=call.principal)
    return account.to_dict() | {"explanation": account.explain()}


@api.route("GET", "/v1/decisions/{id}/text", may="text")
def get_text(call: Call, id: str) -> KeptText:
    """The turn's text and its reply, while they are kept."""
    call.runtime.records.get(id, call.principal)
    kept = call.runtime.texts.of(id)
    return KeptText(*(kept[kind].decode() if kind in kept else None for kind in KeptText.__struct_fields__))


@api.route("POST", "/v1/decisions/{id}/correction", may="judge", returns=shapes.CORRECTION)
def correct(call: Call, id: str, body: Label) -> dict[str, Any]:
    """Record where a turn belonged (null: to no mission), and move its thread. Dispatches nothing."""
    return correction_to_dict(call.router.correct(id, body.mission, by=call.principal))


@api.route("POST", "/v1/decisions/{id}/reply", may="turn")
def observe(call: Call, id: str, body: Observed) -> None:
    """Tell the router what was answered, when you did the work yourself."""
    call.router.observe(call.runtime.records.get(id, call.principal).decision, body.reply)


@api.route("POST", "/v1/replay", may="operate")
def replay(call: Call, body: Replaying) -> Replay:
    """Decide past turns again, from their evidence or their text, and count any that differ."""
    call.refuse_if_shed("replay")
    return call.router.replay(**asdict(body))


@api.route("POST", "/v1/compare", may="operate")
def compare(call: Call, body: Comparing) -> Comparison:
    """Which past turns an edited config would route differently. Changes nothing."""
    call.refuse_if_shed("replay")
    filters, live = asdict(body), call.runtime.live
    edited = load_config(live.loaded.path, filters.pop("config"))
    # These two name files on the server, and models to download.
    if (edited.config.policy, edited.config.encoder) != (live.config.policy, live.config.encoder):
        raise InputError("`policy` and `encoder` must stay as they are; try such an edit with `rootway replay`")
    return call.router.compare(edited, **filters)


@api.route("POST", "/v1/forget", may="operate")
def forget(call: Call, body: Forgetting) -> Forgotten:
    """Erase the text that matches every filter given, and count its turns."""
    return Forgotten(call.router.forget(**asdict(body)))


@api.route("POST", "/v1/history/quarantine", may="operate")
def quarantine(call: Call, body: Quarantining) -> None:
    """Derive nothing from a range of history any more, or lift that. The ledger keeps it."""
    call.router.quarantine(**asdict(body))
