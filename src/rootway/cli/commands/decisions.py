"""`rootway decisions`: list and export the ledger."""

import csv
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rootway.cli.options import config_option, filter_options, json_option, open_store, state_option
from rootway.cli.output import printable, say_json, say_table
from rootway.contracts.rendering import timestamp

if TYPE_CHECKING:
    from rootway.contracts.record import Record

_COLUMNS = ("id", "at", "thread", "mission", "disposition", "grade", "rung")


@click.command("decisions")
@filter_options
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@click.option(
    "--export", type=click.Choice(["jsonl", "csv"]), help="Print every match, oldest first. No text is in it."
)
@config_option
@state_option
@json_option
def command(limit: int, export: str | None, config: Path, state: str | None, as_json: bool, **filters: Any) -> None:
    """List the newest decisions, or export them all."""
    from rootway.runtime.account import read_accounts
    from rootway.store import ledger

    db, query = open_store(config, state).facts, ledger.Query(**filters)
    if export == "jsonl":
        for page in ledger.pages(db, query):
            for account in read_accounts(db, page, query):
                say_json(account.to_dict())
    elif export == "csv":
        _write_csv(row for page in ledger.pages(db, query) for row in _rows(page))
    elif as_json:
        say_json([record.decision.to_dict() for record in ledger.newest(db, query, limit)])
    else:
        hint = " --mission takes the name as the roster spells it, not an alias." if filters["mission"] else ""
        say_table(_COLUMNS, _rows(ledger.newest(db, query, limit)), empty=f"No decision matches.{hint}")


def _rows(records: Iterable["Record"]) -> Iterator[tuple[str, ...]]:
    for record in records:
        d = record.decision
        yield d.id, timestamp(d.at), d.thread or "", d.mission or "", d.disposition, d.confidence.grade, d.rung


def _write_csv(rows: Iterable[tuple[str, ...]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_COLUMNS)
    # A spreadsheet would run a cell that starts like a formula.
    writer.writerows(
        [f"'{c}" if c.lstrip().startswith(("=", "+", "-", "@")) else c for c in map(printable, row)] for row in rows
    )
