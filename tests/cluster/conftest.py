from contextlib import ExitStack, closing

import pytest

from rootway import Router
from tests.cluster.wire import Wire
from tests.spine.support import write_roster


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def wire(database):
    with closing(Wire(database)) as proxy:
        yield proxy


@pytest.fixture
def open_router(tmp_path):
    """Each call opens another router, as another node would."""
    with ExitStack() as routers:

        def another(state, **changes):
            roster = write_roster(tmp_path / "rootway.yaml", encoder={"model": None}, **changes)
            return routers.enter_context(Router.from_file(roster, state))

        yield another
