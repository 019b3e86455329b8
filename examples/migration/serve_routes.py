"""The router in service: semantic-router behind a URL. It runs in an environment of its own.

usage: python serve_routes.py ROUTE_FILE PORT
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from minilm import Onnx
from semantic_router import IndexedRouter, Route  # type: ignore[import-not-found]

SAVED = yaml.safe_load(Path(sys.argv[1]).read_text(encoding="utf-8"))
ROUTER = IndexedRouter(
    encoder=Onnx(),
    routes=[Route(**route) for route in SAVED["routes"]],
    confidence_threshold=SAVED["confidence_threshold"],
)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        reply = json.dumps({"mission": ROUTER(text).name}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
