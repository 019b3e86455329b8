"""`rootway init`: write a starter roster."""

from importlib import resources
from pathlib import Path

import click

from rootway.cli.options import config_option, follow_up, state_option
from rootway.cli.output import say
from rootway.cli.writing import write_new_roster

_SCHEMA = "rootway.schema.json"


@click.command()
@config_option
@state_option
def command(config: Path, state: str | None) -> None:
    """Write a starter roster, and its JSON Schema for your editor. An existing file is never overwritten."""
    from rootway.cli.schema import schema_text

    starter = resources.files("rootway.config").joinpath("starter.yaml").read_bytes()
    write_new_roster(config, f"# yaml-language-server: $schema={_SCHEMA}\n".encode() + starter)
    if not (schema := config.with_name(_SCHEMA)).exists():
        write_new_roster(schema, schema_text())
    say(f"Wrote {config}, which points editors to {_SCHEMA}. Route a turn with:")
    say(f'\n  {follow_up("try")} "why was I charged twice?"')
