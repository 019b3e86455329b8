"""Options that the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rootway.router import Router

config_option = click.option(
    "--config", type=click.Path(path_type=Path), default="rootway.yaml", show_default=True, help="The roster."
)
state_option = click.option(
    "--state",
    envvar="ROOTWAY_STATE",
    help="A folder, :memory: or a PostgreSQL URL.  [default: .rootway beside the roster]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def open_router(config: Path, state: str | None) -> "Router":
    """A router that is closed when the command ends."""
    from rootway.router import Router

    return click.get_current_context().with_resource(Router.from_file(config, state=state))
