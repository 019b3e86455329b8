"""`rootway run`, `approve` and `receipts`."""

import json

import pytest
from click.testing import CliRunner

from rootway.cli import main

REFUND = "Refund order 1182"


@pytest.fixture
def rootway(desk):
    def rootway(command, *arguments, typed=None):
        return CliRunner().invoke(
            main, [command, "--config", str(desk.path), *arguments], input=typed, catch_exceptions=False
        )

    return rootway


def test_run_prints_only_the_answer_and_exits_with_1_on_failure(desk, rootway):
    desk.write()
    desk.fake.script("ok", "drip", "stream_cut")
    good, cut = rootway("run", REFUND), rootway("run", REFUND)
    assert (good.exit_code, good.stdout, "billing, p/ok" in good.stderr) == (0, "ok from ok\n", True)
    assert (cut.exit_code, "broke off" in cut.stderr) == (1, True)
    assert json.loads(rootway("run", "--json", REFUND).stdout)["text"] == "ok from ok"


def test_a_conversation_is_one_thread(desk, rootway):
    desk.write({"agents": ["bot"], "effects": "irreversible"}, agents={"bot": desk.recorder(seen := [])})
    assert rootway("run", typed=f"{REFUND}\nyes\n").stdout.endswith("done 1\n")
    assert [task.text for task in seen] == [REFUND]


def test_approve_lists_runs_once_and_denies(desk, rootway):
    desk.write({"agents": ["bot"], "effects": "irreversible"}, agents={"bot": desk.recorder(seen := [])})
    first, second = (
        json.loads(rootway("run", "--json", text).stdout)["approval"] for text in (REFUND, "Refund order 7")
    )
    assert REFUND in rootway("approve").stdout
    assert [rootway("approve", first).stdout for _ in range(2)] == ["done 1\n"] * 2
    assert "denied" in rootway("approve", "--deny", second).stdout
    assert (rootway("approve", second).exit_code, rootway("approve", "--json").stdout.strip(), len(seen)) == (
        1,
        "[]",
        1,
    )


def test_receipts_lists_and_settles_an_unknown_outcome(desk, rootway):
    desk.write({"agents": ["bot"]}, agents={"bot": {"python": desk.function(lambda text: 1 / 0)}})
    assert rootway("run", REFUND).exit_code == 1
    (receipt,) = json.loads(rootway("receipts", "--json").stdout)
    assert receipt["decision"] in rootway("receipts").stdout
    assert rootway("receipts", "--confirmed", receipt["decision"]).stdout == "No outcome is unknown.\n"
    assert "not sent again" in rootway("run", REFUND).stdout
