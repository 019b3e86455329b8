import json

import pytest
from click.testing import CliRunner

from rootway.cli import main


@pytest.fixture
def rootway(tmp_path, monkeypatch):
    """Runs the command line in a folder that holds the starter roster."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    run("init")
    return run


@pytest.fixture
def write_cases(tmp_path):
    def write(name, cases):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(json.dumps(case) + "\n" for case in cases))
        return name

    return write


@pytest.fixture
def edit_roster(tmp_path):
    def edit(old, new, name="rootway.yaml"):
        text = (tmp_path / "rootway.yaml").read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))
        return name

    return edit
