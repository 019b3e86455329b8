"""`rootway rollback`: restore the artifacts that were active before."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_store, state_option
from rootway.cli.output import say, say_json


@click.command("rollback")
@click.option("--to", type=click.IntRange(0), help="An earlier version from `rootway artifacts`.")
@click.option("--factory", is_flag=True, help="All the way, to the roster as it is written.")
@click.option("--reason", default="", help="Kept in the receipt.")
@config_option
@state_option
@json_option
def command(to: int | None, factory: bool, reason: str, config: Path, state: str | None, as_json: bool) -> None:
    """Undo the last activation, in running servers too. It works even when the roster or the artifact is damaged."""
    from rootway.contracts.turn import OPERATOR
    from rootway.learning.artifacts import ARTIFACTS
    from rootway.learning.controller import BASELINE, Controller

    if factory and to:
        raise click.UsageError("give --to or --factory, not both")
    controller = Controller(open_store(config, state).facts)
    receipt = controller.rollback(ARTIFACTS, to=BASELINE if factory else to, by=OPERATOR, reason=reason)
    if as_json:
        say_json(receipt)
    else:
        say(f"Rolled back to {f'candidate {receipt.proposal}' if receipt.value else 'the factory baseline'}.")
