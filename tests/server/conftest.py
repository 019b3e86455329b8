from contextlib import ExitStack

import pytest
import yaml

from rootway import Router
from rootway.runtime.compiling import compile_scorers
from tests.server.roster import EFFECTS, GO_ON, roster
from tests.server.serving import running

COMPILED = {}


@pytest.fixture(autouse=True)
def compile_each_roster_once(monkeypatch):
    """Loading the encoder would take most of each test's time."""

    def remembered(config, *arguments, **options):
        name = repr((config.missions, config.general, config.out_of_scope, config.encoder))
        return COMPILED.get(name) or COMPILED.setdefault(name, compile_scorers(config, *arguments, **options))

    monkeypatch.setattr("rootway.runtime.compiling.compile_scorers", remembered)


@pytest.fixture
def effects():
    """What the refunds agent has been asked to do."""
    EFFECTS.clear()
    GO_ON.clear()
    yield EFFECTS
    GO_ON.set()


@pytest.fixture
def write_config(tmp_path, fake):
    def write(**changes):
        path = tmp_path / "rootway.yaml"
        path.write_text(yaml.safe_dump(roster(fake) | changes, allow_unicode=True), encoding="utf-8")
        return path

    return write


@pytest.fixture
def start(write_config, effects):
    """Starts a server on the test's one state, so a second call is a second node."""
    with ExitStack() as stack:

        def another(*extensions, state=None, **changes):
            router = stack.enter_context(Router.from_file(write_config(**changes), state))
            return stack.enter_context(running(router, *extensions))

        yield another


@pytest.fixture
def served(start):
    return start()
