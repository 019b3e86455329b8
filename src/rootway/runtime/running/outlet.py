"""Where a run's decisions and text go while it is under way."""

from collections.abc import Callable

from rootway.contracts.chat import Emit
from rootway.contracts.decision import Decision
from rootway.contracts.execution import UNANSWERED, Result
from rootway.contracts.record import Record


class Outlet:
    """`on_decision` is told of each decision as it is committed, and last of the result's, before any text of it."""

    def __init__(self, emit: Emit | None = None, on_decision: Callable[[Decision], None] | None = None) -> None:
        self._emit, self._on_decision = emit, on_decision
        self._sent: list[str] = []
        self.record: Record | None = None
        """The turn's own. A handoff, an approval or a repeat ends with another decision, and a used key makes none."""

    @property
    def emit(self) -> Emit | None:
        return None if self._emit is None else self._pass_on

    def routed(self, record: Record) -> None:
        self.record = record
        self.decided(record.decision)

    def decided(self, decision: Decision) -> None:
        if self._on_decision:
            self._on_decision(decision)

    async def close(self, result: Result) -> Result:
        """Send whatever of the result's text has not been streamed."""
        if not self._sent:
            self.decided(result.decision)
        if self._emit is not None and result.status not in UNANSWERED:
            sent, text = "".join(self._sent), result.text
            # An answer begins with what was streamed. Any other text, such as a request for approval, comes after it.
            if rest := text[len(sent) :] if text.startswith(sent) else f"\n\n{text}":
                await self._emit(rest)
        return result

    async def _pass_on(self, piece: str) -> None:
        self._sent.append(piece)
        if self._emit is not None:
            await self._emit(piece)
