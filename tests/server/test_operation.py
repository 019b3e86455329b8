"""Reloading, pressure, and what the server tells its operator."""

import asyncio
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import pytest
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from rootway import Router
from rootway.server import reloading
from rootway.server.pressure import ORDER, Pressure
from rootway.server.traces import Traces
from rootway.store import database
from tests.server.chatting import Window, user
from tests.server.roster import MISSIONS, mission
from tests.server.serving import KEY, bearer, running
from tests.waiting import PATIENCE, eventually

CHAT = "/v1/chat/completions"
CHARGED = {"model": "auto", "messages": [user("Why was I charged twice?")]}


def test_an_edit_is_taken_up_under_load_and_a_broken_one_is_refused(start, write_config, monkeypatch):
    monkeypatch.setattr(reloading, "EVERY", 0.05)
    served, stop = start(), threading.Event()

    def keep_asking():
        statuses = set()
        while not stop.wait(0.005):
            statuses.add(served.http.post(CHAT, json=CHARGED).status_code)
        return statuses

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            path = write_config(missions=MISSIONS | {"travel": mission("Flights.", "Book a flight to Rome")})
            eventually(lambda: "travel" in served.http.get("/v1/models").text)
            path.write_text("misions: {}\n")
            eventually(lambda: served.http.get("/v1/status").json()["config_problem"])
            assert "misions" in served.http.post("/v1/reload").json()["error"]["message"]
            assert "travel" in served.http.get("/v1/models").text
            write_config()
            eventually(lambda: not served.http.get("/v1/status").json()["config_problem"])
        finally:
            stop.set()
    assert asking.result() == {200}


def test_an_edit_made_during_start_up_is_not_missed(write_config):
    with Router.from_file(write_config()) as router:
        write_config(missions=MISSIONS | {"support": MISSIONS["support"] | {"access": "blocked"}})
        with running(router):
            eventually(lambda: router.route("@support hello").disposition == "blocked")


def test_a_loop_that_runs_late_sheds_work_until_it_has_caught_up(served):
    pressure = served.server.pressure
    pressure.clock = itertools.count(step=20).__next__
    eventually(lambda: "routing" in pressure.shed)
    assert served.http.post(CHAT, json=CHARGED).status_code == 503
    assert served.http.get("/v1/status").json()["shedding"][-1] == "routing"
    pressure.clock = lambda: 0.0
    eventually(lambda: not pressure.overloaded)
    assert served.http.post(CHAT, json=CHARGED).status_code == 200


def test_work_is_shed_in_order_and_comes_back_in_reverse():
    pressure, events = Pressure(), []
    for work, _, _ in ORDER:
        pressure.on(work, lambda shed, work=work: events.append((work, shed)))
    for percent in (*range(101), *range(100, -1, -1)):
        pressure.update(percent / 100)
    order = ["shadow", "replay", "learning", "telemetry", "enrichment", "reasoning", "routing"]
    assert events == [(work, True) for work in order] + [(work, False) for work in reversed(order)]


def test_a_full_server_answers_503_and_governs_until_then(start, fake):
    served = start(server={"max_requests": 10})
    fake.script("ok.cloud", *["stall"] * 10)
    streaming = served.http.build_request("POST", CHAT, json=CHARGED | {"stream": True})
    streams = [served.http.send(streaming, stream=True) for _ in range(9)]
    eventually(lambda: served.router.runtime.shedding)
    assert served.http.post("/v1/replay").status_code == 503
    assert served.http.post(CHAT, json={"model": "auto", "messages": [user("Launch the missiles")]}).status_code == 403
    served.wait_until_idle(but=9)
    assert "needs approval" in Window(served).say("Refund order 1182")
    served.wait_until_idle(but=9)
    streams.append(served.http.send(streaming, stream=True))
    refused = served.http.post(CHAT, json=CHARGED)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert [served.http.get(path).status_code for path in ("/ready", "/health", "/metrics")] == [503, 200, 200]
    assert served.http.put("/v1/missions/support/gate", json={"access": "blocked"}).status_code == 200
    for stream in streams:
        stream.close()
    eventually(lambda: not served.server.pressure.shed)
    assert served.http.post(CHAT, json=CHARGED).status_code == 200


def test_metrics_and_traces_follow_a_turn_and_hold_no_text(start, fake):
    spans = InMemorySpanExporter()
    served = start()
    traces = Traces(served.server, spans)
    fake.script("ok.cloud", "server_error")
    trace = "0af7651916cd43dd8448eb211c80319c"
    served.http.post(CHAT, json=CHARGED | {"user": "ann"}, headers={"traceparent": f"00-{trace}-b7ad6b7169203331-01"})
    served.wait_until_idle()
    served.http.get("/charged")
    exposed = served.http.get("/metrics").text
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(exposed)
        for sample in family.samples
    }
    assert samples["rootway_requests_total", CHAT, "200"] == 1
    assert sum(n for key, n in samples.items() if key[:2] == ("rootway_decisions_total", "billing")) == 1
    assert samples["rootway_model_calls_total", "answered", "home", "ok.home"] == 1
    assert samples[("rootway_markers_refused",)] == 0
    traces.provider.force_flush()
    traced = [json.loads(span.to_json()) for span in spans.get_finished_spans()]
    ours = {span["name"]: span for span in traced if span["context"]["trace_id"] == f"0x{trace}"}
    assert ours[f"POST {CHAT}"]["attributes"]["rootway.mission"] == "billing"
    assert [ours[f"chat ok.{name}"]["status"]["status_code"] for name in ("cloud", "home")] == ["ERROR", "UNSET"]
    assert not any(secret in exposed + json.dumps(traced) for secret in ("charged", '"ann"', KEY))


def test_a_locked_store_stalls_no_open_stream(served, fake, monkeypatch):
    def never_give_up(attempt, failure, patience, *more, retry=database._retry):
        return retry(attempt, failure, PATIENCE if patience == database.PATIENCE else patience, *more)

    monkeypatch.setattr(database, "_retry", never_give_up)
    fake.script("ok.cloud", "drip")
    request = served.http.build_request("POST", CHAT, json=CHARGED | {"stream": True})
    lines = served.http.send(request, stream=True).iter_lines()
    events = (json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data: {"))
    said = itertools.accumulate(event["choices"][0]["delta"].get("content") or "" for event in events)
    with ThreadPoolExecutor(1) as pool:
        with served.router.runtime.store.facts.transaction():
            waiting = pool.submit(Window(served).say, "/use support")
            assert "ok from ok.cloud" in said
            assert not waiting.done()
        assert "support" in waiting.result()
    # The stream's end waits for a write of its own: the reply's place in its thread.
    assert "data: [DONE]" in list(lines)


@pytest.mark.slow
async def test_a_thousand_streams_at_once(served, fake):
    fake.script("ok.cloud", *["stall"] * 1000)
    body = CHARGED | {"stream": True, "model": "billing"}
    connector = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(served.url, connector=connector, headers=bearer(KEY)) as session:
        streams = await asyncio.gather(*(session.post(CHAT, json=body) for _ in range(1000)))
        assert {stream.status for stream in streams} == {200}
        assert served.server.in_progress == 1000
    await asyncio.to_thread(eventually, lambda: served.server.in_progress == 0)
