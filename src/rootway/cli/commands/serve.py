"""`rootway serve`: the OpenAI-compatible server and the native API."""

from pathlib import Path

import click

from rootway.cli.options import config_option, state_option
from rootway.cli.output import say


@click.command("serve")
@config_option
@state_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes on one state.")
@click.option(
    "--grace", type=click.IntRange(0), default=60, show_default=True, help="Seconds to finish requests at shutdown."
)
def command(config: Path, state: str | None, host: str, port: int, workers: int, grace: int) -> None:
    """Serve every mission through one OpenAI-compatible model, `auto`.

    ROOTWAY_API_KEY sets the operator's key. Without it, the first start makes one and shows it once.
    """
    from rootway import console
    from rootway.server.serving import Plan, serve

    plan = Plan(
        config=config, state=state, host=host, port=port, workers=workers, grace=grace, extensions=[console.install]
    )
    serve(plan, _announce)


def _announce(address: str, new_key: str | None) -> None:
    say(f"rootway is serving {address}/v1, and its console at {address}/console/")
    if new_key:
        say(f"The operator's key, shown only this once: {new_key}")
