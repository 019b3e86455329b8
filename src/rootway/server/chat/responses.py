"""A reply as a chat completion: whole, or as a stream of chunks."""

from typing import Final, Literal

from msgspec import UNSET, Struct, UnsetType

from rootway.contracts.chat import Finish, Reply, ToolCall, Usage
from rootway.server.call import Call
from rootway.server.chat.requests import SIGNED, ChatToolCall, FunctionCall
from rootway.server.errors import ApiError
from rootway.server.replies import encode

EVENT_STREAM: Final = "text/event-stream"

_STREAM_HEADERS: Final = (
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
)
_UNFINISHED: Final = b'},"finish_reason":null}]}\n\n'


class PromptDetails(Struct, gc=False):
    cached_tokens: int


class CompletionDetails(Struct, gc=False):
    reasoning_tokens: int


class CompletionUsage(Struct, gc=False):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    prompt_tokens_details: PromptDetails
    completion_tokens_details: CompletionDetails


class AssistantMessage(Struct, omit_defaults=True, gc=False):
    role: Literal["assistant"]
    content: str | None
    refusal: None
    tool_calls: tuple[ChatToolCall, ...] = ()


class CompletionChoice(Struct, gc=False):
    message: AssistantMessage
    finish_reason: Finish
    index: int = 0
    logprobs: None = None


class Completion(Struct, gc=False):
    id: str
    created: int
    model: str
    choices: tuple[CompletionChoice]
    usage: CompletionUsage
    object: Literal["chat.completion"] = "chat.completion"
    degraded: bool | UnsetType = UNSET
    """Present only when a model one tier down answered."""


def completion(call: Call, model: str, reply: Reply) -> Completion:
    calls = tuple(map(_tool_call, reply.tool_calls))
    message = AssistantMessage("assistant", reply.text or (None if calls else ""), None, calls)
    choices = (CompletionChoice(message, reply.finish),)
    return Completion(
        _id(call), int(call.started), model, choices, _usage(reply.usage), degraded=call.degraded or UNSET
    )


class Stream:
    """The response starts with its first chunk, so a failure before that still gets its own status."""

    def __init__(self, call: Call, model: str, with_usage: bool) -> None:
        self._call, self._model, self._with_usage = call, model, with_usage
        self._envelope = self._delta = b""
        self.pieces: list[str] = []

    @property
    def begun(self) -> bool:
        return bool(self._envelope)

    async def emit(self, text: str) -> None:
        opening = b"" if self._envelope else await self._begin()
        self.pieces.append(text)
        chunk = b'%s%s"content":%s%s' % (opening, self._delta, encode(text), _UNFINISHED)
        await self._call.send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def finish(self, reply: Reply) -> None:
        """`reply.text` is sent only if nothing was streamed."""
        chunks = [b"" if self._envelope else await self._begin()]
        if reply.text and not self.pieces:
            chunks += (self._delta, b'"content":', encode(reply.text), _UNFINISHED)
        for index, call in enumerate(map(_tool_call, reply.tool_calls)):
            delta = {"index": index, "id": call.id, "type": call.type, "function": call.function}
            chunks += (self._delta, b'"tool_calls":', encode([delta]), _UNFINISHED)
        degraded = b',"degraded":true' if self._call.degraded else b""
        chunks += (self._delta, b'},"finish_reason":"%s"}]%s}\n\n' % (reply.finish.encode(), degraded))
        if self._with_usage:
            chunks += (self._envelope, b'"choices":[],"usage":%s}\n\n' % encode(_usage(reply.usage)))
        await self._call.send({"type": "http.response.body", "body": b"".join(chunks) + b"data: [DONE]\n\n"})

    async def fail(self, error: ApiError) -> None:
        """No finish reason and no `[DONE]` follow, so that no client takes the text for a whole answer."""
        self._call.error = error.code
        await self._call.send({"type": "http.response.body", "body": b"data: %s\n\n" % encode(error.body)})

    async def _begin(self) -> bytes:
        call = self._call
        shared = {
            "id": _id(call),
            "object": "chat.completion.chunk",
            "created": int(call.started),
            "model": self._model,
        }
        self._envelope = b"data: %s," % encode(shared)[:-1]
        self._delta = self._envelope + b'"choices":[{"index":0,"delta":{'
        await call.send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        return self._delta + b'"role":"assistant","content":""' + _UNFINISHED


def _id(call: Call) -> str:
    return f"chatcmpl-{call.decision.id if call.decision else f'{int(call.started * 1e6):x}'}"


def _tool_call(call: ToolCall) -> ChatToolCall:
    id = f"{call.id}{SIGNED}{call.signature}" if call.signature else call.id
    return ChatToolCall(id, FunctionCall(call.name, call.arguments))


def _usage(usage: Usage) -> CompletionUsage:
    total = usage.input + usage.output
    return CompletionUsage(
        usage.input, usage.output, total, PromptDetails(usage.cached), CompletionDetails(usage.reasoning)
    )
