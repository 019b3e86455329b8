"""The commands that route, explain, correct, replay and forget."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from rootway.cli import main
from rootway.cli.options import config_option, follow_up, state_option
from rootway.runtime import core
from rootway.runtime.live import LiveState
from tests.spine.support import MISSIONS, REFUND, RESTART, write_roster


@pytest.fixture
def roster(tmp_path):
    return tmp_path / "rootway.yaml"


@pytest.fixture
def rootway(roster, monkeypatch):
    write_roster(roster, health={"access": "approval", "reply": "Booked."})
    monkeypatch.chdir(roster.parent)

    def rootway(line, input=None, exit_code=0):
        result = CliRunner().invoke(main, shlex.split(line), input=input, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout) if "--json" in line and not exit_code and not input else result.output

    return rootway


def test_try_then_why_correct_and_replay(rootway, roster):
    decision = rootway(f"try '{REFUND}' --json")
    assert (decision["mission"], decision["disposition"]) == ("billing", "routed")
    assert (roster.parent / ".rootway").is_dir()
    assert REFUND not in rootway("why")
    assert rootway(f"why {decision['id']} --text --json")["text"] == {"turn": REFUND}
    rootway(f"correct {decision['id']} writing")
    assert rootway("why --json")["corrections"][0]["mission"] == "writing"
    assert "Routed to writing" in rootway(f"try {REFUND}")
    assert rootway("replay --json").items() >= {"replayed": 2, "different": 0}.items()
    assert "billing    writing      1" in rootway("memory")
    assert rootway("memory --quarantine 1h 0s --json")["confusions"] == []
    assert len(rootway("memory --lift 1 --json")["confusions"]) == 1


def test_piped_lines_are_one_thread_and_a_dash_is_one_turn(rootway):
    lines = rootway("try --json", input=f"\ufeff{REFUND}\r\n\r\ngo ahead\r\n").splitlines()
    assert [json.loads(line)["mission"] for line in lines] == ["billing", "billing"]
    assert len(rootway("try - --json", input=f"{REFUND}\ngo ahead\n").splitlines()) == 1


def test_a_batch_gives_one_line_for_each_and_shares_no_thread(rootway):
    lines = rootway("try --batch", input=f"{REFUND}\n\n{RESTART}\n").splitlines()
    assert [line.split("\t")[0] for line in lines] == ["billing", "-", "servers"]
    assert json.loads(rootway("try --batch --json", input=REFUND))["thread"] is None
    assert rootway("try --batch", input=f"{REFUND}\r\n".encode("utf-16")).startswith("billing\trouted")


def test_a_terminal_that_lacks_a_character_gets_it_spelt_out(rootway):
    rootway("try hello --thread 翻译")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u7ffb\u8bd1" in subprocess.check_output([sys.executable, "-m", "rootway", "decisions"], env=environment)


def test_help_lists_each_command_once_and_a_slip_is_met_with_the_name(rootway):
    listed = re.findall(r"^  (\w+)  ", rootway("--help"), re.MULTILINE)
    assert sorted(listed) == main.list_commands(None)
    assert "Did you mean 'check'?" in rootway("chek", exit_code=2)


def test_replay_against_shows_the_turns_that_would_move(rootway, roster):
    rootway(f"try {RESTART}")
    write_roster(
        roster.with_name("next.yaml"), servers={"description": "Roses.", "examples": []}, writing=MISSIONS["servers"]
    )
    shown = rootway("replay --against next.yaml")
    assert "routed differently: 1 of 1" in shown
    assert RESTART in shown


def test_gate_approve_and_deny(rootway):
    assert rootway("gate billing blocked --json") == {"billing": "blocked"}
    assert rootway(f"try '{REFUND}' --json")["disposition"] == "blocked"
    first, second = (rootway(f"run '@health book visit {n}' --json")["approval"] for n in (1, 2))
    assert [shown["request"] for shown in rootway("approve --json")] == ["@health book visit 1", "@health book visit 2"]
    assert "Booked." in rootway(f"approve {first}")
    rootway(f"approve {second} --deny")
    assert "already denied" in rootway(f"approve {second}", exit_code=1)


def test_users_text_stays_text_in_a_terminal_and_a_spreadsheet(rootway):
    rootway("try 'refund \x1b[2J order' --thread '=1+1'")
    assert "\\x1b[2J" in rootway("why --text")
    assert next(csv.DictReader(io.StringIO(rootway("decisions --export csv"))))["thread"] == "'=1+1"
    assert json.loads(rootway("decisions --export jsonl --since 1h"))["outcomes"] == []
    assert "No decision matches" in rootway("decisions --mission writing")


def test_commands_that_decide_nothing_load_no_model(rootway, monkeypatch):
    rootway(f"try {REFUND} --thread t")
    monkeypatch.setattr("rootway.runtime.compiling.compile_scorers", None)
    for line in ("correct writing", "gate billing blocked", "receipts", "approve", "memory", "agents", "markers"):
        rootway(line)
    assert rootway("forget --thread t --json") == {"forgotten": 1}


def test_forget(rootway):
    rootway(f"try {REFUND} --thread t")
    assert rootway("forget --older-than 7d --json") == {"forgotten": 0}
    assert rootway("forget --thread t --json") == {"forgotten": 1}
    assert "no longer kept" in rootway("why --text")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("why", "nothing has been recorded"),
        ("try hello --config missing.yaml", "no such file"),
        ("try hello --state mysql://x", "postgresql://"),
        ("try hello --state rootway.yaml", "cannot keep state"),
        ("correct billing", "no decision"),
        ("forget --thread t --state typo", "nothing has been recorded"),
        ("gate billing blocked --state typo", "nothing has been recorded"),
        ("forget", "say what to forget"),
    ],
)
def test_an_error_names_its_cause(rootway, line, cause):
    assert cause in rootway(line, exit_code=1)


def test_check_names_a_mission_that_no_worker_could_answer(rootway, roster):
    cloud = {"api": "openai", "url": "http://127.0.0.1:9/v1", "models": {"m": {}}}
    write_roster(
        roster,
        providers={"cloud": cloud},
        agents={"bot": {"python": "a:b"}},
        health={"data": "local_only", "agents": ["bot"]},
        writing={"needs": "frontier"},
    )
    health_or_writing = [warning.split()[1] for warning in rootway("check --json")["warnings"]]
    assert sorted(health_or_writing) == ["health", "writing"]


def test_replay_refuses_a_mistyped_state(rootway):
    assert "nothing has been recorded" in rootway("replay --state typo", exit_code=1)


def test_a_suggested_command_works_as_printed(rootway, roster):
    roster.rename(roster.with_name("my roster.yaml"))
    held = rootway("run --config 'my roster.yaml' --state kept --mission health Book a check-up")
    assert "Booked." in rootway(re.search("From the shell: rootway (.*)", held)[1])


def test_a_suggested_command_shows_no_database_password():
    @click.command()
    @config_option
    @state_option
    def suggest(**_):
        click.echo(follow_up("approve", "AB12CD"))

    said = CliRunner().invoke(suggest, ["--state", "postgresql://ann:secret@db/rootway"]).output
    assert said == "rootway approve --state URL AB12CD\n"


@pytest.mark.parametrize("line", [f"try {REFUND}", "run --mission health hello"])
def test_loading_the_models_is_not_counted_as_part_of_the_first_turn(rootway, monkeypatch, line):
    order = []
    for owner, name in ((LiveState, "_compile"), (core, "route_turn")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, real=real, name=name: order.append(name) or real(*args))
    rootway(line)
    assert order == ["_compile", "route_turn"]


def test_an_empty_listing_says_so(rootway):
    rootway("gate")
    assert rootway("keys list") == "No key is stored.\n"
    assert rootway("memory") == "Nothing has been derived from history yet.\n"
    rootway(f"try {REFUND}")
    assert "not an alias" in rootway("decisions --mission Billing")


def test_a_marker_is_not_placed_in_a_mistyped_state(rootway):
    assert "nothing has been recorded" in rootway("markers place x.note workspace --state typo", exit_code=1)
