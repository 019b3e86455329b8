import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, settings

from rootway.cli import main
from tests.postgres import Postgres
from tests.providers.fake import FakeProvider

# Compiled tables are addressed by content, so all workers and runs can share them.
os.environ.setdefault("ROOTWAY_CACHE", str(Path(tempfile.gettempdir()) / f"rootway-test-cache-{os.getuid()}"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for variable in ("ROOTWAY_STATE", "ROOTWAY_API_KEY"):
    os.environ.pop(variable, None)

# A mutation run needs to know only that a property fails.
phases = [Phase.explicit, Phase.generate] if "HYPOTHESIS_NO_SHRINKING" in os.environ else list(Phase)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, phases=phases, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="module", autouse=True)
def forget_rosters_code(tmp_path_factory):
    """Rosters import their agents by short names, which the next file of tests must find free."""
    path, temporary = list(sys.path), str(tmp_path_factory.getbasetemp())
    yield
    sys.path[:] = path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(temporary):
            del sys.modules[name]


@pytest.fixture
def fake():
    with FakeProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def any_state(request, tmp_path):
    """A new, empty state on each database in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "state")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def rootway(tmp_path, monkeypatch):
    """Runs the command line in a folder that holds the starter roster."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    run("init")
    return run


@pytest.fixture
def edit_roster(tmp_path):
    def edit(old, new, name="rootway.yaml"):
        text = (tmp_path / "rootway.yaml").read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))
        return name

    return edit
