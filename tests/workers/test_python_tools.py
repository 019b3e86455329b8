import asyncio
import json

import msgspec
import pytest

from rootway.adapters.tools import Toolbox
from rootway.contracts.work import ToolOutput
from rootway.contracts.workers import Agent, Tool
from tests.workers.support import PRIVATE, refusing_url, skip_time, verdict

REFUND = '''
from __future__ import annotations
import dataclasses, datetime
from typing import Annotated, Literal
from msgspec import Meta

@dataclasses.dataclass
class Line:
    sku: Annotated[str, Meta(pattern="^[a-z]+$")]

def use(
    order: Annotated[int, Meta(ge=1, description="The order's number.")],
    why: Literal["late", "broken"] = "late",
    lines: list[Line] = [Line("all")],
    day: datetime.date | None = None,
    *,
    idempotency_key: str,
):
    """Refund an order."""
    return [order, why, [line.sku for line in lines], day and day.year, idempotency_key]
'''


@pytest.fixture
def tool(write, equip):
    async def tool(source, **fields):
        write(source)
        toolbox = equip(python="desk:use", **fields)
        [info] = await toolbox.list(["kit", "kit"])
        return toolbox, info

    return tool


async def test_the_signature_is_the_schema(tool):
    _, info = await tool(REFUND)
    assert (info.name, info.description, info.access) == ("kit", "Refund an order.", "approval")
    assert (info.parameters["type"], info.parameters["required"]) == ("object", ["order"])
    assert list(info.parameters["properties"]) == ["order", "why", "lines", "day"]
    assert info.parameters["properties"]["order"] == {
        "type": "integer",
        "minimum": 1,
        "description": "The order's number.",
    }


async def test_arguments_arrive_typed(tool):
    toolbox, info = await tool(REFUND)
    assert json.loads((await toolbox.call(info, {"order": 7}, "k")).text) == [7, "late", ["all"], None, "k"]
    given = {"order": 7.0, "lines": [{"sku": "a"}], "day": "2020-02-03"}
    assert (await toolbox.call(info, given, "k")).text == '[7,"late",["a"],2020,"k"]'


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({}, "required: ['order']"),
        ({"order": PRIVATE}, "order must meet type: 'integer'"),
        ({"order": "7"}, "integer"),
        ({"order": True}, "integer"),
        ({"order": 0}, "minimum: 1"),
        ({"order": 1, "why": PRIVATE}, "broken"),
        ({"order": 1, PRIVATE: 1}, "no names but"),
        ({"order": 1, "idempotency_key": "mine"}, "no names but"),
        ({"order": 1, "lines": [{"sku": 4111}]}, "lines.sku"),
        ({"order": 1, "lines": [{"sku": PRIVATE}]}, "lines.sku must meet pattern"),
        ({"order": 1, "day": PRIVATE}, "format"),
        ([PRIVATE], "JSON object"),
    ],
)
async def test_bad_arguments_never_reach_the_function(tool, arguments, told):
    toolbox, info = await tool(REFUND)
    failure = toolbox.check(info, arguments) or await toolbox.call(info, arguments)
    assert verdict(failure) == ("bad_request", "no")
    assert told in failure.detail


async def test_a_schema_never_causes_a_download(tool, monkeypatch):
    toolbox, info = await tool("def use(): pass")
    opened = []
    monkeypatch.setattr("urllib.request.urlopen", opened.append)
    with refusing_url() as url:
        failure = toolbox.check(msgspec.structs.replace(info, parameters={"$ref": url}), {})
    assert (verdict(failure), opened) == (("misconfigured", "no"), [])


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("async def use(): return 'a'", ToolOutput("a")),
        ("def use(): pass", ToolOutput("null")),
        ("import pathlib\ndef use(): return {'at': pathlib.Path('a')}", ToolOutput('{"at":"a"}')),
        ("from rootway.contracts.work import *\ndef use(): return ToolOutput('no', True)", ToolOutput("no", True)),
    ],
)
async def test_outputs(tool, source, output):
    toolbox, info = await tool(source)
    assert await toolbox.call(info, {}) == output


async def test_a_crash_or_a_timeout_is_unknown(tool):
    toolbox, info = await tool("import time\ndef use(wait, text): time.sleep(wait); raise OSError(text)")
    assert verdict(await toolbox.call(info, {"wait": 0, "text": PRIVATE})) == ("crashed", "unknown")
    skip_time(asyncio.get_running_loop(), 61)
    assert verdict(await toolbox.call(info, {"wait": 5, "text": PRIVATE})) == ("timeout", "unknown")


@pytest.mark.parametrize("source", ["class Db: pass\ndef use(db: Db): pass", "def use(a: 'Missing'): pass", ""])
async def test_a_function_that_cannot_be_described(write, equip, source):
    write(source)
    toolbox = equip(python="desk:use")
    assert verdict(await toolbox.list(["kit"])) == ("misconfigured", "no")
    assert not (await toolbox.probe())[0].ok


async def test_a_turn_fills_the_one_open_parameter(tool):
    toolbox, info = await tool("def use(index: str, query: str, limit: int = 3): pass")
    agent = Agent(tool="kit", arguments={"index": "faq"})
    assert await toolbox.direct(agent, "hi") == (info, {"index": "faq", "query": "hi"})
    assert "index, query" in (await toolbox.direct(Agent(tool="kit"), "hi")).detail
    assert verdict(await toolbox.direct(Agent(tool="other"), "hi")) == ("misconfigured", "no")


async def test_names_are_made_portable_and_stay_apart(write, tmp_path):
    write("def use(): pass")
    names = ["a.b", "a b", "a_b", "9é", "x" * 80, "x" * 81]
    toolbox = Toolbox(dict.fromkeys(names, Tool(python="desk:use")), tmp_path)
    made = {tool.name for tool in await toolbox.list(names)}
    await toolbox.aclose()
    assert len(made) == len(names)
    assert all(name.isascii() and name.isidentifier() and len(name) <= 64 for name in made)
