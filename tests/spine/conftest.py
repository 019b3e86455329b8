from contextlib import ExitStack

import pytest

from rootway import Router
from tests.spine.support import write_roster


@pytest.fixture
def roster(tmp_path):
    return tmp_path / "rootway.yaml"


@pytest.fixture
def open_router(roster):
    with ExitStack() as routers:

        def open_router(state=":memory:", parts=None, **changes):
            return routers.enter_context(Router.from_file(write_roster(roster, **changes), state, parts=parts))

        yield open_router


@pytest.fixture
def router(open_router):
    return open_router()
