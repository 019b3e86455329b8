"""`rootway try`: route one turn, or a conversation, and show the evidence."""

import uuid
from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_router, state_option
from rootway.cli.output import say, say_json
from rootway.cli.prompting import turns


@click.command("try")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--thread", help="Continue this thread.")
@config_option
@state_option
@json_option
def command(words: tuple[str, ...], thread: str | None, config: Path, state: str | None, as_json: bool) -> None:
    """Route a turn and show why. Dispatches nothing.

    Without TEXT, each line that you type is the next turn of one thread. With -, all of standard input is one turn.
    """
    router = open_router(config, state)
    thread = thread or (None if words else f"try-{uuid.uuid4().hex[:8]}")
    for text in turns(words):
        decision = router.route(text, thread)
        if as_json:
            say_json(decision.to_dict())
        elif decision.control == "why" and decision.follows:
            say(router.explain(decision.follows))
        else:
            say(decision.message if decision.control and decision.message else decision.explain())
