import pytest

from rootway import Router
from tests.learning.support import write_roster


@pytest.fixture
def roster(tmp_path):
    return write_roster(tmp_path / "rootway.yaml")


@pytest.fixture
def router(roster):
    with Router.from_file(roster) as router:
        yield router
