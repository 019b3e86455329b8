"""`rootway correct`: say where a past turn belonged."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say, say_json


@click.command("correct")
@click.argument("words", nargs=-1, required=True, metavar="[DECISION] MISSION")
@config_option
@state_option
@json_option
def command(words: tuple[str, ...], config: Path, state: str | None, as_json: bool) -> None:
    """Label a decision, by default the last, with the mission that it belonged to. Dispatches nothing.

    The mission `general` says that no mission should have had it.
    """
    from rootway.runtime.account import correction_to_dict

    if len(words) > 2:
        raise click.UsageError("give a decision's id and one mission; put a name with spaces in quotes")
    router = open_known_router(config, state)
    decision = words[0] if len(words) == 2 else router.account().record.decision.id
    correction = router.correct(decision, words[-1])
    if as_json:
        say_json(correction_to_dict(correction))
    else:
        say(f"Decision {decision} belonged to {correction.mission}. `rootway learn` extends that to similar turns.")
