"""Our requests, and the fake provider's replies, as the vendors' own SDKs type them."""

import json
from collections.abc import Iterator

import msgspec
import pytest
from pydantic import BaseModel, TypeAdapter

from rootway.adapters.models import anthropic as anthropic_wire
from rootway.adapters.models.wires import WIRES
from rootway.contracts.chat import ChatRequest, Image, Message, Output, Sampling, ToolCall, ToolSpec
from rootway.contracts.providers import ModelCall
from tests.providers.dialects import DIALECTS, Say
from tests.providers.fake import ERRORS, REPLIES
from tests.providers.support import ANSWER, HELLO, entry_of

CALLS = ToolCall("functions.a:0", "lookup", '{"order": 1}'), ToolCall("b", "lookup", "{}")
FULL = ChatRequest(
    (
        Message("system", "Be brief."),
        Message("user", ("See:", Image("data:image/png;base64,AAAA"), Image("https://example.com/a.png", "low"))),
        Message("assistant", "", CALLS),
        *(Message("tool", "found", tool_call_id=call.id) for call in CALLS),
        Message("user", "And?"),
    ),
    (ToolSpec("lookup", "Finds an order.", ANSWER, strict=True), ToolSpec("now")),
    parallel_tools=False,
    output=Output(ANSWER),
    sampling=Sampling(
        max_tokens=50,
        temperature=0.5,
        top_p=0.5,
        stop=("END",),
        seed=1,
        presence_penalty=0.5,
        frequency_penalty=0.5,
        reasoning_effort="low",
    ),
)
REQUESTS = [
    HELLO,
    FULL,
    msgspec.structs.replace(FULL, forced_tool="now", output=Output()),
    *(msgspec.structs.replace(FULL, tool_choice=choice) for choice in ("none", "required")),
]
SAYS = [Say("ok from m"), *(say for say in REPLIES.values() if say.finish)]


def sent(api, request, stream=False, **settings):
    entry = entry_of({"api": api, "models": {"m": {}}, **settings})
    return json.loads(msgspec.json.encode(WIRES[api].body(entry, request, stream)))


def plain(value):
    """Walk pydantic's lazy iterables, which validate only as they are read."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    return [plain(inner) for inner in value] if isinstance(value, list | Iterator) else value


def assert_requests_fit(api, whole, streamed):
    """Validation drops unknown keys, so equality also shows that there are none."""
    for stream, adapter in ((False, TypeAdapter(whole)), (True, TypeAdapter(streamed))):
        for request in REQUESTS:
            body = sent(api, request, stream)
            assert plain(adapter.validate_python(body)) == body


def assert_replies_fit(api, reply, event):
    events = TypeAdapter(event)
    for say in SAYS:
        reply.model_validate_json(json.dumps(DIALECTS[api].reply("m", say)))
        for each in DIALECTS[api].events("m", say):
            events.validate_json(json.dumps(each))


def test_openai():
    from openai.types import ErrorObject
    from openai.types.chat import ChatCompletion, ChatCompletionChunk
    from openai.types.chat import completion_create_params as params

    assert_requests_fit("openai", params.CompletionCreateParamsNonStreaming, params.CompletionCreateParamsStreaming)
    assert_replies_fit("openai", ChatCompletion, ChatCompletionChunk)
    for fault in ERRORS:
        ErrorObject.model_validate(DIALECTS["openai"].error(fault)[2]["error"])
    assert "max_completion_tokens" in sent("openai", FULL)
    assert "max_tokens" in sent("openai", FULL, url="http://127.0.0.1:11434/v1")
    assert "thought_signature" in str(sent("openai", FULL, url=f"{WIRES['gemini'].DEFAULT_URL}/v1beta/openai"))


def test_anthropic():
    from anthropic import Anthropic
    from anthropic.types import ErrorResponse, RawMessageStreamEvent
    from anthropic.types import Message as Answer
    from anthropic.types import message_create_params as params

    assert_requests_fit("anthropic", params.MessageCreateParamsNonStreaming, params.MessageCreateParamsStreaming)
    assert_replies_fit("anthropic", Answer, RawMessageStreamEvent)
    for fault in ERRORS:
        ErrorResponse.model_validate(DIALECTS["anthropic"].error(fault)[2])
    with Anthropic(api_key="k") as client:
        assert anthropic_wire.headers("k").items() <= {**client.default_headers, **client.auth_headers}.items()
    turns = sent("anthropic", FULL)["messages"]
    assert [block["type"] for block in turns[2]["content"]] == ["tool_result", "tool_result", "text"]
    assert turns[1]["content"][0]["id"] == turns[2]["content"][0]["tool_use_id"] == "functions_a_0"


def test_anthropic_gets_only_the_schema_that_it_can_enforce():
    def body(schema):
        return sent("anthropic", msgspec.structs.replace(HELLO, output=Output(schema)))

    assert body({"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}})["output_config"]["format"][
        "schema"
    ] == {
        "type": "object",
        "properties": {"n": {"type": "integer", "description": '{"minimum":1}'}},
        "additionalProperties": False,
    }
    assert "JSON Schema" in body({"type": "object"})["system"]


def test_gemini():
    from google.genai import types

    fields = {
        "contents": TypeAdapter(list[types.Content]),
        "systemInstruction": TypeAdapter(types.Content),
        "generationConfig": TypeAdapter(types.GenerationConfig),
        "tools": TypeAdapter(list[types.Tool]),
        "toolConfig": TypeAdapter(types.ToolConfig),
    }
    for request in REQUESTS:
        for name, value in sent("gemini", request).items():
            fields[name].validate_json(json.dumps(value))  # These types forbid unknown keys.
    assert_replies_fit("gemini", types.GenerateContentResponse, types.GenerateContentResponse)


@pytest.mark.parametrize(("provider", "expected"), [("p", "c2ln"), ("other", "skip_thought_signature_validator")])
async def test_a_signature_goes_back_only_to_the_provider_that_made_it(fake, models, provider, expected):
    first = await models.call(ModelCall(entry_of(fake.settings("tool_calls", api="gemini")), HELLO))
    follow_up = ChatRequest((*HELLO.messages, Message("assistant", "", first.reply.tool_calls)))
    await models.call(ModelCall(entry_of(fake.settings("ok", api="gemini"), provider), follow_up))
    assert fake.seen[1].body["contents"][1]["parts"][0]["thoughtSignature"] == expected
