"""The demo's roster, served with the console and a scripted provider, but without the simulated customers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from rootway import Router, console
from rootway.console import demo
from rootway.runtime.statistics import folding
from tests.providers.fake import FakeProvider
from tests.server.serving import Running, running

MARKUP = "<img src=x onerror=alert(1)><b id=injected>bold</b>"
ODD_AGENT = "<i id=injected>scout"


@contextmanager
def shop(folder: Path) -> Iterator[Running]:
    """The workshop's first model always fails, and the courier, which fails by chance, is left out."""
    with FakeProvider() as fake:
        path = demo.write_config(folder, "unused")
        config = yaml.safe_load(path.read_text())
        config["providers"] = {"cloud": fake.settings("server_error", "ok", api="openai", local=True)}
        config["agents"][ODD_AGENT] = config["agents"]["tracker"].copy()
        del config["agents"]["courier"]
        config["missions"]["orders"] |= {"agents": ["tracker", ODD_AGENT], "description": f"Orders. {MARKUP}"}
        path.write_text(yaml.safe_dump(config, sort_keys=False))
        with Router.from_file(path) as router, running(router, console.install) as server:
            yield server


def fold(router: Router) -> None:
    """Bring the statistics up to date now, which the server does within seconds."""
    router.runtime.recorder.flush()
    list(folding.refresh(router.runtime.store.facts, folding.DAY, time.time() - 30 * folding.DAY, time.time()))
