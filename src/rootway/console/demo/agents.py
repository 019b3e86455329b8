"""Scripted agents, each with a character that shows in its weight and its markers."""

import asyncio
import random
import time
from typing import Final

from rootway.contracts.work import Answer

LOST_ORDER: Final = "4040"
"""The refund of this order loses its connection, so nobody knows whether it was paid."""


async def tracker() -> str:
    await _work(0.08)
    return "Your parcel left the depot this morning, and should be with you within two working days."


async def courier() -> str:
    """The better agent on paper, but down for a part of every few minutes."""
    await _work(0.04)
    if time.monotonic() % 150 < 50 or random.random() < 0.1:
        raise ConnectionError
    return "The driver has it on board. You will get a text an hour before it arrives."


async def ledger() -> Answer:
    """Warns the others when it is running low."""
    await _work(0.06)
    tired = ({"type": "resource.depleted", "half_life": 20, "payload": {"cause": "bank API quota"}},)
    return Answer("I have checked your account and emailed you the details.", tired if random.random() < 0.15 else ())


async def bookkeeper() -> Answer:
    await _work(0.15)
    ready = {"type": "resource.available", "half_life": 30}
    return Answer("That is in the books. A statement is on its way to you.", (ready,))


async def cashier(text: str) -> str:
    await _work(0.2)
    if LOST_ORDER in text:
        raise ConnectionError
    return "The refund has been paid, and will show on the card within five days."


async def _work(seconds: float) -> None:
    await asyncio.sleep(seconds * random.uniform(0.5, 2))
