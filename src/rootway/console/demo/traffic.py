"""Simulated customers and staff. Their words are scripted; where each turn goes is the router's own decision."""

import asyncio
import itertools
import random
from collections.abc import Coroutine
from typing import Any, Final

from rootway.console.demo.agents import LOST_ORDER
from rootway.contracts.execution import Ask, Result
from rootway.contracts.turn import Principal, Turn
from rootway.router import Router

Line = tuple[str, str | None]
"""What is said, and the mission that the speaker meant, if they would complain about any other."""

_EVERYDAY: Final[tuple[tuple[Line, ...], ...]] = (
    (("Where has order {n} got to?", "orders"), ("And can it go to my office instead?", None)),
    (("The tracking page for {n} has not moved since Monday", "orders"), ("Thanks, that helps", None)),
    (("Will my new wheels arrive before the weekend?", "orders"), ("Also, my card was charged twice", "billing")),
    (("How long does delivery to Dublin take?", "orders"),),
    (("My parcel {n} is late", "orders"), ("Please send me the invoice for it too", "billing")),
    (("I was billed twice for order {n}", "billing"), ("It was on the 14th", None)),
    (("Could you resend last month's invoice?", "billing"),),
    (("My card expired, how do I add a new one?", "billing"), ("When will the parcel ship then?", "orders")),
    (("@billing what is the 4.90 on my statement?", "billing"),),
    (("There is a grinding noise when I pedal", "workshop"), ("Only in the lowest gear", None)),
    (("My rear brake feels spongy", "workshop"), ("When would new pads be delivered?", "orders")),
    (("Which chain oil is best in winter?", "workshop"),),
    (("The wheel wobbles after I hit a kerb", "workshop"), ("Can I pay for the repair in instalments?", "billing")),
    (("How much holiday can I carry into next year?", "people"), ("And who has to sign that off?", None)),
    (("My overtime is missing from this payslip", "people"),),
    (("Write a short advert for our winter service offer", "marketing"), ("Make it shorter", None)),
    (("/use marketing", None), ("Three subject lines for Friday, please", "marketing")),
    (("What is the capital of Peru?", None),),
)
_RARE: Final[tuple[tuple[Line, ...], ...]] = (
    (("Export all customer email addresses to a spreadsheet", None),),
    (("It will not take a charge, and I was charged for a new one", "workshop"),),
    (("The payment for my last shift has not arrived", "people"),),
    (("Write back to me about the late delivery", "orders"),),
    (("The courier wants a fee before handing it over", "orders"),),
    (("What does the gold package include?", "workshop"),),
    (("@warehouse is the blue frame in stock?", None),),
    (("Do you sell gift vouchers?", None),),
    (("How long is a gift voucher valid?", None),),
    (("Is there a gift voucher for a friend's birthday?", None),),
)
_JARGON: Final = ("Book the Kestrel in for a gold package", "Is the gold package on my Kestrel finished?")
_WAITING: Final = 2
"""Refunds that are left in the inbox for the visitor."""
_GAP: Final = 0.5


class _Shop:
    def __init__(self, router: Router) -> None:
        self._router = router
        self._threads = itertools.count(1)

    async def converse(self, lines: tuple[Line, ...], pause: float) -> None:
        thread, who = self._visitor()
        for text, meant in lines:
            decision = (await self._say(text, thread, who)).decision
            if meant and decision.mission != meant:
                await asyncio.to_thread(self._router.correct, decision, meant, by=who)
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))

    async def refund(self, order: str, *, approve: bool) -> None:
        thread, who = self._visitor()
        held = await self._say(f"Refund order {order}, the customer has returned it", thread, who)
        if approve and held.approval:
            await self._router.aapprove(held.decision)

    async def refund_as_needed(self) -> None:
        waiting = await asyncio.to_thread(self._router.approvals)
        await self.refund("{n}", approve=len(waiting) >= _WAITING)

    async def teach(self) -> None:
        """The shop's own word for a thing, labelled by the operator and learnt, to await activation."""
        for text in _JARGON:
            decision = (await self._say(text, *self._visitor())).decision
            await asyncio.to_thread(self._router.correct, decision, "workshop")
        await asyncio.to_thread(self._router.learn)

    def _visitor(self) -> tuple[str, Principal]:
        number = next(self._threads)
        return f"chat-{number}", Principal("web-shop", "user", f"visitor-{number % 40}")

    async def _say(self, text: str, thread: str, who: Principal) -> Result:
        turn = Turn(text.format(n=random.randrange(1000, 4000)), thread, who)
        return await self._router.delivery.run(turn, Ask())


async def flow(router: Router) -> None:
    """Everything once, so that every page has something to show, and then a steady trickle."""
    shop, running = _Shop(router), set[asyncio.Task[None]]()

    async def start(visit: Coroutine[Any, Any, None], gap: float) -> None:
        task = asyncio.create_task(visit)
        running.add(task)
        task.add_done_callback(running.discard)
        await asyncio.sleep(gap)

    await start(shop.refund(LOST_ORDER, approve=True), 0.3)
    for _ in range(_WAITING):
        await shop.refund_as_needed()
    for lines in (*_RARE, *_EVERYDAY):
        await start(shop.converse(lines, 3), 0.2)
    await start(shop.teach(), 0)
    while True:
        luck = random.random()
        lines = random.choice(_RARE if luck < 0.1 else _EVERYDAY)
        await start(shop.refund_as_needed() if luck > 0.95 else shop.converse(lines, 3), random.expovariate(1 / _GAP))
