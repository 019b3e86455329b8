"""Who a session acts as, what ends it, and what another site can do with it."""

import time

import httpx
import pytest

from rootway import Router, console
from rootway.console import sessions
from rootway.contracts.turn import Principal
from rootway.store import keys
from rootway.store import sessions as stored
from tests.server.serving import KEY, NO_TLS, bearer, running
from tests.waiting import PATIENCE

ROSTER = "missions: {billing: {description: Invoices}, support: {description: Faults}}\nencoder: {model: null}\n"


@pytest.fixture
def roster(tmp_path):
    (tmp_path / "rootway.yaml").write_text(ROSTER)
    return tmp_path / "rootway.yaml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("sessions") / "rootway.yaml"
    path.write_text(ROSTER)
    with Router.from_file(path) as router, running(router, console.install) as server:
        yield server


def send(server, path="/v1/me", method="GET", headers=None):
    return httpx.request(method, server.url + path, headers=headers, trust_env=False, timeout=PATIENCE, verify=NO_TLS)


def sign_in(server, headers):
    response = send(server, "/console/session", "POST", headers)
    return {"Cookie": response.headers["set-cookie"].partition(";")[0], "X-Rootway-Session": response.json()["token"]}


def test_a_session_works_on_every_server_until_it_or_its_key_ends(roster, any_state):
    with (
        Router.from_file(roster, any_state) as first,
        Router.from_file(roster, any_state) as second,
        running(first, console.install) as one,
        running(second, console.install) as other,
    ):
        ann = one.key("ann")
        left, kept = sign_in(one, ann), sign_in(one, ann)
        assert send(other, headers=left).json()["name"] == "ann"
        assert send(other, "/v1/statistics", headers=left).status_code == 403
        send(other, "/console/session", "DELETE", left)
        assert [send(one, headers=session).status_code for session in (left, kept)] == [401, 200]
        one.http.delete("/v1/keys/ann")
        assert send(other, headers=kept).status_code == 401


def test_a_new_key_with_a_revoked_keys_id_revives_no_session(server):
    db, who = server.router.runtime.store.facts, Principal("kim", "operator")
    session = sign_in(server, bearer(keys.issue(db, who, id="reused")[1]))
    keys.revoke(db, "reused")
    keys.issue(db, who, id="reused")
    assert send(server, headers=session).status_code == 401


def test_a_session_expires_and_cannot_renew_itself(server, monkeypatch):
    assert send(server, "/console/session", "POST", sign_in(server, bearer(KEY))).status_code == 401
    monkeypatch.setattr(sessions, "LIFETIME", 0)
    assert send(server, headers=sign_in(server, bearer(KEY))).status_code == 401


def test_what_another_site_can_make_a_browser_send_is_refused(server):
    session = sign_in(server, bearer(KEY))
    assert send(server, "/v1/reload", "POST", session | {"Sec-Fetch-Site": "same-origin"}).status_code == 200
    for forged in (
        {"Cookie": session["Cookie"]},
        {"X-Rootway-Session": session["X-Rootway-Session"]},
        session | {"X-Rootway-Session": sign_in(server, server.key("eve"))["X-Rootway-Session"]},
        session | {"Sec-Fetch-Site": "cross-site"},
        session | {"Sec-Fetch-Site": "same-site"},
    ):
        assert send(server, "/v1/reload", "POST", forged).status_code == 401
    preflight = send(server, "/v1/reload", "OPTIONS", {"Access-Control-Request-Headers": "x-rootway-session"})
    assert not any(name.startswith("access-control") for name in preflight.headers)


@pytest.mark.parametrize(("origin", "secure"), [("http://desk.test", False), ("https://desk.test", True)])
def test_the_cookie_is_out_of_reach(server, origin, secure):
    cookie = send(server, "/console/session", "POST", bearer(KEY) | {"Origin": origin}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and KEY not in cookie
    assert ("; Secure" in cookie) == secure


def test_a_key_keeps_only_its_newest_sessions(roster, any_state):
    with Router.from_file(roster, any_state) as router:
        db, now = router.runtime.store.facts, time.time()
        stored.add(db, "other", "another key", b"", now, now + 1)
        for number in range(stored.MAX_A_KEY + 1):
            stored.add(db, str(number), "key", b"", now, now + 60 + number)
        assert [bool(stored.find(db, digest, now)) for digest in ("0", "1", "other")] == [False, True, True]


def test_only_the_static_files_are_public(server):
    assert send(server, "/console").headers["location"] == "console/"
    page = send(server, "/console/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert send(server, "/console/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    for name in ("missing.js", "..%2Ffiles.py", "%2e%2e/demo/rootway.yaml", "%00"):
        assert send(server, f"/console/{name}").status_code == 404
    for path in ("/v1/statistics", "/v1/statistics/missions", "/v1/providers", "/v1/config", "/v1/excerpts?ids=0"):
        assert send(server, path).status_code == 401
        assert send(server, path, headers=server.key("ann")).status_code == 403
        assert path.partition("?")[0] in server.http.get("/openapi.json").json()["paths"]
