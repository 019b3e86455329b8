"""What every wire format needs in order to write a request."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Final

import msgspec
from msgspec.structs import replace

from rootway.adapters.models.draft import parse_arguments
from rootway.contracts.chat import ChatRequest, Image, Message, Output, Sampling, ToolCall
from rootway.contracts.errors import InputError
from rootway.contracts.providers import Entry
from rootway.providers.selection import output_limit

Json = dict[str, Any]
Tokens = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]

NO_PARAMETERS: Final[Json] = {"type": "object", "properties": {}}


def fitted(request: ChatRequest, entry: Entry) -> ChatRequest:
    """The request, cut to what this model takes."""
    sampling, limit = request.sampling, output_limit(entry, request)
    if not entry.traits.sampling:
        request = replace(request, sampling=Sampling(max_tokens=limit, reasoning_effort=sampling.reasoning_effort))
    elif limit != sampling.max_tokens:
        request = replace(request, sampling=replace(sampling, max_tokens=limit))
    return prompted(request, request.output) if request.output and entry.traits.structured == "prompted" else request


def prompted(request: ChatRequest, output: Output) -> ChatRequest:
    """Ask for the JSON in words, in the one system message that some chat templates allow."""
    order = "Reply with one JSON object and nothing else."
    if output.schema is not None:
        order = f"Reply only with JSON that fits this JSON Schema: {msgspec.json.encode(output.schema).decode()}"
    messages = request.messages
    if messages and messages[0].role == "system":
        order, messages = f"{messages[0].text}\n\n{order}", messages[1:]
    return replace(request, messages=(Message("system", order), *messages), output=None)


def present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def system_text(messages: Iterable[Message]) -> str:
    return "\n\n".join(message.text for message in messages if message.role == "system")


def parts(message: Message) -> list[str | Image]:
    """The content without blank text, which the APIs that take blocks reject."""
    content = (message.content,) if isinstance(message.content, str) else message.content
    return [part for part in content if isinstance(part, Image) or (part and not part.isspace())]


def turns(messages: Iterable[Message], blocks: Callable[[Message], list[Json]]) -> list[tuple[bool, list[Json]]]:
    """Alternating turns, each marked with whether it is the model's. Tool results are on the user's side."""
    merged: list[tuple[bool, list[Json]]] = []
    for message in messages:
        if message.role == "system" or not (content := blocks(message)):
            continue
        is_model = message.role == "assistant"
        if merged and merged[-1][0] == is_model:
            merged[-1][1].extend(content)
        else:
            merged.append((is_model, content))
    return merged


def inline_image(image: Image) -> tuple[str, str] | None:
    """The media type and the base64 of a `data:` URL; None for a web address."""
    if not image.url.startswith("data:"):
        return None
    header, _, data = image.url.partition(",")
    if not header.endswith(";base64"):
        raise InputError("an image's data: URL is not base64")
    return header.removeprefix("data:").partition(";")[0], data


def arguments(call: ToolCall) -> Json:
    if (parsed := parse_arguments(call)) is None:
        raise InputError("an earlier tool call's arguments are not a JSON object")
    return parsed
