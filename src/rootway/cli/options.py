"""Options that the commands share."""

import shlex
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeVar, get_args

import click

from rootway.cli.times import MOMENT
from rootway.contracts.decision import Disposition
from rootway.contracts.errors import NotFoundError

if TYPE_CHECKING:
    from rootway.router import Router
    from rootway.store.store import Store

Command = TypeVar("Command", bound=Callable[..., None])

PATH: Final = click.Path(path_type=Path)

config_option = click.option("--config", type=PATH, default="rootway.yaml", show_default=True, help="The roster.")
state_option = click.option(
    "--state",
    envvar="ROOTWAY_STATE",
    help="A folder, :memory: or a PostgreSQL URL.  [default: .rootway beside the roster]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: by the size of the job, and the cores]"
)


def open_router(config: Path, state: str | None, *, background: bool = False, lazy: bool = True) -> "Router":
    """A router that is closed when the command ends. A `lazy` one loads its models only if it has to decide."""
    from rootway.config import load_config
    from rootway.router import Router

    router = Router(load_config(config), state, background=background, lazy=lazy)
    return click.get_current_context().with_resource(router)


def open_known_router(config: Path, state: str | None) -> "Router":
    """For orders that a mistyped state would take without a word, and without effect."""
    if state:
        _require(state)
    return open_router(config, state)


def open_store(config: Path, state: str | None) -> "Store":
    """The state alone, for commands that need no roster. Reading never creates one."""
    from rootway.store.store import Store, default_state

    location = state or default_state(config)
    _require(location)
    return click.get_current_context().with_resource(closing(Store(location)))


def _require(location: str | Path) -> None:
    from rootway.store.store import folder_at, is_postgresql

    if not is_postgresql(location) and not folder_at(location).is_dir():
        raise NotFoundError(f"nothing has been recorded in {location}; --state names another state")


def follow_up(command: str, *arguments: str) -> str:
    """A command to suggest, on the roster and the state that this one was given."""
    context, words = click.get_current_context(), ["rootway", *command.split()]
    for name in ("config", "state"):
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            value = str(context.params[name])
            words += [f"--{name}", "URL" if "://" in value else value]  # A URL may hold a password.
    return shlex.join([*words, *arguments])


def filter_options(command: Command) -> Command:
    """The filters of a ledger query, passed to the command as keyword arguments."""
    options = (
        click.option("--mission"),
        click.option("--disposition", type=click.Choice(get_args(Disposition))),
        click.option("--thread"),
        click.option("--user"),
        click.option("--since", type=MOMENT, help="An age such as 2h, or an ISO date and time."),
        click.option("--until", type=MOMENT),
    )
    for option in reversed(options):
        command = option(command)
    return command
