"""`rootway demo`, as a newcomer runs it."""

import os
import re
import signal
import subprocess
import sys

import httpx

from tests.server.serving import bearer
from tests.waiting import PATIENCE, eventually


def has_something_of_everything(figures):
    seen = figures["dispositions"].keys()
    return figures["cost"] and figures["corrected"] and {"routed", "blocked", "authorization_required"} <= seen


def test_the_demo_comes_alive_by_itself_and_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "rootway", "demo", "--port", "0"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line for line in demo.stdout if "#key=" in line)
            address, key = re.search(r"(http://\S+)/console/#key=([\w-]+)", link).groups()
            with httpx.Client(base_url=address, headers=bearer(key), trust_env=False, timeout=PATIENCE) as http:
                assert "<title>rootway</title>" in http.get("/console/").text
                eventually(lambda: http.get("/v1/learning/candidates").json()["candidates"])
                eventually(lambda: has_something_of_everything(http.get("/v1/statistics?window=1h").json()))
                eventually(lambda: http.get("/v1/approvals").json()["approvals"])
                eventually(lambda: http.get("/v1/receipts").json()["receipts"])
                assert [receipt["state"] for receipt in http.get("/v1/receipts").json()["receipts"]] == ["unknown"]
                chat = {"model": "auto", "stream": True, "messages": [{"role": "user", "content": "My brakes squeal"}]}
                assert "A scripted reply" in http.post("/v1/chat/completions", json=chat).text
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert not list(tmp_path.iterdir())
