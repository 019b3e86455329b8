"""A small system to look at: real routing and delivery, with scripted agents, models and customers."""

import os
import secrets
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import Template

from rootway import console
from rootway.console.demo import provider, traffic
from rootway.server import Server
from rootway.server.access import KEY_VARIABLE
from rootway.server.listening import address_of, listen
from rootway.server.serving import Plan, serve


def run(port: int, announce: Callable[[str, str], None]) -> None:
    """Serve until a signal comes. `announce` gets the address and the key."""
    key = f"rw-{secrets.token_urlsafe(18)}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a stop during start-up removes the folder too.
    with tempfile.TemporaryDirectory(prefix="rootway-demo-") as folder, listen("127.0.0.1", 0) as models:
        os.environ.update({KEY_VARIABLE: key, "ROOTWAY_CACHE": folder})
        config = write_config(Path(folder), address_of(models))
        plan = Plan(config=config, port=port, grace=1, extensions=[console.install, partial(_animate, models)])
        serve(plan, lambda address, _: announce(address, key))


def write_config(folder: Path, provider_address: str) -> Path:
    roster = Template(Path(__file__).with_name("rootway.yaml").read_text(encoding="utf-8"))
    path = folder / "rootway.yaml"
    path.write_text(roster.substitute(provider=provider_address), encoding="utf-8")
    return path


def _animate(models: socket.socket, server: Server) -> None:
    # A line for each request would scroll the link out of sight.
    server.reporters[:] = [server.metrics.count]
    if sys.platform != "win32":
        # A server would take this as an order to reload, and so outlive its terminal.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    server.jobs += [partial(provider.serve, models), partial(traffic.flow, server.router)]
