"""OpenAI's chat completions, which Ollama, llama.cpp, vLLM, OpenRouter and others also speak."""

from functools import lru_cache
from typing import Any, Final
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from rootway.adapters.keys import bearer
from rootway.adapters.models import gemini
from rootway.adapters.models.draft import CallDraft, Draft, Ending, own_signature
from rootway.adapters.models.faults import read_error
from rootway.adapters.models.requests import NO_PARAMETERS, Json, Tokens, present
from rootway.contracts.chat import ChatRequest, Image, Message, Output, ToolCall, ToolSpec, Usage
from rootway.contracts.providers import Entry

DEFAULT_URL: str = "https://api.openai.com/v1"

_ENDINGS: Final[dict[str, Ending]] = {
    # Gemini's compatible endpoint lets its own reasons through.
    **gemini.ENDINGS,
    "stop": "stop",
    "eos": "stop",
    "length": "length",
    "tool_calls": "tool_calls",
    "content_filter": "refusal",
    "error": "outage",
    "abort": "outage",
}


def address(base: str, model: str, stream: bool) -> str:
    return f"{base}/chat/completions"


def headers(key: str | None) -> dict[str, str]:
    return bearer(key)


def body(entry: Entry, request: ChatRequest, stream: bool) -> Json:
    sampling = request.sampling
    fields = present(
        {
            "model": entry.model,
            "messages": [_message(message, entry) for message in request.messages],
            _limit_name(entry.host.url): sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "stop": sampling.stop or None,
            "seed": sampling.seed,
            "presence_penalty": sampling.presence_penalty,
            "frequency_penalty": sampling.frequency_penalty,
            "reasoning_effort": sampling.reasoning_effort,
            "response_format": request.output and _format(request.output),
        }
    )
    if request.tools:
        fields["tools"] = [_tool(tool) for tool in request.tools]
        if request.forced_tool:
            fields["tool_choice"] = {"type": "function", "function": {"name": request.forced_tool}}
        elif request.tool_choice != "auto":
            fields["tool_choice"] = request.tool_choice
        if not request.parallel_tools:
            fields["parallel_tool_calls"] = False
    if stream:
        fields |= {"stream": True, "stream_options": {"include_usage": True}}
    return fields


@lru_cache(maxsize=256)
def _limit_name(url: str | None) -> str:
    """OpenAI's reasoning models reject the old name, and Ollama ignores the new one."""
    host = urlsplit(url or DEFAULT_URL).hostname or ""
    return "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"


def _message(message: Message, entry: Entry) -> Json:
    content = message.content
    if not isinstance(content, str):
        if message.role == "user" and any(isinstance(part, Image) for part in content):
            return {"role": "user", "content": [_part(part) for part in content]}
        content = message.text
    if message.tool_calls:
        calls = [_call(call, entry) for call in message.tool_calls]
        return {"role": message.role, "content": content or None, "tool_calls": calls}
    if message.role == "tool":
        return {"role": "tool", "content": content, "tool_call_id": message.tool_call_id}
    return {"role": message.role, "content": content}


def _part(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": present({"url": part.url, "detail": part.detail})}


def _call(call: ToolCall, entry: Entry) -> Json:
    fields: Json = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
    needs_one = (entry.host.url or "").startswith(gemini.DEFAULT_URL)
    if signature := own_signature(call, entry) or (gemini.UNSIGNED if needs_one else None):
        fields["extra_content"] = {"google": {"thought_signature": signature}}
    return fields


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters or NO_PARAMETERS}
    return {"type": "function", "function": present({**function, "strict": tool.strict or None})}


def _format(output: Output) -> Json:
    if output.schema is None:
        return {"type": "json_object"}
    return {
        "type": "json_schema",
        "json_schema": {"name": output.name, "strict": output.strict, "schema": output.schema},
    }


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Signature(Struct, gc=False):
    thought_signature: str | None = None


class _Extra(Struct, gc=False):
    google: _Signature | None = None


class _Call(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: _Extra | None = None


class _Part(Struct, gc=False):
    text: str | None = None


class _Said(Struct, gc=False):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: list[_Call] | None = None


class _Choice(Struct, gc=False):
    delta: _Said | None = None
    message: _Said | None = None
    finish_reason: str | None = None
    error: Any = None


class _Details(Struct, gc=False):
    reasoning_tokens: Tokens | None = None
    cached_tokens: Tokens | None = None


class _Usage(Struct, gc=False):
    prompt_tokens: Tokens | None = None
    completion_tokens: Tokens | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class _Completion(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


_decode: Final = msgspec.json.Decoder(_Completion).decode


def read_event(data: bytes, draft: Draft) -> None:
    if data == b"[DONE]":
        draft.closed = True
    else:
        read_reply(data, draft)


def read_reply(data: bytes, draft: Draft) -> None:
    completion = _decode(data)
    if (usage := completion.usage) and (usage.prompt_tokens or usage.completion_tokens):
        draft.usage = Usage(
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
            (usage.completion_tokens_details or _Details()).reasoning_tokens or 0,
            (usage.prompt_tokens_details or _Details()).cached_tokens or 0,
        )
    if completion.error:
        draft.failure = read_error(completion.error)
    elif completion.choices:
        choice = completion.choices[0]
        if choice.error:
            draft.failure = read_error(choice.error)
        if said := choice.delta or choice.message:
            _read_said(said, draft, whole=choice.delta is None)
        if choice.finish_reason:
            draft.ending = _ENDINGS.get(choice.finish_reason, "invalid_output")


def _read_said(said: _Said, draft: Draft, whole: bool) -> None:
    if content := said.content:
        draft.write(content if isinstance(content, str) else "".join(part.text or "" for part in content))
    if said.reasoning or said.reasoning_content:
        draft.think()
    if said.refusal:
        draft.refused = True
    for piece in said.tool_calls or ():
        _read_call(piece, draft, whole)


def _read_call(piece: _Call, draft: Draft, whole: bool) -> None:
    function = piece.function or _Function()
    call = draft.open_calls.get(piece.index or 0)
    # Some servers give no index, or the same one to every call: then a new id, or a name without one, opens a call.
    if whole or call is None or (piece.id != call.id if piece.id else function.name and piece.index is None):
        call = draft.open_call(piece.index or 0, CallDraft(piece.id or ""))
    call.name = call.name or function.name or ""
    if given := function.arguments:
        call.arguments.append(given if isinstance(given, str) else msgspec.json.encode(given).decode())
        draft.tokens += 1
    if piece.extra_content and piece.extra_content.google:
        call.signature = piece.extra_content.google.thought_signature
