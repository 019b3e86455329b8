"""A request to a model and its reply, in no vendor's terms."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from msgspec import Struct

from rootway.contracts.errors import InputError

Finish = Literal["stop", "length", "tool_calls"]
ToolChoice = Literal["auto", "none", "required"]

Emit = Callable[[str], Awaitable[None]]
"""Takes each piece of a streamed reply's text. Tool calls are not streamed: they come whole, in the reply."""


class Image(Struct, frozen=True, gc=False):
    """A web address or a base64 `data:` URL. It is passed on, and never fetched here."""

    url: str
    detail: str | None = None


class ToolSpec(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None
    """A JSON Schema of the arguments."""
    strict: bool = False


class ToolCall(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    arguments: str
    """A JSON object, as text."""
    signature: str | None = None
    """An opaque token that some models need to see again beside their call."""


class Message(Struct, frozen=True, omit_defaults=True, gc=False):
    """A tool's result is a message of role `tool`, with the id of the call that it answers."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str | tuple[str | Image, ...] = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(part for part in self.content if isinstance(part, str))

    def reworded(self, text: str) -> "Message":
        """With other words, and the same images."""
        images = [] if isinstance(self.content, str) else [part for part in self.content if isinstance(part, Image)]
        return Message(self.role, (text, *images) if images else text)


class Output(Struct, frozen=True):
    """Asks for JSON that fits `schema`, or for any JSON object when there is none."""

    schema: dict[str, Any] | None = None
    name: str = "answer"
    strict: bool = False
    preamble: bool = False
    """Lets the model think aloud first. The reply's text is then the last JSON object that it wrote."""


class Sampling(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An option that a provider's API lacks is left out of the request to it."""

    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop: tuple[str, ...] = ()
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    reasoning_effort: str | None = None


class ChatRequest(Struct, frozen=True, omit_defaults=True):
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    tool_choice: ToolChoice = "auto"
    forced_tool: str | None = None
    """The one tool that the model must call. It overrides `tool_choice`."""
    parallel_tools: bool = True
    output: Output | None = None
    sampling: Sampling = Sampling()

    def turn_index(self) -> int:
        """The place of the last user message."""
        for index in reversed(range(len(self.messages))):
            if self.messages[index].role == "user":
                return index
        raise InputError("the conversation has no user message")


class Usage(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Tokens. `output` includes `reasoning`, and `input` includes `cached`."""

    input: int = 0
    output: int = 0
    reasoning: int = 0
    cached: int = 0
    estimated: bool = False
    """The provider gave no count, so this one comes from the length of the text."""


class Reply(Struct, frozen=True, omit_defaults=True, gc=False):
    """A usable answer: it has text or tool calls, and any JSON in it is whole and valid."""

    text: str
    finish: Finish = "stop"
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
