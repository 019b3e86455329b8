import pytest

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
