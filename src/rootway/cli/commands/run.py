"""`rootway run`: take a turn, or a conversation, to its answer."""

import uuid
from pathlib import Path

import click

from rootway.cli.options import config_option, follow_up, json_option, open_router, state_option
from rootway.cli.output import say
from rootway.cli.prompting import turns
from rootway.cli.results import report, succeeded
from rootway.contracts.turn import Turn


@click.command("run")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--thread", help="Continue this thread.")
@click.option("--mission", help="Assign the turn to this mission.")
@config_option
@state_option
@json_option
def command(
    words: tuple[str, ...], thread: str | None, mission: str | None, config: Path, state: str | None, as_json: bool
) -> None:
    """Route a turn, do the work, and stream the answer. Exits with 1 if the last turn failed or its outcome is unknown.

    Without TEXT, each line that you type is the next turn of one thread. With -, all of standard input is one turn.
    """
    delivery = open_router(config, state, background=not words, lazy=False).delivery
    thread = thread or (None if words else f"run-{uuid.uuid4().hex[:8]}")

    ok, streamed = True, False

    async def show(piece: str) -> None:
        nonlocal streamed
        streamed = True
        say(piece, end="")

    for text in turns(words):
        streamed = False
        result = delivery.loop.wait(delivery.run(Turn(text, thread, mission=mission), emit=None if as_json else show))
        if streamed:
            say("")
        report(result, as_json, streamed=streamed)
        if result.approval and words and not as_json:
            say(f"From the shell: {follow_up('approve', result.approval)}", err=True)
        ok = succeeded(result)
    click.get_current_context().exit(0 if ok else 1)
