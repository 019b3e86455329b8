"""The `rootway` command. Each module of `commands` holds one click command, named `command`."""

import gc
import importlib
import io
import pkgutil
import sys
from functools import cache
from typing import Any

import click

from rootway.cli import commands
from rootway.cli.output import printable
from rootway.contracts.errors import RootwayError

_SECTIONS = {
    "Start": ("demo", "init", "check", "try", "run", "serve"),
    "Look back": ("why", "decisions", "replay", "memory"),
    "Govern": ("approve", "receipts", "gate", "keys", "agents", "markers", "forget", "state"),
    "Improve": ("correct", "inbox", "eval", "learn", "artifacts", "rollback", "parts"),
    "Move from another router": ("import", "migrate"),
}


@cache
def _modules() -> dict[str, str]:
    return {module.name.removesuffix("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}


def _load(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{commands.__name__}.{_modules()[name]}").command
    return command


class Commands(click.Group):
    """Imports a command only when it is run or listed, which keeps start-up short."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs as a whole process."""
        # Collecting garbage among what was just imported, and again at exit, would take a fifth of a short command.
        if not {"serve", "demo"}.intersection(sys.argv[1:2]):
            gc.set_threshold(200_000)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _modules() else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        others = sorted(set(_modules()).difference(*_SECTIONS.values()))
        width = max(map(len, _modules()))
        for title, names in (*_SECTIONS.items(), ("Other", others)):
            if names:
                with formatter.section(title):
                    formatter.write_dl([(name.ljust(width), _load(name).get_short_help_str(200)) for name in names])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.NoSuchCommand as error:
            if error.ctx is not ctx:
                raise
            raise click.NoSuchCommand(error.command_name, possibilities=_modules(), ctx=ctx) from None
        except RootwayError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="rootway")
def main() -> None:
    """Decide which mission owns each turn, do the work, and keep the proof."""
