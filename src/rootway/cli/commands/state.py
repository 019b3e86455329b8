"""`rootway state`: back a state up, restore it, or move it to PostgreSQL."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, state_option
from rootway.cli.output import say, say_json


@click.group("state")
def command() -> None:
    """Back a state up, restore it, or move it to PostgreSQL."""


@command.command()
@click.argument("folder")
@config_option
@state_option
def backup(folder: str, config: Path, state: str | None) -> None:
    """Copy the state to the new FOLDER, even while routers use it. The copy holds users' text."""
    from rootway.store.copying import copy

    target = _folder(folder, config)
    copy(_folder(state, config), target)
    say(f"Backed up to {target}.")


@command.command()
@click.argument("folder")
@config_option
@state_option
def restore(folder: str, config: Path, state: str | None) -> None:
    """Make the state anew from the backup in FOLDER. A state that exists is never overwritten."""
    from rootway.store.copying import copy

    target = _folder(state, config)
    copy(_folder(folder, config), target)
    say(f"Restored {target}. Gates, revocations, approvals and receipts are as they were at the backup.")


@command.command()
@click.argument("url")
@config_option
@state_option
@json_option
def move(url: str, config: Path, state: str | None, as_json: bool) -> None:
    """Copy the whole state into the empty PostgreSQL database at URL, and verify it. Stop its routers first."""
    from rootway.store import copying
    from rootway.store.store import is_postgresql

    if not is_postgresql(url):
        raise click.UsageError("URL must be postgresql://USER@HOST:PORT/DATABASE")
    source = _folder(state, config)
    rows = copying.move(source, url)
    if as_json:
        say_json({"rows": rows})
    else:
        say(f"Moved and verified {sum(rows.values()):,} rows. Start every router with that URL as its --state.")
        say(f"{source} is unchanged, and still holds users' text: delete it when you no longer need it.")


def _folder(location: str | None, config: Path) -> Path:
    from rootway.store.store import IN_MEMORY, default_state, folder_at, is_postgresql

    if location and (location == IN_MEMORY or is_postgresql(location)):
        raise click.UsageError("this takes a state in a folder; PostgreSQL is copied with pg_dump and pg_restore")
    return folder_at(location or default_state(config))
