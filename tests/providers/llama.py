"""llama.cpp's real server with SmolLM2, as scripts/install-llama leaves them."""

import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

TOOLS = Path(__file__).parents[2] / ".tools"
KEY = "llama-test-key"


@contextmanager
def llama_server(context=512):
    """Yields the address of a server whose model is `smol` and whose key is KEY."""
    program, model = TOOLS / "llama/bin/llama-server", TOOLS / "smollm2.gguf"
    if not (program.exists() and model.exists()):
        raise RuntimeError("llama.cpp or its model is missing: run scripts/install-llama.")
    # One thread: more would spin against each other on a busy machine.
    options = f"--host 127.0.0.1 --port 0 -c {context} -np 1 -t 1 --temp 0 --alias smol --api-key {KEY}"
    server = subprocess.Popen(
        [program, "-m", model, *options.split()], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    )
    try:
        yield _healthy_address(server)
    finally:
        server.kill()
        server.wait()


def _healthy_address(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        for listening in psutil.Process(server.pid).net_connections("tcp"):
            address = f"http://127.0.0.1:{listening.laddr.port}"
            with suppress(OSError), direct.open(f"{address}/health", timeout=5):
                return address
        time.sleep(0.05)
    raise RuntimeError(f"llama-server did not start (exit status {server.poll()}).")
