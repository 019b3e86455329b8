"""The handover from a legacy router."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from rootway.contracts.legacy import Stage, Workload
from rootway.migration.plan import Condition, Verdict
from rootway.migration.views import Disagreement, Promotion, Receipt, Status
from rootway.server.api import Api
from rootway.server.call import Call

if TYPE_CHECKING:
    from rootway.server.app import Server

api = Api("Migration")


class Selection(Struct, kw_only=True, forbid_unknown_fields=True):
    all: Annotated[bool, Meta(description="Also those that have a verdict, or need none.")] = False
    after: Annotated[str, Meta(description="A decision's id, for paging.")] = ""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class Disagreements(Struct):
    disagreements: list[Disagreement]


class Promotions(Struct):
    promotions: list[Promotion]


class Receipts(Struct):
    receipts: list[Receipt]


class Judgment(Struct, forbid_unknown_fields=True):
    verdict: Verdict | None = None
    mission: Annotated[str | None, Meta(description="Where the turn belonged; `general` for nowhere.")] = None


class Acceptance(Struct, forbid_unknown_fields=True):
    reason: str = ""


class Retreat(Struct, forbid_unknown_fields=True):
    reason: str = ""
    force: bool = False


class Staging(Struct, forbid_unknown_fields=True):
    stage: Stage
    workloads: tuple[Workload, ...] = ()
    reason: str = ""


class Halt(Struct, forbid_unknown_fields=True):
    condition: Condition
    detail: str


class RootCause(Struct, forbid_unknown_fields=True):
    root_cause: str


@api.on_start
def shed_shadow(server: "Server") -> None:
    def pause(paused: bool) -> None:
        if migration := vars(server.router).get("migration"):  # Asking for it would start one.
            migration.observer.paused = paused

    server.pressure.on("shadow", pause)


@api.route("GET", "/v1/migration", may="operate")
def migration_status(call: Call) -> Status:
    """Who decides which turns, the evidence so far, any stop, and the debt register."""
    return call.router.migration.status()


@api.route("GET", "/v1/migration/disagreements", may="operate")
def list_disagreements(call: Call, query: Selection) -> Disagreements:
    """Those that await a verdict, oldest first. Their text is at /v1/decisions/{id}/text."""
    found = (each for each in call.router.migration.disagreements() if query.all or each.awaits)
    return Disagreements([each for each in found if each.decision > query.after][: query.limit])


@api.route("POST", "/v1/migration/disagreements/{id}", may="operate")
def classify_disagreement(call: Call, id: str, body: Judgment) -> Disagreement:
    """Give a verdict, or the mission from which one follows."""
    return call.router.migration.classify(id, body.verdict, mission=body.mission, by=call.principal)


@api.route("GET", "/v1/migration/promotions", may="operate")
def list_promotions(call: Call) -> Promotions:
    """Those that passed their gates and await a decision. `rootway migrate promote --propose` makes them."""
    return Promotions(call.router.migration.promotions())


@api.route("GET", "/v1/migration/promotions/{id}/packet", may="operate")
def promotion_packet(call: Call, id: str) -> dict[str, Any]:
    """The evidence packet of any promotion, past or present."""
    packet: dict[str, Any] = msgspec.to_builtins(call.router.migration.packet(id))
    return packet


@api.route("POST", "/v1/migration/promotions/{id}/accept", may="operate")
def accept_promotion(call: Call, id: str, body: Acceptance) -> Receipt:
    """Hand over authority. Production and retirement need a reason."""
    return call.router.migration.accept(id, reason=body.reason, by=call.principal)


@api.route("POST", "/v1/migration/rollback", may="operate")
def roll_back_migration(call: Call, body: Retreat) -> Receipt:
    """Undo the last step forward."""
    return call.router.migration.rollback(reason=body.reason, force=body.force, by=call.principal)


@api.route("PUT", "/v1/migration/stage", may="operate")
def set_stage(call: Call, body: Staging) -> Receipt:
    """Demote, or go to a stage that needs no evidence."""
    return call.router.migration.set(body.stage, body.workloads, reason=body.reason, by=call.principal)


@api.route("POST", "/v1/migration/stop", may="operate")
def stop_migration(call: Call, body: Halt) -> Status:
    """Halt the migration."""
    call.router.migration.stop(body.condition, body.detail, by=call.principal)
    return call.router.migration.status()


@api.route("POST", "/v1/migration/resume", may="operate")
def resume_migration(call: Call, body: RootCause) -> Receipt:
    """Record the root cause of a stop, and go on."""
    return call.router.migration.resume(body.root_cause, by=call.principal)


@api.route("GET", "/v1/migration/receipts", may="operate")
def list_migration_receipts(call: Call) -> Receipts:
    """Every move, stop and resumption, oldest first."""
    return Receipts(call.router.migration.receipts())
