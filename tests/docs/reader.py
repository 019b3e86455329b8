"""Follows a page from top to bottom in an empty folder, as its reader would.

| Block | What is done |
|---|---|
| yaml | It becomes rootway.yaml, or without `missions` is added to it. It must pass `rootway check` and the schema |
| cedar | It becomes the roster's policy |
| python | It runs, and a comment after a `print` must be printed. One that starts with `# NAME.py` is that file |
| sh, console | Each command must succeed. What a console block shows under a command must be in its output |

The roster is the README's until the page gives its own. No address on a page is ever called: port 8000 stands for the
server that the page has started, and any other port of 127.0.0.1 for a mock provider.
"""

import io
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path

import httpx
import jsonschema
import yaml
from click.testing import CliRunner

from rootway import Router
from rootway.cli import main
from rootway.cli.schema import roster_schema
from tests.docs.blocks import texts
from tests.providers.fake import FakeProvider

NOT_RUN = {
    r"(uv )?pip install|uv tool install|pipx install": "it needs a package index; the tests run with these installed",
    r"scripts/(test|qualify)|\.ci/run|pytest": "it is this suite",
    r"python -m benchmarks": "it takes minutes, and needs the public corpora",
    r"open-webui": "it is another product; tests/server/open_webui holds the requests that it sent",
}
PATIENCE = 300
ROSTER = Path("rootway.yaml")


def parsed(text):
    return yaml.load(text, yaml.CSafeLoader)


class Reader(ExitStack):
    def __init__(self, monkeypatch):
        super().__init__()
        self.setenv = monkeypatch.setenv
        self.fake = self.enter_context(FakeProvider())
        self.stand_ins = {r"^scripts/rootway": "rootway", r"0\.0\.0\.0": "127.0.0.1"}
        """What replaces each placeholder, by its pattern: a text, or a function of the match."""
        self.transcript = ""
        self._server = None
        self._first_roster = texts("README.md", "yaml")[0]
        ROSTER.write_text(self._first_roster, encoding="utf-8")
        Path(".curlrc").write_text("fail-with-body\nnoproxy = *\n")
        self.setenv("CURL_HOME", str(Path.cwd()))
        self.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        for variable in list(os.environ):
            if variable.endswith("_KEY"):
                monkeypatch.delenv(variable)

    def yaml(self, text):
        keys, present = parsed(text).keys(), ROSTER.read_text(encoding="utf-8")
        if "missions" not in keys:
            text = (self._first_roster if keys & parsed(present).keys() else present) + text
        jsonschema.validate(parsed(text), roster_schema())
        ROSTER.write_text(self._filled(text), encoding="utf-8")
        self.command("rootway check")

    def cedar(self, text):
        Path("rootway.cedar").write_text(text, encoding="utf-8")
        self.yaml("policy: rootway.cedar\n")

    def python(self, text):
        if file := re.match(r"# (\w+\.py)\n", text):
            Path(file[1]).write_text(text, encoding="utf-8")
        with ExitStack() as stack, redirect_stdout(io.StringIO()) as printed:
            names = {"__name__": "__main__"}
            if "router." in text and "router = " not in text and "as router" not in text:
                names["router"] = stack.enter_context(Router.from_file(ROSTER))
            exec(compile(self._filled(text), "the example", "exec"), names)
        self._heard(printed.getvalue(), re.findall(r"^ *print\(.*\)  # (.*)", text, re.MULTILINE))

    def sh(self, text):
        for line in text.replace("\\\n", "").splitlines():
            self.command(line)

    def console(self, text):
        for step in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            line, *shown = step.splitlines()
            self.command(line, [words.strip() for part in shown for words in part.split("…")])

    def command(self, line, shown=(), status=0):
        if not shlex.split(line, comments=True) or any(re.match(pattern, line) for pattern in NOT_RUN):
            return
        line = self._filled(line)
        program, *arguments = shlex.split(os.path.expandvars(line), comments=True)
        if program == "export":
            names = [argument.partition("=")[0] for argument in arguments if "=" in argument]
            for name in names:
                self.setenv(name, self._in_shell(f'{line}\nprintf %s "${name}"')[1])
            return
        if program == "rootway" and arguments[0] in ("serve", "demo"):
            ended, output = 0, self._start(arguments)
        elif program == "rootway" and not {">", "<", "|", "&&"} & set(arguments):
            # In this process, which saves each command a second of start-up.
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            ended, output = result.exit_code, result.output
        else:
            ended, output = self._in_shell(line)
        assert ended == status, f"{line}\n{output}"
        self._heard(output, shown)

    def _heard(self, output, shown):
        assert [words for words in shown if words not in output] == [], output
        self.transcript += output

    def _filled(self, text):
        text = re.sub(r"http://127\.0\.0\.1:(\d+)(/v1)?", self._address, text)
        for pattern, stand_in in self.stand_ins.items():
            text = re.sub(pattern, stand_in, text)
        return text

    def _address(self, match):
        if match[1] == "8000":
            assert self._server, "the page has started no server"
            return self._server + (match[2] or "")
        return self.fake.url() if match[2] else self.fake.address

    def _in_shell(self, line):
        assert not re.search(r"https?://(?!127\.0\.0\.1:)", line), f"{line} needs a stand-in, or a reason in NOT_RUN"
        command = ["bash", "-e", "-o", "pipefail", "-c", line]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)
        return done.returncode, done.stdout + (done.stderr if done.returncode else "")

    def _start(self, arguments):
        log = Path(f"{arguments[0]}.log")
        with log.open("a") as errors:
            process = subprocess.Popen(
                ["rootway", *arguments, "--port", "0"],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            )
        self.callback(_stop, process, log)
        announced = next((line for line in process.stdout if "http://" in line), None)
        assert announced, log.read_text()
        self._server = re.search(r"http://[\d.]+:\d+", announced)[0]
        if key := re.search(r"#key=([^&]+)", announced):
            self.setenv("ROOTWAY_API_KEY", key[1])
        httpx.get(f"{self._server}/health", timeout=PATIENCE, trust_env=False).raise_for_status()
        return announced


def _stop(process, log):
    process.terminate()
    try:
        process.communicate(timeout=PATIENCE)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 0, log.read_text()
