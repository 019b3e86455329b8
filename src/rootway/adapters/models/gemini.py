"""Gemini's generateContent API."""

import mimetypes
from typing import Any, Final
from urllib.parse import quote

import msgspec
from msgspec import Struct

from rootway.adapters.models.draft import CallDraft, Draft, Ending, own_signature
from rootway.adapters.models.faults import read_error
from rootway.adapters.models.requests import Json, Tokens, arguments, inline_image, parts, present, system_text, turns
from rootway.contracts.chat import ChatRequest, Image, Message, Usage
from rootway.contracts.errors import InputError
from rootway.contracts.providers import Entry

DEFAULT_URL: str = "https://generativelanguage.googleapis.com"

ENDINGS: Final[dict[str, Ending]] = {
    "STOP": "stop",
    "MAX_TOKENS": "length",
    "CONTINUATION": "length",
    "SAFETY": "refusal",
    "RECITATION": "refusal",
    "LANGUAGE": "refusal",
    "BLOCKLIST": "refusal",
    "PROHIBITED_CONTENT": "refusal",
    "SPII": "refusal",
    "ESCALATION": "refusal",
    "MODEL_ARMOR": "refusal",
    "IMAGE_SAFETY": "refusal",
    "MISSING_THOUGHT_SIGNATURE": "invalid_request",
}
# What the API takes in place of a signature, for a call that another model made.
UNSIGNED: Final = "skip_thought_signature_validator"
_MODES: Final = {"auto": "AUTO", "none": "NONE", "required": "ANY"}


def address(base: str, model: str, stream: bool) -> str:
    root = base if base.endswith(("/v1", "/v1beta", "/v1alpha")) else f"{base}/v1beta"
    method = "streamGenerateContent?alt=sse" if stream else "generateContent"
    return f"{root}/models/{quote(model.removeprefix('models/'), safe='')}:{method}"


def headers(key: str | None) -> dict[str, str]:
    return {"x-goog-api-key": key} if key else {}


def body(entry: Entry, request: ChatRequest, stream: bool) -> Json:
    names: dict[str | None, str] = {}
    contents = turns(request.messages, lambda message: _parts(message, entry, names))
    fields: Json = {"contents": [{"role": "model" if own else "user", "parts": said} for own, said in contents]}
    if system := system_text(request.messages):
        fields["systemInstruction"] = {"parts": [{"text": system}]}
    if config := _generation(request):
        fields["generationConfig"] = config
    if request.tools:
        declarations = [
            present({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters})
            for tool in request.tools
        ]
        calling: Json = {"mode": _MODES[request.tool_choice]}
        if request.forced_tool:
            calling = {"mode": "ANY", "allowedFunctionNames": [request.forced_tool]}
        fields |= {"tools": [{"functionDeclarations": declarations}], "toolConfig": {"functionCallingConfig": calling}}
    return fields


def _generation(request: ChatRequest) -> Json:
    sampling, output = request.sampling, request.output
    return present(
        {
            "maxOutputTokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "topP": sampling.top_p,
            "stopSequences": sampling.stop or None,
            "seed": sampling.seed,
            "presencePenalty": sampling.presence_penalty or None,
            "frequencyPenalty": sampling.frequency_penalty or None,
            "responseMimeType": output and "application/json",
            "responseJsonSchema": output and output.schema,
        }
    )


def _parts(message: Message, entry: Entry, names: dict[str | None, str]) -> list[Json]:
    """`names` gathers the calls so far, because a result must repeat its tool's name."""
    if message.role == "tool":
        if message.tool_call_id not in names:
            raise InputError("a tool result answers no earlier call")
        result = {"id": message.tool_call_id, "name": names[message.tool_call_id], "response": {"output": message.text}}
        return [{"functionResponse": result}]
    said = [_part(part) for part in parts(message)]
    for position, call in enumerate(message.tool_calls):
        names[call.id] = call.name
        signature = own_signature(call, entry) or (None if position else UNSIGNED)
        function = {"id": call.id, "name": call.name, "args": arguments(call)}
        said.append(present({"functionCall": function, "thoughtSignature": signature}))
    return said


def _part(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"text": part}
    if inline := inline_image(part):
        return {"inlineData": {"mimeType": inline[0], "data": inline[1]}}
    media_type = mimetypes.guess_type(part.url.partition("?")[0])[0] or "image/jpeg"
    return {"fileData": {"mimeType": media_type, "fileUri": part.url}}


class _Call(Struct, gc=False):
    name: str = ""
    id: str = ""
    args: dict[str, msgspec.Raw] | None = None


class _Part(Struct, rename="camel", gc=False):
    text: str | None = None
    thought: bool | None = None
    function_call: _Call | None = None
    thought_signature: str | None = None


class _Content(Struct, gc=False):
    parts: list[_Part] | None = None


class _Candidate(Struct, rename="camel", gc=False):
    content: _Content | None = None
    finish_reason: str | None = None


class _Feedback(Struct, rename="camel", gc=False):
    block_reason: str | None = None


class _Usage(Struct, rename="camel", gc=False):
    prompt_token_count: Tokens = 0
    candidates_token_count: Tokens = 0
    thoughts_token_count: Tokens = 0
    cached_content_token_count: Tokens = 0


class _Response(Struct, rename="camel", gc=False):
    candidates: list[_Candidate] | None = None
    prompt_feedback: _Feedback | None = None
    usage_metadata: _Usage | None = None
    error: Any = None


_decode: Final = msgspec.json.Decoder(_Response).decode


def read_reply(data: bytes, draft: Draft) -> None:
    response = _decode(data)
    if usage := response.usage_metadata:
        thoughts = usage.thoughts_token_count
        written = usage.candidates_token_count + thoughts
        draft.usage = Usage(usage.prompt_token_count, written, thoughts, usage.cached_content_token_count)
    if response.error:
        draft.failure = read_error(response.error)
    elif response.prompt_feedback and response.prompt_feedback.block_reason:
        draft.refused = True
    elif response.candidates:
        candidate = response.candidates[0]
        for part in (candidate.content.parts if candidate.content else None) or ():
            _read_part(part, draft)
        if candidate.finish_reason and candidate.finish_reason != "FINISH_REASON_UNSPECIFIED":
            draft.ending = ENDINGS.get(candidate.finish_reason, "invalid_output")


# Each event of a stream has the shape of a whole reply.
read_event = read_reply


def _read_part(part: _Part, draft: Draft) -> None:
    if call := part.function_call:
        given = msgspec.json.encode(call.args or {}).decode()
        draft.open_call(0, CallDraft(call.id, call.name, [given], part.thought_signature))
    elif part.thought:
        draft.think()
    elif part.text:
        draft.write(part.text)
