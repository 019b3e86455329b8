"""`rootway parts`: where replaceable parts stand on the ladder."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from rootway.cli.options import config_option, json_option, open_store, state_option
from rootway.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from rootway.evaluation.ladder import Level


@click.command("parts")
@click.option("--demote", nargs=2, metavar="NAME LEVEL", help="Move a part down. Running routers follow.")
@click.option("--reason", default="", help="Kept in the receipt.")
@config_option
@state_option
@json_option
def command(demote: "tuple[str, Level] | None", reason: str, config: Path, state: str | None, as_json: bool) -> None:
    """List the parts on the ladder. They are entered and promoted from Python, which is where they live."""
    from rootway.learning.controller import Controller
    from rootway.learning.parts import Ladder

    ladder = Ladder(Controller(open_store(config, state).facts))
    if demote:
        ladder.demote(*demote, reason=reason)
    components = ladder.components()
    if as_json:
        say_json([msgspec.structs.asdict(one) | {"level": one.level} for one in components])
    elif components:
        rows = [(c.name, c.slot, c.level, c.digest[:12], c.origin or None, c.fate, c.defect) for c in components]
        say_table(("part", "slot", "level", "version", "origin", "fate", "defect"), rows)
    else:
        say("No part is on the ladder.")
