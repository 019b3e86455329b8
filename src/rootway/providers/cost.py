"""The size of a request, the price of tokens, and what the ceilings have left."""

from typing import Final

import msgspec

from rootway.contracts.chat import ChatRequest
from rootway.contracts.providers import Ceiling, Cost

BYTES_PER_TOKEN: Final = 4
TOKENS_PER_MESSAGE: Final = 4
TOKENS_PER_IMAGE: Final = 800
LIKELY_OUTPUT_TOKENS: Final = 1000


def text_tokens(text: str) -> int:
    """An estimate. Counting bytes keeps it fair to scripts that take more tokens for each character."""
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return -(-size // BYTES_PER_TOKEN)


def measure(request: ChatRequest) -> tuple[int, bool]:
    """The estimated input tokens of a request, and whether it holds an image."""
    texts, images = list[str](), 0
    for message in request.messages:
        if isinstance(content := message.content, str):
            texts.append(content)
        else:
            texts += [part for part in content if isinstance(part, str)]
            images += sum(not isinstance(part, str) for part in content)
        if message.tool_calls:
            texts += [call.arguments for call in message.tool_calls]
    tokens = TOKENS_PER_MESSAGE * len(request.messages) + text_tokens("".join(texts))
    if request.tools:
        tokens += len(msgspec.json.encode(request.tools)) // BYTES_PER_TOKEN
    return tokens + images * TOKENS_PER_IMAGE, images > 0


def price(cost: Cost, input_tokens: int, output_tokens: int) -> float:
    return (cost.input * input_tokens + cost.output * output_tokens) / 1_000_000


def left(ceiling: Ceiling, spent_today: float, spent_this_month: float) -> list[float]:
    """What remains under each of the limits for a period that the ceiling sets."""
    periods = (ceiling.day, spent_today), (ceiling.month, spent_this_month)
    return [limit - spent for limit, spent in periods if limit is not None]
