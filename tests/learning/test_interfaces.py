"""Learning from the command line and over HTTP."""

import json
import shlex

import pytest
from click.testing import CliRunner

from rootway.cli import main
from tests.learning.support import KESTREL, KESTREL_AGAIN, teach
from tests.server.serving import running


@pytest.fixture
def rootway(roster, monkeypatch):
    monkeypatch.chdir(roster.parent)

    def rootway(line, exit_code=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return rootway


def test_correct_learn_activate_and_roll_back(rootway, roster):
    assert "empty ledger" in rootway("learn --activate", 1)
    rootway(f"try '{KESTREL}'")
    assert "Nothing to learn" in rootway("learn")
    rootway("correct billing")
    shown = rootway("learn --html packet.html")
    assert all(words in shown for words in (KESTREL, "fixes", "gates passed"))
    assert "kestrel" not in (roster.parent / "packet.html").read_text()
    assert "Activated as version 1" in rootway(shown.rpartition(": rootway ")[2])
    assert rootway(f'try "{KESTREL_AGAIN}" --json')["mission"] == "billing"
    assert "Version 1 is active" in rootway("artifacts")
    roster.write_text("missions: [")
    assert "factory baseline" in rootway("rollback --reason doubt")
    assert "nothing to roll back" in rootway("rollback", 1)
    assert rootway("parts --json") == []


def test_a_refusal_has_an_exit_status_of_its_own(rootway, router, roster):
    teach(router)
    router.route("my pay page will not load \x1b[2J")
    router.close()
    (roster.parent / "ours.jsonl").write_text(json.dumps({"text": KESTREL_AGAIN, "mission": None}))
    answer = rootway("learn --activate --holdout ours.jsonl --json", 3)
    assert (answer["status"], answer["activated"], answer["past"]["fixed"]) == ("refused", False, 1)
    inbox = rootway("inbox")
    assert ("my pay page" in inbox, "\x1b" in inbox) == (True, False)


def test_the_same_over_http(router):
    with running(router) as server:
        http = server.http
        assert http.post("/v1/learning/candidates", json={}).status_code == 409
        teach(router)
        id = http.post("/v1/learning/candidates", json={}).json()["id"]
        assert [one["status"] for one in http.get("/v1/learning/candidates").json()["candidates"]] == ["ready"]
        assert http.get(f"/v1/learning/candidates/{id}").json()["past"]["changes"][0]["label"] == "fixes"
        assert "corrected" in http.get(f"/v1/learning/candidates/{id}/report").text
        assert http.get("/v1/learning/candidates/unknown").status_code == 404

        user = server.key("ann")
        for path in (f"candidates/{id}/activate", "candidates", "rollback", "resume"):
            assert http.post(f"/v1/learning/{path}", json={}, headers=user).status_code == 403
        assert http.get("/v1/learning/inbox", headers=server.key("ops", "operator")).status_code == 403
        assert http.get("/v1/learning/inbox").json().keys() == {"reviews", "turns", "clusters", "rules"}

        assert http.post(f"/v1/learning/candidates/{id}/activate", json={}).json()["version"] == 1
        assert http.post("/v1/route", json={"text": KESTREL_AGAIN}).json()["mission"] == "billing"
        assert http.post("/v1/learning/rollback", json={}).json()["value"] is None
        assert http.post("/v1/route", json={"text": KESTREL_AGAIN}).json()["mission"] is None
        assert len(http.get("/v1/learning").json()["history"]) == 2
