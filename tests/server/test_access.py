"""Keys, roles, and who may see what."""

import json
import time

import httpx
import pytest
from click.testing import CliRunner

from rootway.cli import main
from tests.server.chatting import Window
from tests.server.serving import bearer

TURN = {"text": "Why was I charged twice?", "thread": "t"}


def test_every_route_but_health_needs_a_key(served):
    for endpoint in served.server.endpoints:
        for header in ("", "Bearer", "Bearer wrong", "Basic eDp4"):
            response = served.http.request(endpoint.method, endpoint.path, headers={"Authorization": header})
            assert response.status_code == (200 if endpoint.path == "/health" else 401), endpoint.path
    assert served.http.post("/mcp").json()["error"]["code"] == "invalid_request"
    assert served.http.get("/nowhere", headers={"Authorization": ""}).status_code == 401


def test_each_role_reaches_only_its_own_routes(served):
    probes = {
        "turn": ("POST", "/v1/route", TURN),
        "judge": ("GET", "/v1/approvals", None),
        "monitor": ("GET", "/metrics", None),
        "operate": ("GET", "/v1/keys", None),
    }
    callers = {role: served.key(f"some {role}", role) for role in ("operator", "user", "agent", "metrics")}
    callers["end user"] = callers["operator"] | {"X-Rootway-User": "ann"}
    reached = {
        who: {
            name
            for name, (method, path, body) in probes.items()
            if served.http.request(method, path, json=body, headers=headers).status_code != 403
        }
        for who, headers in callers.items()
    }
    assert reached == {
        "operator": set(probes),
        "user": {"turn", "judge"},
        "end user": {"turn", "judge"},
        "agent": {"turn"},
        "metrics": {"monitor"},
    }


@pytest.mark.parametrize("one_key", [False, True])
def test_a_user_sees_only_their_own(served, effects, one_key):
    ann, bob = ({"X-Rootway-User": n} if one_key else served.key(n, reads_text=True) for n in ("ann", "bob"))
    held = served.http.post("/v1/run", json={"text": "Refund order 1182"}, headers=ann).json()["decision"]["id"]
    for method, path, body in [
        ("GET", f"/v1/decisions/{held}", None),
        ("GET", f"/v1/decisions/{held}/text", None),
        ("GET", f"/v1/decisions/{held}/result", None),
        ("POST", f"/v1/decisions/{held}/correction", {"mission": "support"}),
        ("POST", f"/v1/decisions/{held}/reply", {"reply": "done"}),
        ("GET", f"/v1/approvals/{held}", None),
        ("POST", f"/v1/approvals/{held}/approve", None),
        ("POST", f"/v1/approvals/{held}/deny", None),
    ]:
        assert served.http.request(method, path, json=body, headers=bob).status_code == 404, path
    for listed in ("decisions", "approvals"):
        assert served.http.get(f"/v1/{listed}", headers=bob).json()[listed] == []
        assert [item["id"] for item in served.http.get(f"/v1/{listed}", headers=ann).json()[listed]] == [held]
    assert served.http.get("/v1/decisions?user=ann&principal=ann", headers=bob).json()["decisions"] == []
    window = Window(served)
    window.sent = bob
    assert "Nothing was done" in window.say(f"/why {held}")
    assert not effects


def test_reading_text_is_a_permission_of_its_own(served):
    held = served.http.post("/v1/run", json={"text": "Refund order 1182"}).json()["decision"]["id"]
    blind = served.key("auditor", "operator")
    assert served.http.get(f"/v1/decisions/{held}/text").json()["turn"] == "Refund order 1182"
    assert served.http.get(f"/v1/decisions/{held}/text", headers=blind).status_code == 403
    assert served.http.post("/v1/keys", json={"name": "me", "text": True}, headers=blind).status_code == 403
    assert served.http.get("/v1/approvals", headers=blind).json()["approvals"][0]["request"] is None
    result = served.http.post(f"/v1/approvals/{held}/approve", headers=blind).json()
    assert (result["status"], result["text"]) == ("completed", "")
    assert "order 1182" not in served.http.get(f"/v1/decisions/{held}", headers=served.key("m", "metrics")).text


def test_a_key_is_stored_hashed_and_revoked_on_every_server_at_once(start, tmp_path, any_state):
    servers = start(state=any_state), start(state=any_state)
    config = ["--state", any_state]
    made = json.loads(CliRunner().invoke(main, ["keys", "create", "ann", "--json", *config]).stdout)

    def statuses():
        return [s.http.post("/v1/route", json=TURN, headers=bearer(made["key"])).status_code for s in servers]

    assert statuses() == [200, 200]
    assert not any(made["key"].encode() in file.read_bytes() for file in tmp_path.glob("state/*"))
    assert CliRunner().invoke(main, ["keys", "revoke", made["id"], *config]).exit_code == 0
    assert statuses() == [401, 401]
    listed = CliRunner().invoke(main, ["keys", "list", *config]).stdout
    assert made["id"] in listed
    assert made["key"] not in listed


def test_keys_that_make_no_sense_are_refused(served):
    for body in (
        {"name": "operator"},
        {"name": "a\x1fb"},
        {"name": "m", "role": "metrics", "text": True},
        {"name": "a", "rate": 0},
    ):
        assert served.http.post("/v1/keys", json=body).status_code == 400
    assert served.http.get("/v1/keys").json() == {"keys": []}


def test_a_key_past_its_rate_is_told_when_to_return_and_others_go_on(served):
    slow, started = served.key("ann", rate=1), time.monotonic()
    responses = [served.http.get("/v1/models", headers=slow) for _ in range(2)]
    assert [response.status_code for response in responses] == [200, 429]
    assert responses[-1].headers["x-should-retry"] == "true"
    assert 60 - (time.monotonic() - started) <= int(responses[-1].headers["retry-after"]) <= 60
    assert served.http.get("/v1/models").status_code == 200


def test_each_turn_of_a_batch_counts_towards_the_rate_and_belongs_to_its_user(served):
    slow = served.key("ann", rate=3)

    def batch(size):
        return served.http.post("/v1/route/batch", json={"texts": ["hello"] * size, "user": "u"}, headers=slow)

    assert [decision["principal"]["user"] for decision in batch(2).json()["decisions"]] == ["u", "u"]
    assert batch(3).status_code == 429
    slow = served.key("bob", rate=3)
    assert batch(4).status_code == 400
    assert len(served.http.get("/v1/decisions").json()["decisions"]) == 2


def test_a_session_acts_as_its_key_until_that_is_revoked(served):
    made = served.http.post("/v1/keys", json={"name": "ann"}).json()

    async def from_cookie(call):
        return made["id"] if call.request.cookies.get("session") == "open" else None

    served.server.session_key = from_cookie
    with httpx.Client(base_url=served.url, cookies={"session": "open"}, trust_env=False) as browser:
        assert browser.get("/v1/me").json()["name"] == "ann"
        served.http.delete("/v1/keys/ann")
        assert browser.get("/v1/me").status_code == 401
