import pytest

from tests.delivery.desk import Desk


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path) as opened:
        yield opened
