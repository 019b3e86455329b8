import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from rootway import Router
from tests.environment.rosters import work, write_roster
from tests.server.serving import running


@pytest.fixture
def served(tmp_path):
    with (
        Router.from_file(write_roster(tmp_path, colony={"markers_per_minute": 5})) as router,
        running(router) as served,
    ):
        yield served


def test_an_agent_reads_and_places_markers_with_its_own_key(served):
    http, ada, bo = served.http, served.key("ada", "agent"), served.key("bo", "agent")
    note = {"type": "opportunity.found", "region": "mission/summaries", "intensity": 1, "payload": {"doc": 7}}
    placed = http.post("/v1/markers", json=note, headers=ada).json()
    assert (placed["placed_by"], placed["intensity"]) == ("ada", 0.8)

    def payloads(key):
        return [
            marker["payload"] for marker in http.get("/v1/markers?type=opportunity.*", headers=key).json()["markers"]
        ]

    assert payloads(bo) == payloads(None) == [{"doc": 7}]
    assert (
        payloads(served.key("grafana", "metrics")) == payloads(served.key("olga", "operator", reads_text=False)) == [{}]
    )
    assert payloads(served.key("watcher", "agent")) == []
    address = {"type": note["type"], "region": note["region"]}
    assert [http.delete("/v1/markers", params=address, headers=key).status_code for key in (bo, ada, ada)] == [
        403,
        200,
        404,
    ]


def test_refusals(served):
    http, ada = served.http, served.key("ada", "agent")
    for body, key, status in [
        ({"type": "path.hot", "intensity": -1}, ada, 400),
        ({"type": "path.hot", "placed_by": "bo"}, ada, 400),
        ({"type": "path.warm"}, ada, 400),
        ({"type": "path.hot", "payload": {"k": "x" * 100_000}}, ada, 400),
        ({"type": "path.hot", "region": "nowhere"}, ada, 404),
        ({"type": "path.hot", "region": "mission/monitoring"}, ada, 403),
        ({"type": "path.hot", "region": "workspace"}, served.key("app"), 403),
        ({"type": "path.hot"}, served.key("stranger", "agent"), 403),
        *[({"type": "path.hot"}, ada, 200)] * 5,
        ({"type": "path.hot"}, ada, 429),
    ]:
        assert http.post("/v1/markers", json=body, headers=key).status_code == status, body
    assert http.put("/v1/agents/bo/standing", json={"standing": "quarantined"}, headers=ada).status_code == 403
    assert (
        http.post("/v1/agents/ada/outcomes", json={"capability": "summaries", "success": True}, headers=ada).status_code
        == 403
    )
    for path in (
        "markers?min_intensity=nan",
        "markers?limit=0",
        "agents/ada/history?seconds=nan",
        "colony/events?kind=x",
    ):
        assert http.get(f"/v1/{path}").status_code == 400


def test_the_operator_watches_and_steers(served):
    http = served.http
    work(served.router)
    ada = http.post("/v1/agents/ada/outcomes", json={"capability": "summaries", "success": False}).json()
    assert (ada["skills"][0]["successes"], ada["skills"][0]["failures"]) == (1, 1)
    assert http.get("/v1/agents/ada/history?seconds=60").json()["capabilities"]["summaries"][-1]["weight"] < 1
    regions = {region["id"]: region for region in http.get("/v1/regions").json()["regions"]}
    assert regions["capability/summaries/agent/ada"]["heat"]["danger.error_prone"] == pytest.approx(0.24, abs=0.02)

    saved = http.get("/v1/markers/snapshot").json()
    assert http.post("/v1/agents/bo/violations").json()["violations"] == 1
    assert "danger.untrusted" not in http.put("/v1/markers/snapshot", json=saved).text
    http.put("/v1/agents/bo/standing", json={"standing": "quarantined", "reason": "audit"})
    assert [agent["standing"] for agent in http.get("/v1/agents").json()["agents"]][:2] == ["active", "quarantined"]
    assert http.put("/v1/agents/bo/standing", json={"standing": "active"}).json()["violations"] == 0
    events = http.get("/v1/colony/events?kind=violation,released&agent=bo").json()["events"]
    assert [event["kind"] for event in events] == ["released", "violation"]


async def test_markers_as_mcp_tools(served):
    async with (
        httpx2.AsyncClient(headers=served.key("ada", "agent"), trust_env=False) as http,
        Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client,
    ):
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "read_markers",
            "place_marker",
            "remove_marker",
        ]
        await client.call_tool("place_marker", {"type": "resource.depleted", "intensity": 0.7})
        (marker,) = (await client.call_tool("read_markers", {"region": "agent/ada"})).structured_content["markers"]
        assert marker["placed_by"] == "ada"
        assert work(served.router) == "bo"
        refused = await client.call_tool("place_marker", {"type": "quality.high", "permanent": True})
        assert refused.is_error
        assert "always decay" in refused.content[0].text
        assert not (await client.call_tool("remove_marker", {"type": "resource.depleted"})).is_error
        assert served.router.colony.markers.read("agent/ada") == []
    assert served.http.post("/mcp", json={}, headers={"Authorization": "Bearer wrong"}).status_code == 401
