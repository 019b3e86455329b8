"""Against a real server and a real model. It speaks both OpenAI's format and Anthropic's."""

import json

import pytest
from msgspec.structs import replace

from rootway import Router
from rootway.contracts.chat import ChatRequest, Image, Message, Output, Sampling
from rootway.contracts.providers import ModelCall
from rootway.routing.questions import ModelQuestion, Option, ask
from tests.providers.llama import KEY, llama_server
from tests.providers.support import Heard, catalog_of, entry_of, plan_for, serve

CAPITAL = ChatRequest((Message("user", "What is the capital of France?"),), sampling=Sampling(max_tokens=12))
CITY = Output({"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]})
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs="


@pytest.fixture(scope="module")
def address():
    with llama_server() as running:
        yield running


@pytest.fixture
def llama(address, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    return {
        "api": "openai",
        "url": f"{address}/v1",
        "key_env": "LLAMA_KEY",
        "local": True,
        "timeout": 600,
        "models": {"smol": {}},
    }


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize("stream", [False, True])
async def test_it_answers_after_another_provider_has_failed(models, fake, llama, api, stream):
    catalog = catalog_of({"spent": fake.settings("quota"), "home": {**llama, "api": api}})
    heard = Heard()
    served = await serve(models, plan_for(catalog, CAPITAL), CAPITAL, heard if stream else None)
    assert "Paris" in served.reply.text
    assert "".join(heard) == (served.reply.text if stream else "")
    assert served.reply.usage.input > 20
    assert not served.reply.usage.estimated
    assert len(served.service.attempts) == 2


async def test_structured_output(models, llama):
    request = replace(CAPITAL, output=CITY, sampling=Sampling(max_tokens=40))
    reply = (await models.call(ModelCall(entry_of(llama), request))).reply
    assert json.loads(reply.text)["city"] in ("Paris", "Rome")


@pytest.mark.parametrize(
    ("asked", "kind"),
    [
        (replace(CAPITAL, output=CITY, sampling=Sampling(max_tokens=3)), "truncated"),
        (replace(CAPITAL, sampling=Sampling(stop=("The",))), "empty_output"),
        (ChatRequest((Message("user", "word " * 900),)), "context_overflow"),
        (ChatRequest((Message("user", ("What is this?", Image(PIXEL))),)), "invalid_request"),
    ],
)
async def test_its_real_failures_are_typed(models, llama, asked, kind):
    assert (await models.call(ModelCall(entry_of(llama), asked, stream=True))).attempt.failure.kind == kind


async def test_a_wrong_key_is_typed(models, llama, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "wrong")
    assert (await models.call(ModelCall(entry_of(llama), CAPITAL))).attempt.failure.kind == "unauthorized"


async def test_it_takes_a_routing_question(models, llama):
    options = Option("billing", "Invoices and refunds."), Option("travel", "Flights and hotels.")
    request = next(ask(ModelQuestion("disambiguate", "Please refund my invoice", options)))
    result = await models.call(ModelCall(entry_of(llama), request))
    assert json.loads(result.reply.text)["choice"] in ("billing", "travel", "none")


@pytest.fixture
def router(tmp_path, fake, llama):
    geography = {"description": "Countries and their capitals.", "instructions": "Answer in one short sentence."}
    config = {
        "missions": {"geography": geography, "billing": {"description": "Invoices and refunds."}},
        "providers": {"spent": fake.settings("quota"), "hollow": fake.settings("empty"), "home": llama},
    }
    (tmp_path / "rootway.yaml").write_text(json.dumps(config))
    with Router.from_file(tmp_path / "rootway.yaml") as opened:
        yield opened


def test_run_takes_a_turn_through_failing_providers_to_the_real_model(router, fake):
    result = router.run("What is the capital of France?")
    assert (result.status, result.decision.mission, result.model) == ("completed", "geography", "home/smol")
    assert "Paris" in result.text
    assert [seen.model for seen in fake.seen] == ["quota", "empty"]


async def test_astream_gives_the_real_models_text(router):
    stream = router.astream("What is the capital of France?")
    pieces = [piece async for piece in stream]
    assert "".join(pieces) == stream.result.text
    assert "Paris" in stream.result.text
    assert stream.result.usage.output > 1
