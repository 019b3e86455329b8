"""HTTP agents on a loopback port, one at each path."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeAgents(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tasks: list[tuple[str, dict]] = []
        self.failing: set[str] = set()
        self.markers: dict[str, list] = {}
        self.seconds = 0.0
        self.may_answer = threading.Event()
        self.may_answer.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reached(self) -> list[str]:
        """Who was given a task since the last call."""
        tasks, self.tasks = self.tasks, []
        return [name for name, _ in tasks]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        agents, name = self.server, self.path[1:]
        agents.tasks.append((name, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        agents.may_answer.wait(60)
        time.sleep(agents.seconds)
        body = json.dumps({"text": name, "markers": agents.markers.get(name, [])}).encode()
        self.send_response(500 if name in agents.failing else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
