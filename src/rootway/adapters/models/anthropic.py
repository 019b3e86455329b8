"""Anthropic's Messages API."""

import re
from typing import Any, Final

import msgspec
from msgspec import Struct

from rootway.adapters.keys import bearer
from rootway.adapters.models.draft import CallDraft, Draft, Ending
from rootway.adapters.models.faults import read_error
from rootway.adapters.models.requests import (
    NO_PARAMETERS,
    Json,
    Tokens,
    arguments,
    inline_image,
    parts,
    present,
    prompted,
    system_text,
    turns,
)
from rootway.contracts.chat import ChatRequest, Image, Message, ToolSpec, Usage
from rootway.contracts.providers import Entry

DEFAULT_URL: str = "https://api.anthropic.com"
# This version has no temperature, top_p or top_k, and rejects a request that holds one.
VERSION: Final = "2026-10-21"
DEFAULT_MAX_TOKENS: Final = 8192

_ENDINGS: Final[dict[str, Ending]] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "pause_turn": "truncated",
    "model_context_window_exceeded": "context_overflow",
    "refusal": "refusal",
}
_EFFORTS: Final = frozenset({"low", "medium", "high", "xhigh", "max"})
_NOT_IN_AN_ID: Final = re.compile(r"[^A-Za-z0-9_-]")
_ENFORCED_KEYWORDS: Final = frozenset({"type", "enum", "const", "required", "description", "title", "$ref"})


def address(base: str, model: str, stream: bool) -> str:
    return f"{base.removesuffix('/v1')}/v1/messages"


def headers(key: str | None) -> dict[str, str]:
    return {"anthropic-version": VERSION, **bearer(key)}


def body(entry: Entry, request: ChatRequest, stream: bool) -> Json:
    sampling = request.sampling
    config: Json = {"effort": sampling.reasoning_effort} if sampling.reasoning_effort in _EFFORTS else {}
    if output := request.output:
        try:
            config["format"] = {"type": "json_schema", "schema": _enforceable(output.schema)}
        except _OpenEndedError:
            request = prompted(request, output)
    return present(
        {
            "model": entry.model,
            "max_tokens": sampling.max_tokens or entry.traits.max_output or DEFAULT_MAX_TOKENS,
            "system": system_text(request.messages) or None,
            "messages": [
                {"role": "assistant" if is_model else "user", "content": content}
                for is_model, content in turns(request.messages, _blocks)
            ],
            "stop_sequences": [stop for stop in sampling.stop if stop.strip()] or None,
            "tools": [_tool(tool) for tool in request.tools] or None,
            "tool_choice": _tool_choice(request) if request.tools else None,
            "output_config": config or None,
            "stream": stream or None,
        }
    )


class _OpenEndedError(Exception):
    """The schema allows values of any shape somewhere, which the API cannot enforce."""


def _enforceable(schema: object) -> Json:
    """The subset that the API takes: closed objects, with other limits as a description. All are checked locally."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"}:
        raise _OpenEndedError
    if "object" in schema.get("type", ()) and (not schema.get("properties") or schema.get("additionalProperties")):
        raise _OpenEndedError
    kept: Json = {}
    limits: Json = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs", "definitions"):
            kept[keyword] = {name: _enforceable(inner) for name, inner in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            kept[keyword.replace("one", "any")] = [_enforceable(inner) for inner in value]
        elif keyword == "items":
            kept[keyword] = _enforceable(value)
        elif keyword not in ("additionalProperties", "$schema"):
            (kept if keyword in _ENFORCED_KEYWORDS else limits)[keyword] = value
    if "properties" in kept:
        kept["additionalProperties"] = False
    if limits:
        kept["description"] = f"{kept.get('description', '')} {msgspec.json.encode(limits).decode()}".lstrip()
    return kept


def _blocks(message: Message) -> list[Json]:
    content = [_block(part) for part in parts(message)]
    if message.role == "tool":
        return [present({"type": "tool_result", "tool_use_id": _id(message.tool_call_id), "content": content or None})]
    return content + [
        {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": arguments(call)}
        for call in message.tool_calls
    ]


def _block(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if inline := inline_image(part):
        return {"type": "image", "source": {"type": "base64", "media_type": inline[0], "data": inline[1]}}
    return {"type": "image", "source": {"type": "url", "url": part.url}}


def _id(call_id: str | None) -> str:
    """An earlier call may come from a provider whose ids hold other characters."""
    return _NOT_IN_AN_ID.sub("_", call_id or "")


def _tool(tool: ToolSpec) -> Json:
    schema = {"type": "object", **(tool.parameters or NO_PARAMETERS)}
    return present({"name": tool.name, "description": tool.description or None, "input_schema": schema})


def _tool_choice(request: ChatRequest) -> Json:
    if request.forced_tool:
        choice: Json = {"type": "tool", "name": request.forced_tool}
    else:
        choice = {"type": "any" if request.tool_choice == "required" else request.tool_choice}
    if not request.parallel_tools and choice["type"] != "none":
        choice["disable_parallel_tool_use"] = True
    return choice


class _Block(Struct, gc=False):
    """A whole content block, the start of one, or a delta of one or of the message."""

    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: dict[str, msgspec.Raw] | None = None
    partial_json: str | None = None
    stop_reason: str | None = None


class _Details(Struct, gc=False):
    thinking_tokens: Tokens | None = None


class _Usage(Struct, gc=False):
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    cache_read_input_tokens: Tokens | None = None
    cache_creation_input_tokens: Tokens | None = None
    output_tokens_details: _Details | None = None


class _Message(Struct, gc=False):
    content: list[_Block] | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None
    error: Any = None


class _Event(Struct, gc=False):
    type: str = ""
    index: int = 0
    delta: _Block | None = None
    content_block: _Block | None = None
    message: _Message | None = None
    usage: _Usage | None = None
    error: Any = None


_decode_message: Final = msgspec.json.Decoder(_Message).decode
_decode_event: Final = msgspec.json.Decoder(_Event).decode


def read_reply(data: bytes, draft: Draft) -> None:
    _read_message(_decode_message(data), draft)


def read_event(data: bytes, draft: Draft) -> None:
    event = _decode_event(data)
    if block := event.delta or event.content_block:
        _read_block(event.index, block, draft)
        if event.type == "message_delta":
            _read_message(_Message(None, block.stop_reason, event.usage), draft)
    elif event.message:
        _read_message(event.message, draft)
    elif event.error:
        draft.failure = read_error(event.error)
    elif event.type == "message_stop":
        draft.closed = True


def _read_message(message: _Message, draft: Draft) -> None:
    if message.error:
        draft.failure = read_error(message.error)
    for position, block in enumerate(message.content or ()):
        _read_block(position, block, draft)
    if message.stop_reason:
        draft.ending = _ENDINGS.get(message.stop_reason, "invalid_output")
    if usage := message.usage:
        # The last event may leave out the input that the first one counted.
        before = draft.usage or Usage()
        cached = usage.cache_read_input_tokens or before.cached
        read = (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0) + cached
        thinking = (usage.output_tokens_details or _Details()).thinking_tokens or 0
        draft.usage = Usage(max(read, before.input), usage.output_tokens or 0, thinking, cached)


def _read_block(position: int, block: _Block, draft: Draft) -> None:
    if block.text:
        draft.write(block.text)
    elif block.type == "tool_use":
        given = [msgspec.json.encode(block.input).decode()] if block.input else []
        draft.open_call(position, CallDraft(block.id, block.name, given))
    elif block.partial_json and (call := draft.open_calls.get(position)):
        call.arguments.append(block.partial_json)
        draft.tokens += 1
    elif "thinking" in block.type:
        draft.think()
