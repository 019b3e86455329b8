import pytest

from rootway.contracts.chat import ChatRequest, Message
from tests.delivery.desk import Desk


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path) as opened:
        yield opened


@pytest.fixture
def seen():
    return []


@pytest.fixture(params=["kept", "resent"])
def converse(request):
    """Takes turns in one thread, as a library's caller does or as a chat window does."""
    messages = []

    def converse(router, *texts):
        for text in texts:
            messages.append(Message("user", text))
            chat = ChatRequest(tuple(messages)) if request.param == "resent" else None
            result = router.run(text, "t", chat=chat)
            messages.append(Message("assistant", result.text))
        return result

    return converse


@pytest.fixture
def providers(desk):
    home = {**desk.fake.settings(name="home", local=True), "models": {"ok.home": {"cost": {"input": 1}}}}
    return {"cloud": desk.fake.settings("ok", name="cloud"), "home": home}
