"""`rootway keys`: make, list and revoke the server's keys."""

from contextlib import closing
from pathlib import Path
from typing import get_args

import click

from rootway.cli.options import config_option, json_option, open_store, state_option
from rootway.cli.output import say, say_json, say_table
from rootway.contracts.terms import Role
from rootway.contracts.turn import Principal


@click.group("keys")
def command() -> None:
    """Make, list and revoke the server's keys."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice(get_args(Role)), default="user", show_default=True)
@click.option("--group", "groups", multiple=True, help="A group, for the policy. Can be repeated.")
@click.option("--text", is_flag=True, help="May read the stored text of the turns that it can see.")
@click.option("--rate", type=int, help="Requests a minute.  [default: 6000; for an operator 600000]")
@config_option
@state_option
@json_option
def create(
    name: str,
    role: Role,
    groups: tuple[str, ...],
    text: bool,
    rate: int | None,
    config: Path,
    state: str | None,
    as_json: bool,
) -> None:
    """Make a key for the principal NAME, and print it once. An agent's key takes the agent's name."""
    from rootway.store import keys
    from rootway.store.store import Store, default_state

    if not (state or config.is_file()):
        raise click.UsageError(f"there is no {config}; name the server's --config or --state")
    with closing(Store(state or default_state(config))) as store:
        key, secret = keys.issue(store.facts, Principal(name, role, None, groups), reads_text=text, rate=rate)
    if as_json:
        say_json(key.shown(secret))
    else:
        say(f"Key {key.id} for {name} ({role}). It is stored hashed, and cannot be shown again.", err=True)
        say(secret)


@command.command("list")
@config_option
@state_option
@json_option
def list_(config: Path, state: str | None, as_json: bool) -> None:
    """List the stored keys. ROOTWAY_API_KEY is not among them."""
    from rootway.store import keys

    shown = [key.shown() for key in keys.listing(open_store(config, state).facts)]
    if as_json:
        say_json(shown)
        return
    rows = [
        (k.id, k.name, k.role, ",".join(k.groups), "yes" if k.text else "no", str(k.rate), k.created, k.revoked or "")
        for k in shown
    ]
    say_table(("id", "name", "role", "groups", "text", "rate", "created", "revoked"), rows, empty="No key is stored.")


@command.command()
@click.argument("id_or_name")
@config_option
@state_option
def revoke(id_or_name: str, config: Path, state: str | None) -> None:
    """Revoke one key, or all of a principal's. Every server refuses it from its next request on."""
    from rootway.store import keys

    revoked = keys.revoke(open_store(config, state).facts, id_or_name)
    say(f"Revoked {', '.join(key.id for key in revoked)}." if revoked else "That was revoked already.")
