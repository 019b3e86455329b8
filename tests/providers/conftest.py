import pytest

from rootway.adapters.http import Http
from rootway.adapters.models import Models


@pytest.fixture
async def models():
    http = Http()
    yield Models(http)
    await http.aclose()
