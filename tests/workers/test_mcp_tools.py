import asyncio
import json
import os
import signal
import sys
from pathlib import Path

import pytest
from mcp.shared.exceptions import MCPError
from mcp.types import METHOD_NOT_FOUND
from starlette.responses import Response

from rootway.adapters.tools import Toolbox
from rootway.contracts.work import ToolOutput
from rootway.contracts.workers import Agent, Tool, ToolRule
from tests.waiting import until
from tests.workers import mcp_server
from tests.workers.support import PRIVATE, refusing_url, serving, skip_time, verdict

COMMAND = (sys.executable, mcp_server.__file__)


@pytest.fixture(scope="module")
def url():
    with serving(lambda _: mcp_server.build().streamable_http_app()) as url:
        yield f"{url}/mcp"


@pytest.fixture(params=["stdio", "http"])
def server(request, url):
    return COMMAND if request.param == "stdio" else url


async def call(toolbox, name, key=None, **arguments):
    tools = await toolbox.list(["kit"])
    assert isinstance(tools, tuple), tools
    tool = next(tool for tool in tools if tool.listed_as == name)
    return toolbox.check(tool, arguments) or await toolbox.call(tool, arguments, key)


def gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


async def test_listing_and_calling(server, equip):
    toolbox = equip(mcp=server)
    tools = await toolbox.list(["kit"])
    assert [tool.listed_as for tool in tools] == ["add", "files.read", "refuse", "whoami", "hang", "die", "huge"]
    assert (tools[0].name, tools[0].description) == ("kit__add", "Add two numbers.")
    assert tools[1].name.isidentifier()
    sums = await asyncio.gather(*(call(toolbox, "add", a=n, b=1) for n in range(5)))
    assert sums == [ToolOutput(str(n + 1)) for n in range(5)]
    assert await call(toolbox, "files.read") == ToolOutput("[image left out]")
    refused = await call(toolbox, "refuse")
    assert refused.failed
    assert "no such order" in refused.text
    assert verdict(await call(toolbox, "add", a=PRIVATE, b=1)) == ("bad_request", "no")
    assert json.loads((await call(toolbox, "whoami", "k1")).text)["key"] == "k1"
    assert (await toolbox.probe())[0].detail == "tools listed: 7"


@pytest.mark.parametrize("unknown", [(), ("server/discover",), ("server/discover", "ping")], ids=str)
async def test_a_call_is_preceded_by_one_small_request_in_any_revision_of_the_protocol(equip, unknown):
    methods = []

    async def listen(context, call_next):
        methods.append(context.method)
        if context.method in unknown:
            raise MCPError(METHOD_NOT_FOUND, "Method not found")
        return await call_next(context)

    with serving(lambda _: mcp_server.build(listen).streamable_http_app()) as url:
        toolbox = equip(mcp=f"{url}/mcp")
        add, *_ = await toolbox.list(["kit"])
        methods.clear()
        assert await toolbox.call(add, {"a": 1, "b": 1}) == ToolOutput("2")
        await toolbox.aclose()
    assert methods == ["ping" if unknown else "server/discover", "tools/call"]


async def test_permission_comes_from_the_config_and_never_from_annotations(url, equip):
    add, _, refuse, *_ = await equip(mcp=url, tools={"refuse": ToolRule(effects="none")}).list(["kit"])
    assert (add.effects, add.access, add.local) == ("irreversible", "approval", False)
    assert (refuse.effects, refuse.access) == ("none", "open")


async def test_a_misspelt_rule_fails_closed(url, equip):
    failure = await equip(mcp=url, effects="none", tools={"dye": ToolRule(access="blocked")}).list(["kit"])
    assert verdict(failure) == ("misconfigured", "no")
    assert "dye" in failure.detail


async def test_a_deterministic_agent_names_one_tool_of_a_server(url, equip):
    tool, arguments = await equip(mcp=url).direct(Agent(tool="kit__hang"), "text")
    assert (tool.listed_as, arguments) == ("hang", {"note": "text"})
    assert "kit__add" in (await equip(mcp=url).direct(Agent(tool="kit"), "text")).detail


@pytest.mark.slow
async def test_a_timeout_or_a_cancelled_caller_stops_the_tool(server, equip, tmp_path):
    toolbox, note = equip(mcp=server), tmp_path / "note"
    note.touch()
    running = asyncio.create_task(call(toolbox, "hang", note=str(note)))
    await until(lambda: note.read_text() == "began")
    skip_time(asyncio.get_running_loop(), 61)
    assert verdict(await running) == ("timeout", "unknown")
    await until(lambda: note.read_text() == "stopped")
    running = asyncio.create_task(call(toolbox, "hang", note=str(note)))
    await until(lambda: note.read_text() == "began")
    running.cancel()
    await until(lambda: note.read_text() == "stopped")
    await asyncio.wait([running])
    assert running.cancelled()
    assert await call(toolbox, "add", a=1, b=1) == ToolOutput("2")


async def test_a_command_sees_only_the_variables_named_and_ends_on_close(equip, monkeypatch, tmp_path):
    monkeypatch.setenv("PROVIDER_KEY", "secret")
    monkeypatch.setenv("KIT_TOKEN", "token")
    toolbox = equip(mcp=COMMAND, env=("KIT_TOKEN",))
    server = json.loads((await call(toolbox, "whoami")).text)
    assert {"PROVIDER_KEY", "KIT_TOKEN"} & set(server["env"]) == {"KIT_TOKEN"}
    assert Path(server["folder"]) == tmp_path
    await toolbox.aclose()
    assert gone(server["pid"])


def test_a_command_ends_with_its_event_loop(tmp_path):
    toolbox = Toolbox({"kit": Tool(mcp=COMMAND)}, tmp_path)
    assert gone(json.loads(asyncio.run(call(toolbox, "whoami")).text)["pid"])


async def test_death_in_a_call_is_unknown_and_death_while_idle_costs_nothing(equip):
    toolbox = equip(mcp=COMMAND)
    assert verdict(await call(toolbox, "die")) == ("disconnected", "unknown")
    pid = json.loads((await call(toolbox, "whoami")).text)["pid"]
    os.kill(pid, signal.SIGKILL)
    await until(lambda: gone(pid))
    assert await call(toolbox, "add", a=1, b=1) == ToolOutput("2")


@pytest.mark.slow
async def test_a_server_that_hangs_is_started_again(equip):
    toolbox = equip(mcp=COMMAND)
    pid = json.loads((await call(toolbox, "whoami")).text)["pid"]
    os.kill(pid, signal.SIGSTOP)
    skip_time(asyncio.get_running_loop(), 61)
    assert verdict(await call(toolbox, "add", a=1, b=1)) == ("timeout", "no")
    assert await call(toolbox, "add", a=1, b=1) == ToolOutput("2")
    await until(lambda: gone(pid))


@pytest.mark.slow
async def test_a_reply_is_bounded(server, equip):
    toolbox = equip(mcp=server)
    failure = await call(toolbox, "huge")
    assert failure.done == "unknown"
    assert "over 16 MiB" in failure.detail
    assert await call(toolbox, "add", a=1, b=1) == ToolOutput("2")


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"mcp": ("./no-such-server",)}, "misconfigured"),
        ({"mcp": COMMAND, "env": ("NEVER_SET",)}, "misconfigured"),
        ({"mcp": (sys.executable, "-c", f"print({PRIVATE!r})")}, "disconnected"),
    ],
)
async def test_a_command_that_cannot_serve(equip, caplog, fields, kind):
    assert verdict(await equip(**fields).list(["kit"])) == (kind, "no")
    assert "4111" not in caplog.text


async def test_a_url_that_cannot_serve(url, equip):
    assert verdict(await equip(mcp=f"{url}/nobody").list(["kit"])) == ("misconfigured", "no")
    with refusing_url() as nobody:
        assert verdict(await equip(mcp=nobody).list(["kit"])) == ("unreachable", "no")


async def test_the_key_is_sent_and_a_wrong_one_is_named(equip, monkeypatch):
    inner = mcp_server.build().streamable_http_app()

    async def app(scope, receive, send):
        let_in = scope["type"] != "http" or (b"authorization", b"Bearer right") in scope["headers"]
        await (inner if let_in else Response(status_code=401))(scope, receive, send)

    with serving(lambda _: app) as url:
        monkeypatch.setenv("KIT_KEY", "4111")
        toolbox = equip(mcp=f"{url}/mcp", key_env="KIT_KEY")
        assert verdict(await toolbox.list(["kit"])) == ("unauthorized", "no")
        monkeypatch.setenv("KIT_KEY", "right")
        assert await call(toolbox, "add", a=1, b=1) == ToolOutput("2")
        monkeypatch.delenv("KIT_KEY")
        assert verdict(await equip(mcp=f"{url}/mcp", key_env="KIT_KEY").list(["kit"])) == ("misconfigured", "no")
