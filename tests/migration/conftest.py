import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.migration import keywords
from tests.migration.desk import Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path, str(tmp_path / "state"))
    yield desk
    for router in desk.routers:
        router.close()
    keywords.asked.clear()
    keywords.instead.clear()


@pytest.fixture
def router(desk):
    return desk.open()


@pytest.fixture
def endpoint():
    """A legacy router behind a URL. Its `answer` maps a text to a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen.append((body, self.headers["Authorization"]))
            status, reply = server.answer(body["text"])
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
