"""Tries every configured model with one tiny request."""

import asyncio
from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace

from rootway.adapters.models.client import Models
from rootway.contracts.chat import ChatRequest, Message, Sampling
from rootway.contracts.providers import Attempt, Entry, ModelCall

_REQUEST: Final = ChatRequest((Message("user", "Say OK."),), sampling=Sampling(max_tokens=16))


async def probe(models: Models, entries: Iterable[Entry]) -> tuple[Attempt, ...]:
    """Providers are tried together, and each one's models in turn, since a local server loads one at a time."""
    queues: dict[str, asyncio.Lock] = {}

    async def attempt(entry: Entry) -> Attempt:
        async with queues.setdefault(entry.provider, asyncio.Lock()):
            made = (await models.call(ModelCall(entry, _REQUEST))).attempt
        # A model that spends so small a limit on reasoning is up all the same.
        return replace(made, failure=None) if made.failure and made.failure.kind == "reasoning_exhausted" else made

    return tuple(await asyncio.gather(*map(attempt, entries)))
