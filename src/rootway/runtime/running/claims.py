"""A claim is one process's right to do the work under a key, and its knowledge of what that work has done."""

from typing import Final, Literal

from msgspec.structs import replace

from rootway.contracts.decision import Decision
from rootway.contracts.execution import Receipt, ReceiptState, Result, Status
from rootway.contracts.work import Answer, Failure, ToolOutput

Purpose = Literal["key", "request", "deferral"]

KEY_SECONDS: Final = 86_400.0
"""For how long a caller's key, an approval or an unknown outcome holds off a repeat."""

# The results that stand although nothing had an effect. Any other frees the key.
_STANDING: Final[dict[Purpose, tuple[Status, ...]]] = {
    "key": ("completed", "not_run", "deferred"),
    # Regenerating an answer is harmless, but must not queue the same work twice.
    "request": ("deferred",),
    "deferral": ("completed", "not_run"),
}


class Claim:
    def __init__(self, receipt: Receipt, key: str, purpose: Purpose, seconds: float) -> None:
        self.receipt, self.key, self.seconds = receipt, key, seconds
        self.in_doubt = False
        """Something has been sent, and nobody has said whether it acted."""
        self._purpose, self._acted = purpose, False

    def for_decision(self, decision: Decision) -> Receipt:
        """The receipt, under the first decision that it was used for."""
        if self.receipt.decision is None:
            self.receipt = replace(self.receipt, decision=decision.id, mission=decision.mission)
        return self.receipt

    def heard(self, outcome: object) -> None:
        if self.in_doubt:
            self.in_doubt = isinstance(outcome, Failure) and outcome.done == "unknown"
            self._acted |= isinstance(outcome, Answer | ToolOutput)

    def verdict(self, result: Result | None) -> ReceiptState:
        """`result` is None when the work was cut short. `failed` means that nothing happened."""
        if self.in_doubt:
            return "unknown"
        stands = result is not None and (result.had_effect or result.status in _STANDING[self._purpose])
        return "confirmed" if self._acted or stands else "failed"
