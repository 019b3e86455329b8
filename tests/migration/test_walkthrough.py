"""The commands of docs/migration.md, as the page has them."""

import os
import re
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from rootway import Router
from rootway.cli import main

ROOT = Path(__file__).parents[2]
START, *STEPS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/migration.md").read_text(encoding="utf-8"), re.DOTALL)
URL = "http://127.0.0.1:8100"

OLD_ROUTER = """
WORDS = {"billing": "charge refund invoice pay", "account": "password log account", "shipping": "parcel deliver order"}

def route(text):
    return next((name for name, words in WORDS.items() if any(w in text.lower() for w in words.split())), None)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/migration", tmp_path / "work"))
    return Path.cwd()


def check_the_end(folder, output):
    owners = re.findall(r"^(?:legacy|rootway) decided .*", output, re.MULTILINE)
    assert [re.findall("legacy|rootway", line) for line in owners] == [["legacy"], ["legacy", "rootway"], ["rootway"]]
    assert "The debt register is empty." in output
    assert "The system has become simpler." in output
    with Router.from_file(folder / "rootway.yaml") as router:
        receipts = router.migration.receipts()
        stages = [receipt.moves[0].after for receipt in receipts]
        assert stages == ["shadow", "limited", "shadow", "limited", "production", "retired"]
        assert router.migration.packet(receipts[-2].promotion).comparison is not None
        assert (router.route("Where is my parcel?").mandate, router.replay().different) == (None, 0)
    regression = CliRunner().invoke(main, ["eval", "old-router/regression.jsonl", "--json"])
    assert '"every_case_ran"' in regression.output


def test_from_a_plain_function(folder, capsys):
    (folder / "old_router.py").write_text(OLD_ROUTER)
    output = ""
    for line in "".join(STEPS).replace(URL, "old_router:route").splitlines():
        program, *arguments = shlex.split(line)
        if program == "rootway":
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
            output += result.output
        elif program == "python":
            runpy.run_path(*arguments)
            output += capsys.readouterr().out
        elif program != "kill":
            subprocess.run(line, shell=True, check=True)
    check_the_end(folder, output)


@pytest.mark.slow
def test_from_semantic_router(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        script = "".join([START, *STEPS]).replace("8100", str(free.getsockname()[1]))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with (folder / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-ec", script], env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        assert shell.wait(1200) == 0, (folder / "output").read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)
    check_the_end(folder, (folder / "output").read_text())
