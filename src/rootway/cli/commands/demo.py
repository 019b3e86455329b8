"""`rootway demo`: the console, on a small system that needs no key and no model server."""

import sys

import click

from rootway.cli.output import say


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--open/--no-open", "browse", default=None, help="Open a browser. By default, only from a terminal.")
def command(port: int, browse: bool | None) -> None:
    """Watch a simulated help desk in the console.

    The routing is real; the customers, agents and models are scripts. Its data is deleted when it stops.
    """
    from rootway.console.demo import run

    def announce(address: str, key: str) -> None:
        link = f"{address}/console/#key={key}&welcome=demo"
        say(f"The demo is running. This link signs you in:\n\n  {link}\n")
        say(f"Any OpenAI client can use {address}/v1 with the model `auto` and the key {key}\nCtrl-C stops it.")
        if sys.stdout.isatty() if browse is None else browse:
            click.launch(link)

    run(port, announce)
