"""The files in deploy/, under the programs that read them."""

import json
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import httpx

from rootway.cli.commands.serve import command as serve
from tests.postgres import free_port
from tests.server.serving import KEY, bearer, running
from tests.spine.support import DRAFT
from tests.waiting import PATIENCE, eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
FIRST_PIECE_SEEN = threading.Event()


def writer(task):
    yield "First, "
    yield "and then." if FIRST_PIECE_SEEN.wait(PATIENCE) else "but it was held back."


def accepts(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def nginx(folder, first, second):
    port, certificate = free_port(), folder / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", folder / "key.pem", "-out", certificate], check=True)
    site = (DEPLOY / "nginx.conf").read_text()
    ours = {"127.0.0.1:8000": first, "127.0.0.1:8001": second, "443": f"127.0.0.1:{port}", "/etc/rootway/tls": folder}
    for shipped, here in reversed(ours.items()):
        site = site.replace(f" {shipped}", f" {here}")
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    whole = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary}\n{site} }}"
    (folder / "nginx.conf").write_text(whole)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: accepts(port))
            trust = ssl.create_default_context(cafile=certificate)
            url = f"https://127.0.0.1:{port}"
            with httpx.Client(base_url=url, verify=trust, headers=bearer(KEY), trust_env=False, timeout=30) as http:
                yield http
        finally:
            process.terminate()


def test_nginx_passes_over_a_dead_node_and_holds_no_stream_back(open_router, tmp_path):
    agents = {"writer": {"python": "tests.cluster.test_deploy:writer", "effects": "none"}}
    router = open_router(":memory:", agents=agents, writing={"agents": ["writer"], "effects": "none"})
    with running(router) as node, nginx(tmp_path, f"127.0.0.1:{free_port()}", node.url[len("http://") :]) as http:
        body = {"model": "auto", "stream": True, "messages": [{"role": "user", "content": DRAFT}]}
        with http.stream("POST", "/v1/chat/completions", json=body) as response:
            lines = []
            for line in response.iter_lines():
                lines.append(line)
                if "First, " in line:
                    FIRST_PIECE_SEEN.set()
        assert "and then." in "".join(lines)
        assert http.post("/v1/route", json={"text": f"{DRAFT} " * 60_000}).json()["mission"] == "writing"


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "rootway.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/rootway/bin", str(Path(sys.executable).parent)))
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verdict.returncode, "rootway.service" in verdict.stderr) == (0, False), verdict.stderr


def test_the_unit_and_the_container_start_the_server_with_options_that_it_has():
    def line(name, start):
        return next(line for line in (DEPLOY / name).read_text().splitlines() if line.startswith(start))[len(start) :]

    for name, *options in (line("rootway.service", "ExecStart=").split()[1:], json.loads(line("Containerfile", "CMD"))):
        context = click.Context(serve)
        assert (name, serve.parse_args(context, options)) == ("serve", [])
        assert context.params["port"] == 8000
