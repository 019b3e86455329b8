"""Work that happens once: under a claim, while any repeat waits for the first result."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from rootway.contracts.errors import KeyReusedError
from rootway.contracts.execution import Receipt, Result
from rootway.runtime.running.claims import Claim
from rootway.runtime.running.receipts import Receipts

T = TypeVar("T")


class Once:
    def __init__(self, receipts: Receipts) -> None:
        self._receipts = receipts

    async def run(self, new_claim: Callable[[], Claim], work: Callable[[Claim], Awaitable[Result]]) -> Result:
        """Do the work under the claim's key, or give the result of whoever has done it or is doing it."""

        async def take_and_work(claim: Claim) -> Receipt | Result:
            return await self._receipts.take(claim) or await work(claim)

        while True:
            claim = new_claim()
            outcome = await self.under(claim, take_and_work)
            if isinstance(outcome, Result):
                return outcome
            # Even a different request waits: if the first comes to nothing, the key was never used.
            if first := await self._receipts.first_result(claim.key):
                if outcome.digest != claim.receipt.digest:
                    raise KeyReusedError("this idempotency key was used before, for a different request")
                return first

    async def under(self, claim: Claim, work: Callable[[Claim], Awaitable[T]]) -> T:
        """Hold the claim for as long as `work` runs, which is to take it, and close it however that ends."""
        result = None
        with self._receipts.renewing(claim):
            try:
                outcome = await work(claim)
                result = outcome if isinstance(outcome, Result) else None
                return outcome
            finally:
                await self._receipts.close(claim, result)
