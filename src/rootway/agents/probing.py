"""When an agent that is out of favour gets another try. Counted in turns, with no randomness, so that it replays."""

from typing import Final

from msgspec import Struct

GAP: Final = 20
"""At most one turn in this many, of each capability, is a probe."""

_SHORTEST_WAIT: Final = 12
_LONGEST_WAIT: Final = 128
_WAIT_PER_DOUBT: Final = 800
_DOUBT_RATE: Final = 0.03
_OUTAGE: Final = 2


class Turns(Struct, frozen=True, array_like=True, gc=False):
    """Of one capability."""

    count: int = 0
    last_probe: int = 0

    @property
    def may_probe(self) -> bool:
        return self.count - self.last_probe >= GAP - 1


class Form(Struct, frozen=True, array_like=True, gc=False):
    """How an agent has done lately at one capability."""

    last_turn: int = 0
    misses: int = 0
    """Failures since its last success."""
    doubt: float = 0.0
    """A moving share of failures, in which a whole outage counts as two."""
    seconds: float = 0.0
    """A moving average of the time that its work takes."""
    failed_at: float = 0.0

    @property
    def down(self) -> bool:
        """Further failures in a row tell of an outage, and no longer of poor work."""
        return self.misses >= _OUTAGE

    def probe_due(self, leads: bool) -> int:
        """Processes would all probe a failing agent in the same turn, so all but one wait twice as long."""
        if self.misses:
            return self.last_turn + min(_LONGEST_WAIT, 8 << min(self.misses, 8)) * (1 if leads else 2)
        return self.last_turn + _SHORTEST_WAIT + int(_WAIT_PER_DOUBT * self.doubt)

    def after(self, success: bool, seconds: float, now: float) -> "Form":
        pace = self.seconds + 0.3 * (seconds - self.seconds) if self.seconds else seconds
        if success:
            return Form(self.last_turn, 0, self.doubt * (1 - _DOUBT_RATE), pace, self.failed_at)
        doubt = self.doubt if self.down else self.doubt + _DOUBT_RATE * (1 - self.doubt)
        return Form(self.last_turn, self.misses + 1, doubt, pace, max(now, self.failed_at))
