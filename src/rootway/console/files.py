"""The console's static files. They hold no data, so they need no key."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Final

from starlette.responses import RedirectResponse, Response

from rootway.contracts.errors import NotFoundError
from rootway.server.api import Api
from rootway.server.call import Call

api = Api("Console")

STATIC: Final = Path(__file__).with_name("static")
_TYPES: Final = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
}


@api.route("GET", "/console", may="public", returns="text/html")
async def entrance(call: Call) -> Response:
    """Leads to the console."""
    return RedirectResponse("console/")


@api.route("GET", "/console/{file:path}", may="public", returns="text/html")
async def static_file(call: Call, file: str) -> Response:
    """The console's page, or one of its scripts and styles."""
    found = _files().get(file or "index.html")
    if found is None:
        raise NotFoundError("the console has no such file")
    body, headers = found
    if call.header(b"if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers)


@cache
def _files() -> dict[str, tuple[bytes, dict[str, str]]]:
    """A request only ever picks from this table, so no path that it names reaches the disk."""
    bodies = {path: path.read_bytes() for path in STATIC.rglob("*") if path.suffix in _TYPES}
    shared = {
        "content-security-policy": _policy(bodies[STATIC / "index.html"]),
        "cache-control": "no-cache",
        "cross-origin-opener-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
        "x-frame-options": "DENY",
    }
    return {
        path.relative_to(STATIC).as_posix(): (
            body,
            shared | {"content-type": f"{_TYPES[path.suffix]}; charset=utf-8", "etag": f'"{_hash(body)}"'},
        )
        for path, body in bodies.items()
    }


def _policy(page: bytes) -> str:
    """The import map has to be inline. Trusted Types make any attempt to turn a string into HTML fail."""
    (import_map,) = re.findall(rb'<script type="importmap">(.*)</script>', page)
    return (
        f"default-src 'none'; script-src 'self' 'sha256-{_hash(import_map)}'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )


def _hash(body: bytes) -> str:
    return base64.b64encode(hashlib.sha256(body).digest()).decode()
