"""The `rootway` command. Each module of `commands` holds one click command, named `command`."""

import importlib
import pkgutil

import click

from rootway.cli import commands
from rootway.cli.output import printable
from rootway.contracts.errors import RootwayError


class Commands(click.Group):
    """Imports a command only when it is run or listed, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.removesuffix("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.removesuffix("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except RootwayError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rootway")
def main() -> None:
    """Decide which mission owns each turn, do the work, and keep the proof."""
