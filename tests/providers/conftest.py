import pytest

from rootway.adapters.http import Http
from rootway.adapters.models import Models
from tests.providers.fake import FakeProvider


@pytest.fixture
def fake():
    with FakeProvider() as provider:
        yield provider


@pytest.fixture
async def models():
    http = Http()
    yield Models(http)
    await http.aclose()
