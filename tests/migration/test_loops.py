"""A legacy URL that leads back to rootway, by a service that passes on nothing but the text."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.migration.desk import CHARGED, put_at
from tests.server.serving import running
from tests.waiting import PATIENCE, eventually


def stop_of(router):
    return (stop := router.migration.status().stop) and stop.condition


def lead_back(endpoint, server):
    def answer(text):
        return 200, json.dumps({"mission": route(server, text.lower()).json().get("mission")}).encode()

    endpoint.answer = answer


def route(server, text):
    return server.http.post("/v1/route", json={"text": text})


@pytest.fixture
def router(desk, endpoint):
    desk.write(python=None, http=f"http://127.0.0.1:{endpoint.server_port}/")
    return desk.open()


@pytest.mark.parametrize("stage", ["installed", "limited"])
def test_it_stops_the_migration_whether_the_url_decides_or_is_only_compared(router, endpoint, stage):
    with running(put_at(router, stage)) as server:
        lead_back(endpoint, server)
        route(server, CHARGED)
        eventually(lambda: stop_of(router) == "fallback_loop")


def test_once_it_is_known_a_turn_goes_round_only_a_few_times(router, endpoint):
    router.migration.stop("fallback_loop", "It was seen.")
    with running(router) as server:
        lead_back(endpoint, server)
        route(server, CHARGED)
    assert len(endpoint.seen) == 4


def test_users_who_say_the_same_at_once_stop_nothing(router, endpoint):
    everyone = threading.Barrier(8)

    def answer(text):
        if text == CHARGED:
            everyone.wait(PATIENCE)
        return 200, b'{"mission": "billing"}'

    endpoint.answer = answer
    with ThreadPoolExecutor(8) as pool:
        first = pool.submit(router.route, CHARGED)
        eventually(lambda: endpoint.seen)
        turns = [first, *(pool.submit(router.route, CHARGED) for _ in range(7))]
    assert ({turn.result().mission for turn in turns}, stop_of(router)) == ({"billing"}, None)
