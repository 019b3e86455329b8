"""`rootway try`: route one turn, or a conversation, and show the evidence."""

import uuid
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rootway.cli.options import config_option, json_option, open_router, state_option
from rootway.cli.output import say, say_json
from rootway.cli.prompting import piped, turns

if TYPE_CHECKING:
    from rootway.router import Router

_LINES_AT_ONCE = 2048


@click.command("try")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--thread", help="Continue this thread.")
@click.option("--batch", is_flag=True, help="Route each line of standard input by itself, on every core.")
@config_option
@state_option
@json_option
def command(
    words: tuple[str, ...], thread: str | None, batch: bool, config: Path, state: str | None, as_json: bool
) -> None:
    """Route a turn and show why. Dispatches nothing.

    Without TEXT, each line that you type is the next turn of one thread. With -, all of standard input is one turn.
    """
    if batch and (words or thread):
        raise click.UsageError("--batch reads standard input, and takes neither TEXT nor --thread")
    router = open_router(config, state, lazy=False)
    if batch:
        _route_lines(router, as_json)
        return
    thread = thread or (None if words else f"try-{uuid.uuid4().hex[:8]}")
    for text in turns(words):
        decision = router.route(text, thread)
        if as_json:
            say_json(decision.to_dict())
        elif decision.control == "why" and decision.follows:
            say(router.explain(decision.follows))
        else:
            say(decision.message if decision.control and decision.message else decision.explain())


def _route_lines(router: "Router", as_json: bool) -> None:
    """One line out for each line in, a blank one too, so that the two can be pasted side by side."""
    lines = map(str.strip, piped())
    while texts := list(islice(lines, _LINES_AT_ONCE)):
        for decision in router.route_many(texts):
            if as_json:
                say_json(decision.to_dict())
            else:
                say("\t".join((decision.mission or "-", decision.disposition, decision.confidence.grade, decision.id)))
