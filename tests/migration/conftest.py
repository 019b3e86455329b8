import json

import pytest

from tests.endpoint import Endpoint
from tests.migration import keywords
from tests.migration.desk import Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path, str(tmp_path / "state"))
    yield desk
    for router in desk.routers:
        router.close()
    keywords.asked.clear()
    keywords.instead.clear()


@pytest.fixture
def router(desk):
    return desk.open()


@pytest.fixture
def endpoint():
    """A legacy router behind a URL. Its `answer` maps a text to a status and a body."""

    def respond(request, body):
        sent = json.loads(body)
        server.seen.append((sent, request.headers["Authorization"]))
        return server.answer(sent["text"])

    with Endpoint(respond) as server:
        server.seen = []
        yield server
