"""Signing in: a key is exchanged for a session, so that the browser never keeps the key.

A session has two halves. Scripts cannot read the one in the cookie. The other comes in a header, which no other site
can make the browser send, and which other ports of the same host never see, although they do get the cookie.
"""

import hashlib
import secrets
import time
from typing import Final

from msgspec import Struct
from starlette.responses import Response

from rootway.server.api import Api
from rootway.server.call import Call
from rootway.server.errors import ApiError
from rootway.server.replies import encode
from rootway.store import sessions
from rootway.store.keys import Key

api = Api("Console")

LIFETIME: Final = 12 * 3600


class Session(Struct):
    token: str
    """Send it as X-Rootway-Session, together with the cookie."""


@api.route("POST", "/console/session", may="any", returns=Session)
def sign_in(call: Call) -> Response:
    """Open a session that acts as the bearer key for 12 hours, or until the key is revoked."""
    if not call.headers.get(b"authorization", b"").lower().startswith(b"bearer "):
        raise ApiError(401, "invalid_api_key", "a session cannot open another; send the key")
    cookie, token, now = secrets.token_urlsafe(32), secrets.token_urlsafe(32), time.time()
    seal = _seal(call, call.key)
    sessions.add(call.runtime.store.facts, _digest(cookie, token), call.key.id, seal, now, now + LIFETIME)
    response = Response(encode(Session(token)), media_type="application/json", headers={"cache-control": "no-store"})
    # A proxy may have taken the TLS off, but the browser says what it used.
    secure = call.headers.get(b"origin", b"").startswith(b"https:")
    response.set_cookie(_cookie_name(call), cookie, LIFETIME, secure=secure, httponly=True, samesite="strict")
    return response


@api.route("DELETE", "/console/session", may="any", returns=type(None))
def sign_out(call: Call) -> Response:
    """End this session, on every server."""
    if digest := _presented(call):
        with call.runtime.store.facts.transaction() as transaction:
            sessions.end(transaction, digest)
    response = Response(b"null", media_type="application/json")
    response.delete_cookie(_cookie_name(call), httponly=True, samesite="strict")
    return response


async def key_of(call: Call) -> str | None:
    db, digest = call.runtime.store.facts, _presented(call)
    if digest is None or (found := await db.soon(sessions.find, db, digest, time.time())) is None:
        return None
    id, seal = found
    await call.server.keys.refresh()
    key = call.server.keys.by_id(id)
    call.reply_headers += [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
    return id if key and _seal(call, key) == seal else None


def _presented(call: Call) -> str | None:
    if call.headers.get(b"sec-fetch-site", b"same-origin") != b"same-origin":
        return None
    token = call.header(b"x-rootway-session")
    cookie = token and call.request.cookies.get(_cookie_name(call))
    return _digest(cookie, token) if cookie and token else None


def _digest(cookie: str, token: str) -> str:
    return hashlib.sha256(f"{cookie} {token}".encode()).hexdigest()


def _seal(call: Call, key: Key) -> bytes:
    """Binds a session to the secret itself, since a new key can take the id of a revoked one."""
    return call.runtime.fingerprint(key.digest)


def _cookie_name(call: Call) -> str:
    """Named after the state, so that two consoles on one host do not sign each other out."""
    return f"rootway-{call.runtime.fingerprint('console').hex()[:8]}"
