"""The Sentinel: notices a weight that keeps changing direction. It observes, and changes nothing."""

from typing import Final

from msgspec import Struct

WINDOW: Final = 50
ALERT_RATE: Final = 0.4


class Sentinel(Struct, frozen=True, array_like=True, gc=False):
    signs: int = 0
    """The last `WINDOW` outcomes as bits, the newest lowest. A success is 1."""
    samples: int = 0

    def after(self, success: bool) -> "Sentinel":
        return Sentinel((self.signs << 1 | success) % (1 << WINDOW), self.samples + 1)

    @property
    def rate(self) -> float:
        """The share of neighbouring outcomes in the window that differ."""
        pairs = min(self.samples, WINDOW) - 1
        return ((self.signs ^ self.signs >> 1) % (1 << pairs)).bit_count() / pairs if pairs > 0 else 0.0

    @property
    def alert(self) -> bool:
        return self.samples >= WINDOW and self.rate > ALERT_RATE
