"""`rootway init`: write a starter roster."""

import shlex
from importlib import resources
from pathlib import Path

import click

from rootway.cli.options import config_option, state_option
from rootway.cli.output import say
from rootway.cli.writing import write_new_roster


@click.command()
@config_option
@state_option
def command(config: Path, state: str | None) -> None:
    """Write a starter roster. An existing file is never overwritten."""
    starter = resources.files("rootway.config").joinpath("starter.yaml").read_bytes()
    write_new_roster(config, starter)
    option = "" if config == Path("rootway.yaml") else f" --config {shlex.quote(str(config))}"
    option += f" --state {shlex.quote(state)}" if state and "://" not in state else ""
    say(f'Wrote {config}. Route a turn with:\n\n  rootway try{option} "why was I charged twice?"')
