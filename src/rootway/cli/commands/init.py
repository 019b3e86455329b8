"""`rootway init`"""

import shlex
from importlib import resources
from pathlib import Path

import click

from rootway.cli.options import config_option
from rootway.cli.output import say
from rootway.contracts.errors import ConfigError


@click.command()
@config_option
def command(config: Path) -> None:
    """Write a starter roster. An existing file is never overwritten."""
    starter = resources.files("rootway.config").joinpath("starter.yaml").read_bytes()
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("xb") as file:
            file.write(starter)
    except OSError as error:
        cause = "already exists, and was left as it is" if config.exists() else f"cannot be written ({error.strerror})"
        raise ConfigError(f"{config}: {cause}; name another file with --config") from None
    option = "" if config == Path("rootway.yaml") else f" --config {shlex.quote(str(config))}"
    say(f'Wrote {config}. Route a turn with:\n\n  rootway try{option} "why was I charged twice?"')
