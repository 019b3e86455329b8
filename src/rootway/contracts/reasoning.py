"""Which models may think about a route, and what the engine asks of a scorer and an encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

from msgspec import Struct

from rootway.contracts.evidence import Evidence

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats: TypeAlias = NDArray[np.float32]
else:
    Floats = object  # Importing numpy here would slow every command's start.

Manner = Literal["new_topic", "standalone", "addition", "request", "remark"]
"""How a turn is put: as a change of subject, as a request (alone, added to the last, or plain), or as neither."""


class Encoders(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`model` is a hub name, a folder, or null for no encoder. `prefix` goes before every text that it reads."""

    model: str | None = "Xenova/all-MiniLM-L6-v2"
    file: str | None = None
    pooling: Literal["mean", "first"] = "mean"
    prefix: str = ""


class Encoder(Protocol):
    """Turns texts into vectors. A text's vector must not depend on the texts that come with it."""

    @property
    def id(self) -> str:
        """Changes whenever the vectors would."""

    def encode(self, texts: Sequence[str]) -> Floats:
        """One row of unit length for each text."""


class Reading(Protocol):
    """What a scorer made of one turn."""

    @property
    def focus(self) -> str:
        """The bounded part of the turn that the encoder should see."""

    def evidence(self, also: tuple[str, ...] = ()) -> Evidence:
        """The leading missions and those in `also`, best first, with the chance that each owns the turn.

        `also` holds the thread's owner, if there is one. The note may then give the turn's `Manner`.
        """

    def chance(self, missions: frozenset[str], encoder: Encoder | None = None) -> float:
        """How plausible it is that any part of the turn belongs to one of these missions.

        Given an encoder, it may show it the few parts of the turn that their words leave unexplained.
        """

    def second_request(self, owner: str) -> str | None:
        """Another mission that a separate request in the same turn clearly belongs to."""


class Scorer(Protocol):
    """Deterministic, free of I/O and safe to share between threads."""

    def read(self, text: str) -> Reading: ...

    def refine(self, reading: Reading, vector: Floats, shortlist: tuple[str, ...]) -> Evidence:
        """Judge the shortlist again, given the encoder's vector of `reading.focus`."""
