"""`rootway receipts`: list effects, and settle those whose outcome is unknown."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say_json, say_table
from rootway.contracts.rendering import timestamp

_COLUMNS = ("decision", "at", "state", "mission", "targets", "settled_by")


@click.command("receipts")
@click.option("--all", "everything", is_flag=True, help="List the newest receipts in any state.")
@click.option("--confirmed", metavar="DECISION", help="Settle an unknown outcome: it did take effect.")
@click.option("--failed", metavar="DECISION", help="Settle an unknown outcome: it did not, and may be sent again.")
@config_option
@state_option
@json_option
def command(
    everything: bool, confirmed: str | None, failed: str | None, config: Path, state: str | None, as_json: bool
) -> None:
    """List the work whose outcome is unknown. Find out from the agent's side what happened, then settle it."""
    router = open_known_router(config, state)
    if confirmed:
        router.settle(confirmed, "confirmed")
    if failed:
        router.settle(failed, "failed")
    rows = [
        {name: getattr(receipt, name) for name in _COLUMNS} | {"at": timestamp(receipt.at)}
        for receipt in router.receipts(None if everything else "unknown", limit=1000)
    ]
    if as_json:
        say_json(rows)
    else:
        empty = "There are no receipts." if everything else "No outcome is unknown."
        say_table(_COLUMNS, [[value or "" for value in row.values()] for row in rows], empty=empty)
