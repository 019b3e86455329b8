"""`rootway serve`, as a process."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from rootway import Router
from rootway.cli import main
from rootway.contracts.errors import RootwayError
from rootway.server.listening import listen
from tests.endpoint import Endpoint
from tests.server.chatting import client, user
from tests.server.serving import KEY, bearer
from tests.waiting import PATIENCE, eventually

ROOT = Path(__file__).parents[2]
CHARGED = [user("Why was I charged twice?")]
UNHURRIED = """
from rootway.cli import main
from rootway.server.pressure import Pressure

Pressure.clock = float  # It stands still, or a busy machine would make the server shed its logs and traces.
main()
"""


@contextmanager
def serving(config, *options, key=None, **variables):
    """Yields the process, and its address."""
    env = {name: value for name, value in os.environ.items() if name != "ROOTWAY_API_KEY"}
    env |= variables | {"PYTHONPATH": str(ROOT)} | ({"ROOTWAY_API_KEY": key} if key else {})
    command = [sys.executable, "-c", UNHURRIED, "serve", "--config", config, "--port", "0", *options]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


def get(url, key):
    return httpx.get(url, headers=bearer(key), timeout=PATIENCE, trust_env=False)


def test_the_first_start_makes_a_key_and_a_stop_finishes_streams_and_the_record(write_config, fake):
    config = write_config()
    fake.script("ok.cloud", "drip")
    with serving(config) as (process, url):
        key = process.stdout.readline().split()[-1]
        with client(url, key) as sdk:
            chunks = sdk.chat.completions.create(model="auto", messages=CHARGED, stream=True)
            process.terminate()
            assert [chunk.choices[0].finish_reason for chunk in chunks][-1] == "stop"
        _, log = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    (line,) = (line for line in map(json.loads, log.splitlines()) if line["event"] == "request")
    assert (line["status"], line["mission"], line["principal"]) == (200, "billing", "operator")
    assert key not in log
    assert "charged" not in log
    with Router.from_file(config) as router:
        assert [outcome.kind for outcome in router.account(line["decision"]).outcomes] == ["delivery"]
    with serving(config, key=KEY) as (process, url):
        assert [get(f"{url}/v1/me", secret).status_code for secret in (KEY, key)] == [200, 401]


@pytest.mark.slow
def test_workers_share_threads_keys_and_metrics_and_end_with_their_supervisor(write_config):
    with serving(write_config(), "--workers", "2", key=KEY) as (process, url):
        workers = set()
        eventually(lambda: workers.add(get(f"{url}/v1/status", KEY).json()["pid"]) or len(workers) == 2)
        messages = [user("/use support")]
        for _ in range(20):
            with client(url) as sdk:
                raw = sdk.chat.completions.with_raw_response.create(model="auto", messages=messages)
            assert raw.headers["x-rootway-mission"] == "support"
            messages += [raw.parse().choices[0].message.to_dict(), *CHARGED]
        counted = 'rootway_requests_total{route="/v1/chat/completions",status="200"} 20.0'
        eventually(lambda: counted in get(f"{url}/metrics", KEY).text)
        process.kill()
        process.communicate(timeout=PATIENCE)
        with pytest.raises(httpx.ConnectError):
            get(f"{url}/health", KEY)


@pytest.mark.slow
def test_a_pool_of_connections_is_spread_over_the_workers_and_the_port_is_theirs_alone(write_config):
    with serving(write_config(), "--workers", "2", key=KEY) as (_, url):
        workers = set()
        eventually(lambda: workers.add(get(f"{url}/v1/status", KEY).json()["pid"]) or len(workers) == 2)
        with pytest.raises(RootwayError, match="cannot listen"):
            listen("127.0.0.1", httpx.URL(url).port, shared=True)
        # One worker is busy at the moment when a proxy opens all of its connections.
        busy, pool = workers.pop(), [HTTPConnection(url.removeprefix("http://"), timeout=PATIENCE) for _ in range(60)]
        os.kill(busy, signal.SIGSTOP)
        try:
            for connection in pool:
                connection.request("GET", "/v1/status", headers={"Authorization": f"Bearer {KEY}"})
            time.sleep(0.5)  # Time for the other to take all that it can.
        finally:
            os.kill(busy, signal.SIGCONT)
        served = Counter(json.load(connection.getresponse())["pid"] for connection in pool)
        for connection in pool:
            connection.close()
        assert len(served) == 2
        assert min(served.values()) >= 3


@pytest.mark.slow
def test_sighup_reloads_and_spans_reach_a_collector(write_config):
    exported = []

    def collect(request, body):
        exported.append(body)
        return 200, b""

    with (
        Endpoint(collect) as collector,
        serving(write_config(), key=KEY, OTEL_EXPORTER_OTLP_ENDPOINT=collector.url) as (process, url),
    ):
        with client(url) as sdk:
            sdk.chat.completions.create(model="auto", messages=CHARGED)
        process.send_signal(signal.SIGHUP)
        assert any("reloaded" in line for line in process.stderr)
        process.terminate()
        assert process.wait(PATIENCE) == 0
    assert b"chat ok.cloud" in b"".join(exported)


def test_a_stop_just_after_the_announcement_is_clean(write_config):
    with serving(write_config(), key=KEY) as (process, _):
        process.terminate()
        assert process.wait(PATIENCE) == 0


def test_a_port_in_use_is_a_clear_error(served, tmp_path):
    port = served.url.rpartition(":")[2]
    result = CliRunner().invoke(main, ["serve", "--config", str(tmp_path / "rootway.yaml"), "--port", port])
    assert result.exit_code == 1
    assert "already in use" in result.stderr
