import sys
import textwrap

import pytest

from rootway.adapters.http import Http
from rootway.adapters.tools import Toolbox
from rootway.adapters.workers import Workers
from rootway.contracts.workers import Agent, Tool


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a module into the roster's folder, and forgets it afterwards."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source, name="desk.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(source))

    yield write
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
async def hire(tmp_path):
    """Makes workers with one agent, `bot`."""
    http, made = Http(), []

    def hire(folder=tmp_path, **agent):
        made.append(Workers({"bot": Agent(**agent)}, folder, http))
        return made[-1]

    yield hire
    for each in (*made, http):
        await each.aclose()


@pytest.fixture
async def equip(tmp_path):
    """Makes a toolbox with one entry, `kit`."""
    made = []

    def equip(**tool):
        made.append(Toolbox({"kit": Tool(**tool)}, tmp_path))
        return made[-1]

    yield equip
    for each in made:
        await each.aclose()
