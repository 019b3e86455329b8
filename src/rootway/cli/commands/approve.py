"""`rootway approve`: list and settle the requests that wait for an approval."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say, say_either, say_json
from rootway.cli.results import report, succeeded
from rootway.contracts.rendering import timestamp

if TYPE_CHECKING:
    from rootway.contracts.authority import Approval
    from rootway.router import Router


@click.command("approve")
@click.argument("request", required=False, metavar="[CODE|DECISION]")
@click.option("--deny", is_flag=True, help="Refuse the request instead.")
@config_option
@state_option
@json_option
def command(request: str | None, deny: bool, config: Path, state: str | None, as_json: bool) -> None:
    """Run one held request, once. Without an argument, list the requests that wait."""
    if deny and request is None:
        raise click.UsageError("say which request to deny")
    router = open_known_router(config, state)
    if request is None:
        _list([_shown(router, approval) for approval in router.approvals()], as_json)
    elif deny:
        denied = router.deny(request)
        say_either(as_json, {"code": denied.code, "status": denied.status}, f"Request {denied.code} is denied.")
    else:
        result = router.approve(request)
        report(result, as_json)
        click.get_current_context().exit(0 if succeeded(result) else 1)


def _shown(router: "Router", approval: "Approval") -> dict[str, Any]:
    held = router.runtime.approvals.held(approval)
    return {
        "code": approval.code,
        "decision": approval.id,
        "mission": approval.mission,
        "principal": approval.principal.id,
        "user": approval.principal.user,
        "thread": approval.thread,
        "tool": approval.tool,
        "expires": timestamp(approval.expires),
        "request": held and held.shown,
    }


def _list(waiting: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        say_json(waiting)
        return
    if not waiting:
        say("Nothing waits for approval.")
    for shown in waiting:
        who, until = shown["user"] or shown["principal"], shown["expires"]
        say(f"{shown['code']}  {shown['mission']}, asked by {who}, until {until} (decision {shown['decision']})")
        # Indented, so that a request cannot pass itself off as another entry.
        for line in (shown["request"] or "(its text is no longer kept)").splitlines():
            say(f"    {line}")
