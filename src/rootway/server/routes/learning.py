"""Learning: candidates and their evidence, activation, rollback, and the operator's inbox."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct
from starlette.responses import HTMLResponse, Response

from rootway.contracts.learning import ArtifactClass
from rootway.learning.controller import MAX_REASON, Activation
from rootway.learning.inbox import MAX_ITEMS, Inbox
from rootway.learning.learner import Standing
from rootway.server.api import Api
from rootway.server.call import Call

if TYPE_CHECKING:
    from rootway.server.app import Server

api = Api("Learning")

Reason = Annotated[str, Meta(max_length=MAX_REASON)]


class Learning(Struct, forbid_unknown_fields=True):
    """`rule` judges one proposed rule, and `only` some classes of artifact."""

    activate: bool = False
    only: tuple[ArtifactClass, ...] | None = None
    rule: str | None = None
    reason: Reason = ""


class Reasoned(Struct, forbid_unknown_fields=True):
    reason: Reason = ""


class RollingBack(Reasoned):
    """`to` is a rollback point; 0 is the factory baseline."""

    to: Annotated[int, Meta(ge=0)] | None = None


class Few(Struct, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=1, le=MAX_ITEMS)] = 10


@api.on_start
def start(server: "Server") -> None:
    server.pressure.on("learning", lambda paused: setattr(server.router.learning, "paused", paused))


@api.route("GET", "/v1/learning", may="operate")
def get_standing(call: Call) -> Standing:
    """The active artifacts, their rollback points, and the receipt of every move."""
    return call.router.learning.standing()


@api.route("GET", "/v1/learning/candidates", may="operate")
def list_candidates(call: Call, query: Few) -> dict[str, Any]:
    """The newest candidates, with their gates, and without their packets and changed turns."""
    return {"candidates": [one.to_dict(whole=False) for one in call.router.learning.candidates(query.limit)]}


@api.route("POST", "/v1/learning/candidates", may="operate")
def learn(call: Call, body: Learning) -> dict[str, Any]:
    """Build and judge a candidate, which takes seconds. 409 when there is nothing to learn."""
    call.refuse_if_shed("learning")
    learning = call.router.learning
    candidate = learning.learn(classes=body.only, rule=body.rule, by=call.principal)
    if body.activate and candidate.status == "ready":
        learning.activate(candidate.id, reason=body.reason, by=call.principal)
    return learning.candidate(candidate.id).to_dict()


@api.route("GET", "/v1/learning/candidates/{id}", may="operate")
def get_candidate(call: Call, id: str) -> dict[str, Any]:
    """One candidate, with its evidence packet and the past turns that it would change. It holds no turn's text."""
    return call.router.learning.candidate(id).to_dict()


@api.route("GET", "/v1/learning/candidates/{id}/report", may="operate", returns="text/html")
def get_report(call: Call, id: str) -> Response:
    """The evidence packet as one page."""
    from rootway.evaluation.report import render_html

    return HTMLResponse(render_html(call.router.learning.candidate(id).packet, {}))


@api.route("POST", "/v1/learning/candidates/{id}/activate", may="operate")
def activate(call: Call, id: str, body: Reasoned) -> Activation:
    """Make a candidate live on every server. 409 when its gates failed, it is stale, or adaptation is frozen."""
    return call.router.learning.activate(id, reason=body.reason, by=call.principal)


@api.route("POST", "/v1/learning/rollback", may="operate")
def rollback(call: Call, body: RollingBack) -> Activation:
    """Restore the artifacts that were active before, on every server."""
    return call.router.learning.rollback(to=body.to, reason=body.reason, by=call.principal)


@api.route("POST", "/v1/learning/resume", may="operate")
def resume(call: Call, body: Reasoned) -> Activation:
    """End a freeze, saying what the review found."""
    return call.router.learning.resume(body.reason, by=call.principal)


@api.route("GET", "/v1/learning/inbox", may="operate")
def get_inbox(call: Call, query: Few) -> Inbox:
    """Corrections to review, turns worth labelling, clusters of no-match turns and proposed rules. Quotes turns."""
    call.require("text")
    call.refuse_if_shed("learning")
    return call.router.learning.inbox(query.limit, by=call.principal)
