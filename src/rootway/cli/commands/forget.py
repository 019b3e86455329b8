"""`rootway forget`: erase users' text."""

import time
from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say_either
from rootway.cli.times import MOMENT


@click.command("forget")
@click.option("--thread", help="The text of this thread.")
@click.option("--user", help="The text of this end user, or of the key with this name.")
@click.option(
    "--older-than", "--before", "before", type=MOMENT, help="An age such as 30d, or an ISO date. 0s is everything."
)
@config_option
@state_option
@json_option
def command(
    thread: str | None, user: str | None, before: float | None, config: Path, state: str | None, as_json: bool
) -> None:
    """Erase from the disk the text that matches every filter. The decisions stay, and still replay."""
    if thread is None and user is None and before is None:
        raise click.ClickException("say what to forget: --thread, --user or --older-than (0s is everything)")
    router = open_known_router(config, state)
    age = None if before is None else max(0.0, time.time() - before)
    erased = router.forget(thread=thread, user=user, older_than=age)
    say_either(as_json, {"forgotten": erased}, f"Erased the text of {erased:,} turn{'' if erased == 1 else 's'}.")
