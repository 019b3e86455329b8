"""A chat completion request, and its translation. Fields that are not declared here are ignored."""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from rootway.contracts.chat import ChatRequest, Image, Message, Output, Sampling, ToolCall, ToolChoice, ToolSpec
from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.terms import AUTO
from rootway.server.call import Call
from rootway.server.errors import ApiError

MAX_MESSAGES: Final = 20_000
MAX_TOOLS: Final = 1024
SIGNED: Final = "__signed__"
"""Joins a tool call's id and its signature. The id is the one field that every client sends back."""

Tokens = Annotated[int, Meta(ge=1, le=2**31)]
Penalty = Annotated[float, Meta(ge=-2, le=2)]
Name = Annotated[str, Meta(min_length=1, max_length=256)]


class ImageAddress(Struct, gc=False):
    url: str
    detail: str | None = None


class ContentPart(Struct, gc=False):
    type: Literal["text", "image_url", "refusal"]
    text: str | None = None
    refusal: str | None = None
    image_url: ImageAddress | str | None = None


class FunctionCall(Struct, gc=False):
    name: str
    arguments: str


class ChatToolCall(Struct, gc=False):
    id: str
    function: FunctionCall
    type: Literal["function"] = "function"


class ChatMessage(Struct, gc=False):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[ContentPart] | None = None
    tool_calls: list[ChatToolCall] | None = None
    tool_call_id: str | None = None


class Function(Struct):
    name: Name
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class ChatTool(Struct):
    function: Function
    type: Literal["function"] = "function"


class NamedSchema(Struct):
    name: Name = "answer"
    schema: dict[str, Any] | None = None
    strict: bool | None = None


class ResponseFormat(Struct):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None


class StreamOptions(Struct, gc=False):
    include_usage: bool | None = None


class CompletionRequest(Struct):
    model: Annotated[str, Meta(description="`auto`, or a mission's name, which assigns the turn to it.")]
    messages: Annotated[list[ChatMessage], Meta(min_length=1, max_length=MAX_MESSAGES)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    user: str | None = None
    safety_identifier: str | None = None
    tools: Annotated[list[ChatTool], Meta(max_length=MAX_TOOLS)] | None = None
    tool_choice: ToolChoice | ChatTool | None = None
    parallel_tool_calls: bool | None = None
    response_format: ResponseFormat | None = None
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    stop: str | Annotated[list[str], Meta(max_length=64)] | None = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    presence_penalty: Penalty | None = None
    frequency_penalty: Penalty | None = None
    reasoning_effort: Name | None = None
    # Ignoring these would give the caller an answer of another shape than it asked for.
    n: int | None = None
    logprobs: bool | None = None
    functions: list[Any] | None = None
    audio: dict[str, Any] | None = None


def mission_of_model(call: Call, model: str) -> str | None:
    try:
        return None if model == AUTO else call.runtime.mission_named(model)
    except (NotFoundError, InputError) as error:
        raise ApiError(404, "model_not_found", f"{error} (`{AUTO}` lets the router choose)", param="model") from None


def translate(body: CompletionRequest) -> ChatRequest:
    if body.n not in (None, 1):
        raise _refusal("n", "one request gets one reply")
    if body.logprobs or body.functions or body.audio:
        param = "logprobs" if body.logprobs else "functions" if body.functions else "audio"
        raise _refusal(param, "this is not supported" + ("; send `tools`" if param == "functions" else ""))
    functions = [tool.function for tool in body.tools or ()]
    tools = tuple([ToolSpec(f.name, f.description or "", f.parameters, bool(f.strict)) for f in functions])
    choice, forced = body.tool_choice or "auto", None
    if isinstance(choice, ChatTool):
        forced = choice.function.name
        choice = "required"
    if choice == "required" and not any(forced in (None, tool.name) for tool in tools):
        raise _refusal("tool_choice", "this asks for a tool that is not in `tools`")
    sampling = Sampling(
        max_tokens=body.max_completion_tokens or body.max_tokens,
        temperature=body.temperature,
        top_p=body.top_p,
        stop=(body.stop,) if isinstance(body.stop, str) else tuple(body.stop or ()),
        seed=body.seed,
        presence_penalty=body.presence_penalty,
        frequency_penalty=body.frequency_penalty,
        reasoning_effort=body.reasoning_effort,
    )
    messages = tuple(map(_message, body.messages))
    output = _output(body.response_format)
    return ChatRequest(messages, tools, choice, forced, body.parallel_tool_calls is not False, output, sampling)


def _message(message: ChatMessage) -> Message:
    role, content = message.role, message.content or ""
    if role in ("user", "assistant") and isinstance(content, str) and not message.tool_calls:
        return Message(role, content)
    if role == "tool" and not message.tool_call_id:
        raise _refusal("messages", "a message of role `tool` needs a `tool_call_id`")
    return Message(
        "system" if role == "developer" else role,
        content if isinstance(content, str) else tuple(map(_part, content)),
        tuple(map(_tool_call, message.tool_calls)) if message.tool_calls and role == "assistant" else (),
        message.tool_call_id.partition(SIGNED)[0] if message.tool_call_id and role == "tool" else None,
    )


def _part(part: ContentPart) -> str | Image:
    value = getattr(part, part.type)
    if value is None:
        raise _refusal("messages", f"a content part of type `{part.type}` needs a `{part.type}`")
    if part.type != "image_url":
        return str(value)
    image = Image(value) if isinstance(value, str) else Image(value.url, value.detail)
    # A local model server would read a `file:` address from its own disk.
    if not image.url[:8].lower().startswith(("data:", "https://", "http://")):
        raise _refusal("messages", "an image's url must start with https://, http:// or data:")
    return image


def _tool_call(call: ChatToolCall) -> ToolCall:
    id, _, signature = call.id.partition(SIGNED)
    return ToolCall(id, call.function.name, call.function.arguments, signature or None)


def _output(wanted: ResponseFormat | None) -> Output | None:
    if wanted is None or wanted.type == "text":
        return None
    if wanted.type == "json_object":
        return Output()
    if wanted.json_schema is None:
        raise _refusal("response_format", "the type `json_schema` needs a `json_schema`")
    return Output(wanted.json_schema.schema, wanted.json_schema.name, bool(wanted.json_schema.strict))


def _refusal(param: str, cause: str) -> ApiError:
    return ApiError(400, "invalid_request", f"{param}: {cause}", param=param)
