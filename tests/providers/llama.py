"""llama.cpp's real server with SmolLM2, as scripts/install-llama leaves them."""

import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"
KEY = "llama-test-key"


@contextmanager
def llama_server(context=512):
    """Yields the address of a server whose model is `smol` and whose key is KEY."""
    program, model = TOOLS / "llama/bin/llama-server", TOOLS / "smollm2.gguf"
    if not (program.exists() and model.exists()):
        raise RuntimeError("llama.cpp or its model is missing: run scripts/install-llama.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # One thread: more would spin against each other on a busy machine.
    options = f"--host 127.0.0.1 --port {port} -c {context} -np 1 -t 1 --temp 0 --alias smol --api-key {KEY}"
    server = subprocess.Popen(
        [program, "-m", model, *options.split()], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    )
    try:
        _await_health(server, f"http://127.0.0.1:{port}/health")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _await_health(server, url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return direct.open(url, timeout=5).close()
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"llama-server did not start (exit status {server.poll()}).")
