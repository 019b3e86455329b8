"""`rootway gate`: restrict a mission without editing the config."""

from pathlib import Path
from typing import get_args

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say_json, say_table
from rootway.contracts.terms import Access


@click.command("gate")
@click.argument("mission", required=False)
@click.argument("access", type=click.Choice(get_args(Access)), required=False)
@click.option("--reason", default="", help="Kept with the change.")
@config_option
@state_option
@json_option
def command(
    mission: str | None, access: Access | None, reason: str, config: Path, state: str | None, as_json: bool
) -> None:
    """Block a mission or make it need approval, at once and in every running router. Lists the gates.

    `open` lifts a gate. A gate never loosens what the config says.
    """
    if mission and not access:
        raise click.UsageError("say what the mission's access becomes: open, approval or blocked")
    router = open_known_router(config, state)
    if mission and access:
        router.gate(mission, access, reason=reason)
    gates = router.runtime.notices.refresh().missions
    if as_json:
        say_json(gates)
    else:
        say_table(("mission", "gate"), gates.items(), empty="No mission is gated.")
