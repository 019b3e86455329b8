"""The native API, with every request and response checked against the server's own OpenAPI document."""

import json

import jsonschema
import pytest
import yaml

from tests.server.chatting import user
from tests.server.roster import MISSIONS, roster

OURS = ("Chat", "Turns", "Decisions", "Missions", "Keys", "Operation")


class Checked:
    def __init__(self, served):
        self.http, self.used = served.http, set()
        self.document = self.http.get("/openapi.json").json()

    def __call__(self, method, path, body=None, status=200, query=None, **arguments):
        operation = self.document["paths"][path][method]
        if body is not None and status == 200:
            self.validate(body, operation["requestBody"]["content"]["application/json"])
        response = self.http.request(method, path.format(**arguments), json=body, params=query)
        assert response.status_code == status, response.text
        self.used.add((method, path))
        media = response.headers["content-type"].partition(";")[0]
        value = response.json() if media == "application/json" else response.text
        self.validate(value, operation["responses"]["200" if status == 200 else "default"]["content"][media])
        return value

    def validate(self, value, content):
        jsonschema.Draft202012Validator(content["schema"] | {"components": self.document["components"]}).validate(value)


@pytest.fixture
def api(served):
    return Checked(served)


def test_every_route_does_what_the_document_says(api, effects, fake):
    for visit in (routes_and_corrects, approves_and_denies, settles, gates, chats, operates):
        visit(api)
    assert effects == ["Refund order 1182", "Ship parcel 77 and crash"]
    edited = yaml.safe_dump(
        roster(fake) | {"missions": MISSIONS | {"billing": MISSIONS["billing"] | {"access": "blocked"}}}
    )
    assert api("post", "/v1/compare", {"config": edited})["different"] > 0
    assert "line" in api("post", "/v1/compare", {"config": "misions: {}"}, 422)["error"]["message"].replace(
        ":1", "line"
    )
    assert api("post", "/v1/forget", {"thread": "t"})["forgotten"] == 2
    paths = api.document["paths"]
    assert api.used == {(m, path) for path in paths for m in paths[path] if paths[path][m]["tags"][0] in OURS}


def routes_and_corrects(api):
    first = api("post", "/v1/route", {"text": "Why was I charged twice?", "thread": "t"})
    assert (first["mission"], first["disposition"]) == ("billing", "routed")
    api("post", "/v1/decisions/{id}/reply", {"reply": "Which card?"}, id=first["id"])
    assert api("get", "/v1/decisions/{id}/text", id=first["id"])["reply"] == "Which card?"
    assert api("post", "/v1/decisions/{id}/correction", {"mission": "support"}, id=first["id"])["was"] == "billing"
    assert api("post", "/v1/route", {"text": "go ahead", "thread": "t"})["mission"] == "support"
    assert api("get", "/v1/decisions/{id}", id=first["id"])["corrections"][0]["mission"] == "support"
    page = api("get", "/v1/decisions", query={"limit": 1})
    assert api("get", "/v1/decisions", query={"before": page["next"]})["decisions"] == [first]
    api("get", "/v1/decisions", status=400, query={"limit": "many"})
    api("get", "/v1/decisions/{id}", status=404, id="nothing")
    api("post", "/v1/route", {"text": "x", "thred": "t"}, 400)
    batch = api("post", "/v1/route/batch", {"texts": ["The app crashes on start", "Launch the missiles"] * 40})
    assert [decision["disposition"] for decision in batch["decisions"]] == ["routed", "blocked"] * 40
    api("post", "/v1/route/batch", {"texts": ["x"] * 1001}, 400)
    assert "/v1/route?" in api.http.post("/route").json()["error"]["message"]


def approves_and_denies(api):
    api("post", "/v1/route", {"text": "Refund order 1"})
    codes = [api("post", "/v1/run", {"text": f"Refund order {n}"})["approval"] for n in (1182, 7)]
    assert [held["request"] for held in api("get", "/v1/approvals")["approvals"]] == [
        "Refund order 1182",
        "Refund order 7",
    ]
    assert [api("post", "/v1/approvals/{id}/approve", id=codes[0])["repeated"] for _ in range(2)] == [False, True]
    api("post", "/v1/approvals/{id}/deny", id=codes[1])
    assert api("get", "/v1/approvals/{id}", id=codes[1])["status"] == "denied"
    api("post", "/v1/approvals/{id}/approve", status=409, id=codes[1])


def settles(api):
    lost = api("post", "/v1/run", {"text": "Ship parcel 77 and crash", "mission": "shipping"})
    (receipt,) = api("get", "/v1/receipts")["receipts"]
    assert (lost["status"], receipt["decision"]) == ("unknown", lost["decision"]["id"])
    api("post", "/v1/decisions/{id}/settle", {"state": "confirmed"}, id=receipt["decision"])
    assert api("get", "/v1/receipts")["receipts"] == []
    assert api("get", "/v1/decisions/{id}/result", id=receipt["decision"]) is None


def gates(api):
    for access, disposition in (("blocked", "blocked"), ("open", "routed")):
        api("put", "/v1/missions/{mission}/gate", {"access": access}, mission="翻译")
        shown = {mission["name"]: mission["gate"] for mission in api("get", "/v1/missions")["missions"]}
        assert shown["翻译"] == (None if access == "open" else access)
        assert api("post", "/v1/run", {"text": "hello", "mission": "翻译"})["decision"]["disposition"] == disposition


def chats(api):
    api("get", "/v1/models")
    api("get", "/v1/models/{model}", model="auto")
    for stream in (False, True):
        body = {"model": "auto", "messages": [user("Update my credit card")], "stream": stream}
        assert "ok from" in json.dumps(api("post", "/v1/chat/completions", body))


def operates(api):
    for path in ("/health", "/ready", "/metrics", "/openapi.json", "/v1/me", "/v1/status"):
        api("get", path)
    api("post", "/v1/reload")
    made = api("post", "/v1/keys", {"name": "ann"})
    api("delete", "/v1/keys/{id}", id=made["id"])
    assert api("get", "/v1/keys")["keys"][0]["revoked"]
    replay = api("post", "/v1/replay", {})
    assert replay["replayed"] > replay["different"] == 0
    api("post", "/v1/history/quarantine", {"since": 1, "until": 2})
