"""Tries every configured model with one tiny request."""

import asyncio
from collections.abc import Iterable
from typing import Final
from urllib.parse import urlsplit

from msgspec.structs import replace

from rootway.adapters.models.client import Models
from rootway.adapters.models.wires import address
from rootway.contracts.chat import ChatRequest, Message, Sampling
from rootway.contracts.providers import Attempt, Entry, ModelCall

_REQUEST: Final = ChatRequest((Message("user", "Say OK."),), sampling=Sampling(max_tokens=16))


async def probe(models: Models, entries: Iterable[Entry]) -> tuple[Attempt, ...]:
    """Providers are tried together, and each one's models in turn, since a local server loads one at a time."""
    queues: dict[str, asyncio.Lock] = {}

    async def attempt(entry: Entry) -> Attempt:
        async with queues.setdefault(entry.provider, asyncio.Lock()):
            made = (await models.call(ModelCall(entry, _REQUEST))).attempt
        failure = made.failure
        if failure and failure.kind == "unreachable":
            # Only the operator sees a probe, so unlike a turn's failure it may name the address.
            host = urlsplit(address(entry.host.api, entry.host.url, entry.model, False)).netloc
            return replace(made, failure=replace(failure, detail=f"{host}: {failure.detail}"))
        # A model that spends so small a limit on reasoning is up all the same.
        return replace(made, failure=None) if failure and failure.kind == "reasoning_exhausted" else made

    return tuple(await asyncio.gather(*map(attempt, entries)))
