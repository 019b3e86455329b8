import asyncio
import subprocess
import sys

import pytest

from rootway.adapters import functions
from rootway.adapters.http import Http
from rootway.adapters.workers import Workers
from rootway.contracts.work import Answer, Handoff, Rejection
from rootway.contracts.workers import Agent
from tests.waiting import PATIENCE, until
from tests.workers.support import skip_time, task, verdict

HEAD = "import asyncio, sys, threading, time\nfrom rootway.contracts.work import *\n"


@pytest.fixture
def agent(write, hire):
    def agent(source, **fields):
        write(HEAD + source)
        return hire(python="desk:handle", **fields)

    return agent


@pytest.mark.parametrize(
    ("source", "pieces"),
    [
        ("def handle(task): return task.text + task.mission", ["hibilling"]),
        ("async def handle(task): return task.text", ["hi"]),
        ("def handle(message: str): return message", ["hi"]),
        ("def handle(text, /, *, thread, other='!', **more): return text + thread + other", ["hit1!"]),
        ("def handle(): return {'text': 'a'}", ["a"]),
        ("def handle(): return ''", []),
        ("def handle(text):\n yield 'a'\n yield text", ["a", "hi"]),
        ("def handle():\n yield 'a'\n return 'b'", ["a", "b"]),
        ("async def handle():\n yield 'a'\n yield Answer('b')", ["a", "b"]),
        ("class A:\n async def __call__(self, text): return text\nhandle = A()", ["hi"]),
    ],
)
async def test_every_sort_of_function_answers(agent, source, pieces):
    heard = []
    assert await agent(source).run("bot", task("hi"), heard.append) == Answer("".join(pieces))
    assert heard == pieces


async def test_markers_and_a_handoff_come_back(agent):
    workers = agent("def handle(): return Answer('ok', [{'type': 'quality.high'}], Handoff('legal', 'look'))")
    assert await workers.run("bot", task()) == Answer("ok", ({"type": "quality.high"},), Handoff("legal", "look"))


@pytest.mark.parametrize("reason", ["not mine", ""])
async def test_a_function_may_reject_the_turn(agent, reason):
    assert await agent(f"def handle(): return Rejection({reason!r})").run("bot", task()) == Rejection(reason)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def handle(text): raise ValueError(text)", ("crashed", "unknown")),
        ("def handle(text): sys.exit(text)", ("crashed", "unknown")),
        ("def handle(): raise StopIteration", ("crashed", "unknown")),
        ("async def handle(text): sys.exit(text)", ("crashed", "unknown")),
        ("async def handle(text): raise TimeoutError(text)", ("crashed", "unknown")),
        ("async def handle(): raise asyncio.CancelledError", ("crashed", "unknown")),
        ("def handle(text):\n yield 'a'\n raise KeyError(text)", ("crashed", "unknown")),
        ("def handle(): pass", ("bad_reply", "unknown")),
        ("def handle(): return Answer('a', handoff=Handoff('m', 7))", ("bad_reply", "unknown")),
        ("def handle(): return Answer(7)", ("bad_reply", "unknown")),
        ("def handle(): return {'text': object()}", ("bad_reply", "unknown")),
        ("def handle(): return '\\ud800'", ("bad_reply", "unknown")),
        ("def handle():\n yield 'a'\n yield Rejection()", ("bad_reply", "unknown")),
        ("def handle():\n yield Answer('a')\n yield 'b'", ("bad_reply", "unknown")),
        ("def handle():\n while True: yield 'x' * 2**20", ("bad_reply", "unknown")),
        ("def handle(text): return Failure('busy', 'no', text)", ("busy", "no")),
        ("def handle(text, account): return ''", ("misconfigured", "no")),
        ("handle = 3", ("misconfigured", "no")),
        ("import nothing_like_it", ("misconfigured", "no")),
        ("def handle(:", ("misconfigured", "no")),
        ("sys.exit(1)", ("misconfigured", "no")),
    ],
)
async def test_failures_are_typed_and_hold_no_text(agent, source, expected):
    workers = agent(source)
    assert verdict(await workers.run("bot", task())) == expected
    assert (await workers.probe())[0].ok == (expected[0] != "misconfigured")


async def test_a_crash_names_the_users_own_line(agent):
    failure = await agent("import json\ndef handle(text):\n return json.loads(text)").run("bot", task())
    assert failure.detail == "desk:handle raised JSONDecodeError at desk.py:5"


@pytest.mark.parametrize(
    "source",
    [
        "def handle(): time.sleep(30)",
        "async def handle(): await asyncio.sleep(60)",
        "async def handle():\n while True: yield ''",
        "def handle():\n while True: yield ''",
    ],
)
async def test_a_timeout_leaves_the_outcome_unknown(agent, source):
    assert verdict(await agent(source, timeout=0.05).run("bot", task())) == ("timeout", "unknown")


async def test_sync_functions_run_side_by_side(agent):
    workers = agent("gate = threading.Barrier(50)\ndef handle(): return str(gate.wait(60))")
    answers = await asyncio.gather(*(workers.run("bot", task()) for _ in range(50)))
    assert len({answer.text for answer in answers}) == 50


async def test_hung_functions_cannot_pile_up(agent, monkeypatch):
    monkeypatch.setattr(functions, "MAX_THREADS", 2)
    workers = agent("gate, began = threading.Event(), []\ndef handle(): began.append(1); gate.wait(600)")
    await workers.probe()
    hung = asyncio.gather(*(workers.run("bot", task()) for _ in range(2)))
    await until(lambda: len(sys.modules["desk"].began) == 2)
    skip_time(asyncio.get_running_loop(), 61)
    kinds = [*map(verdict, await hung), verdict(await workers.run("bot", task()))]
    sys.modules["desk"].gate.set()
    assert kinds == [("timeout", "unknown"), ("timeout", "unknown"), ("busy", "no")]


@pytest.mark.parametrize(("prefix", "wait"), [("", "time.sleep(0.01)"), ("async ", "await asyncio.sleep(60)")])
async def test_cancelling_stops_a_generator(agent, prefix, wait):
    source = (
        f"ended = []\n{prefix}def handle():\n try:\n  while True:\n   yield 'a'\n   {wait}\n finally: ended.append(1)"
    )
    heard = []
    running = asyncio.create_task(agent(source).run("bot", task(), heard.append))
    await until(lambda: heard)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    count = len(heard)
    await until(lambda: sys.modules["desk"].ended)
    assert len(heard) == count


async def test_a_generator_is_heard_whole_and_in_order_and_without_waiting_for_its_next_piece(agent):
    source = "heard = threading.Event()\ndef handle():\n yield from map(str, range(5000))\n heard.wait(60)"
    heard = []
    running = asyncio.create_task(agent(source).run("bot", task(), heard.append))
    await until(lambda: len(heard) == 5000)
    assert not running.done()
    sys.modules["desk"].heard.set()
    assert (await running).text == "".join(heard) == "".join(map(str, range(5000)))


@pytest.mark.parametrize("module", ["desk", "myapp.billing", "email"])
async def test_each_roster_gets_the_module_in_its_own_folder(write, hire, tmp_path, module):
    for folder in "ab":
        write(f"def handle(): return {folder!r}", f"{folder}/{module.replace('.', '/')}.py")
        assert await hire(tmp_path / folder, python=f"{module}:handle").run("bot", task()) == Answer(folder)
    assert hasattr(__import__("email"), "message_from_string")


def test_one_set_of_workers_serves_loop_after_loop(write, tmp_path):
    write("def handle(text): return text")
    workers = Workers({"bot": Agent(python="desk:handle")}, tmp_path, Http())
    assert [asyncio.run(workers.run("bot", task(text))).text for text in "ab"] == ["a", "b"]


def test_the_running_script_is_not_run_again_and_a_hung_function_does_not_keep_it_alive(write, tmp_path):
    write(
        """
        import asyncio, pathlib, time
        from rootway.adapters.http import Http
        from rootway.adapters.workers import Workers
        from rootway.contracts.workers import Agent
        from rootway.contracts.work import Task

        def handle():
            time.sleep(600)

        workers = Workers({"bot": Agent(python="desk:handle", timeout=0.05)}, pathlib.Path(__file__).parent, Http())
        task = Task(text="", thread=None, mission="m", decision="d", idempotency_key="k")
        print(asyncio.run(workers.run("bot", task)).kind)
        """
    )
    assert subprocess.check_output([sys.executable, tmp_path / "desk.py"], text=True, timeout=PATIENCE) == "timeout\n"
