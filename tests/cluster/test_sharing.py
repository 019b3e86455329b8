"""Two routers on one PostgreSQL act as one, at a bounded cost in round trips."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rootway.contracts.config import Retention
from rootway.contracts.errors import InputError
from rootway.contracts.turn import Principal
from rootway.runtime.retention import prune
from rootway.store import fleet, leases, schema
from tests.cluster.nodes import CLERK
from tests.server.serving import bearer, running
from tests.spine.support import DRAFT, MEDICAL, REFUND, RESTART
from tests.waiting import eventually

CHAT = "/v1/chat/completions"
DAY = 86_400
TERMS = {
    "billing": {"effects": "irreversible", "agents": ["clerk"]},
    "servers": {"effects": "reversible", "agents": ["clerk"]},
    "agents": CLERK,
}


@pytest.fixture
def pair(open_router, database, fake):
    terms = TERMS | {"providers": {"cloud": fake.settings("ok")}}
    with running(open_router(database, **terms)) as first, running(open_router(database, **terms)) as second:
        yield first, second


def chat(node, messages, text):
    """Adds the turn and its reply to `messages`, as a chat window does."""
    messages.append({"role": "user", "content": text})
    response = node.http.post(CHAT, json={"model": "auto", "messages": messages})
    messages.append({"role": "assistant", "content": response.json()["choices"][0]["message"]["content"]})
    return response.headers


def test_a_chat_without_a_thread_header_goes_on_at_any_node(pair):
    first, second = pair
    messages = []
    start = chat(first, messages, DRAFT)
    chat(second, messages, REFUND)
    approved = chat(first, messages, "yes")
    assert messages[-1]["content"] == f"Done under {approved['x-rootway-decision']}."
    edited, trimmed = chat(second, messages[:2], "go ahead"), chat(first, messages[2:], "and then?")
    assert [turn["x-rootway-mission"] for turn in (edited, trimmed)] == ["writing", "billing"]
    assert {turn["x-rootway-thread"] for turn in (approved, edited, trimmed)} == {start["x-rootway-thread"]}


def test_a_key_works_and_stops_working_on_every_node_once_that_is_acknowledged(pair):
    first, second = pair
    second.http.get("/v1/me")
    key = first.http.post("/v1/keys", json={"name": "ann"}).json()
    assert second.http.get("/v1/me", headers=bearer(key["key"])).status_code == 200
    first.http.delete(f"/v1/keys/{key['id']}")
    assert second.http.get("/v1/me", headers=bearer(key["key"])).status_code == 401


def test_a_block_bites_on_a_turn_that_another_node_has_begun(open_router, database, monkeypatch):
    first, second = open_router(database), open_router(database)
    fingerprint = second.runtime.fingerprint
    monkeypatch.setattr(second.runtime, "fingerprint", lambda t: first.gate("writing", "blocked") or fingerprint(t))
    assert second.route(DRAFT, "t").disposition == "blocked"


def test_quarantine_weights_and_markers_reach_the_other_node(open_router, database):
    first, second = open_router(database, **TERMS), open_router(database, **TERMS)
    fresh = second.colony.agent("clerk").skills
    assert first.run(RESTART).status == "completed"
    eventually(lambda: [s.weight for s in second.colony.agent("clerk").skills] != [s.weight for s in fresh])
    first.colony.markers_as(Principal("operator", "operator")).place("x.note", "workspace")
    assert eventually(lambda: second.colony.markers_as("clerk").read(type="x.note"))
    first.colony.quarantine("clerk")
    assert second.run("restart the mail server").status == "failed"


def test_a_provider_that_fails_one_node_is_spared_by_the_other(open_router, database, fake):
    cheap = fake.settings(name="cheap") | {"models": {"quota": {"cost": {"input": 0.1, "output": 0.1}}}}
    dear = fake.settings(name="dear") | {"models": {"ok": {"cost": {"input": 9, "output": 9}}}}
    first, second = (open_router(database, providers={"cheap": cheap, "dear": dear}) for _ in range(2))
    assert first.run(DRAFT).status == "completed"
    eventually(lambda: fleet.standings(second.runtime.store.facts))
    assert (second.run(DRAFT).status, fake.count("quota")) == ("completed", 1)


def test_of_many_nodes_one_gets_each_round_of_a_job(open_router, database):
    db = open_router(database).runtime.store.facts
    with ThreadPoolExecutor(10) as pool:
        for now in (0, 60):
            assert sum(pool.map(lambda at: leases.claim(db, "job", at, 60), [now] * 40)) == 1


def test_the_longest_ids_fit_an_index(open_router, database):
    router, chance = open_router(database), random.Random(1)

    def id(length):
        return "".join(chr(chance.randrange(0x20000, 0x2A6DF)) for _ in range(length))

    who, thread = Principal(id(128), "user", id(256)), id(256)
    router.route("/use writing", thread, principal=who)
    assert router.route(REFUND, thread, principal=who).mission == "writing"
    assert router.runtime.recorder.flush()
    with pytest.raises(InputError, match="1,024 bytes"):
        router.route(REFUND, id(257))


def test_pruning_leaves_nothing_that_grows_with_traffic(open_router, any_state, fake):
    priced = fake.settings() | {"models": {"ok": {"cost": {"input": 9, "output": 9}}}}
    router = open_router(any_state, **TERMS, providers={"cloud": priced})
    router.approve(router.run(REFUND, "t").decision)
    assert router.run(MEDICAL, "t", idempotency_key="k").cost
    router.delivery.fleet.share()
    router.runtime.recorder.flush()
    store, tables = router.runtime.store, schema.full_metadata().tables

    def filled():
        growing = ("approvals", "content", "decisions", "outcomes", "provider_spend", "receipts", "threads")
        with store.facts.session() as facts, store.texts.session() as texts:
            return {n for n in growing for db in (facts, texts) if db.execute(f"SELECT 1 FROM {tables[n].name}")}

    list(prune(store, Retention(record_days=30), time.time()))
    assert len(filled()) == 7
    list(prune(store, Retention(record_days=30), time.time() + 100 * DAY))
    assert filled() == set()
