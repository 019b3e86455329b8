"""What the ledger keeps of a turn: enough to explain and replay it, and none of its text.

These types are stored by position. Add a field only at the end, with a default.
"""

from typing import Final, Literal, NamedTuple

from msgspec import Struct

from rootway.contracts.decision import Decision, Mode, Rung
from rootway.contracts.directives import Directives
from rootway.contracts.evidence import Evidence
from rootway.contracts.legacy import Mandate
from rootway.contracts.terms import GENERAL, Consequence, DataClass
from rootway.contracts.thread import Snapshot
from rootway.contracts.turn import Principal


class Resumption(Struct, frozen=True, array_like=True, gc=False):
    """An earlier decision's request, to be governed afresh and never rerouted."""

    decision: str
    mission: str
    directed: bool
    approved: bool


class Intake(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """All that is pinned when a turn comes in."""

    id: str
    at: float
    principal: Principal
    thread: str | None
    directives: Directives
    snapshot: Snapshot
    has_encoder: bool = True
    model_from: Consequence | None = None
    """The least consequence that is worth a model call, if a model may be asked at all."""
    modes: tuple[Mode, ...] = ()
    requested: str | None = None
    typed: bool = True
    data: DataClass = "any"
    resumption: Resumption | None = None
    legacy: Evidence | None = None
    """The choice of the router that rootway is replacing, where that one has the authority."""
    mandate: Mandate | None = None
    no_match_share: float | None = None
    """As observed in the recent traffic of this key, where that is unusually high."""


class Findings(Struct, array_like=True, omit_defaults=True, gc=False):
    """The answers that the engine got, other than evidence."""

    epoch: int | None = None
    """The authority that commit saw; None when it could not be read."""
    private: float = 0.0
    second: str | None = None
    had_effect: bool | None = False
    kept: bool = True


class Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    decision: Decision
    intake: Intake
    findings: Findings
    fingerprint: bytes
    length: int
    micros: int
    waits: tuple[tuple[Rung, int], ...] = ()
    """The microseconds, of `micros`, that went to each rung after the first."""


RESUMED: Final = 1
"""The router took a request up again, as after an approval. No message of the user's stands for it."""
REDIRECTED: Final = 2
"""A turn of the user's sent a request elsewhere."""


class Exchange(NamedTuple):
    """As much of a past turn as decides who may see it."""

    id: str
    mission: str | None
    disposition: str
    private: int
    """The turn was local_only, or its reply holds the answer to one that was."""
    carried: int
    """It carried on an earlier turn's request: `RESUMED` or `REDIRECTED`. Otherwise 0."""
    fingerprint: bytes


class Correction(Struct, frozen=True):
    """A label on a decision. `mission` is `general` when no mission should have had the turn."""

    decision: str
    mission: str
    was: str | None
    by: Principal
    at: float
    fingerprint: bytes
    origin: str
    """The decision whose turn held the request, which differs when `decision` only carried it on."""
    scope: str
    """Whose turns it steers at once: everyone's (empty), one user's, or one thread's."""
    strength: Literal["strong", "unreviewed"]

    @property
    def overrules(self) -> bool:
        """Otherwise it confirms."""
        return self.mission != (self.was or GENERAL)


class Outcome(Struct, frozen=True):
    """A later fact, attached to a decision by reference. `body` is JSON."""

    decision: str
    kind: str
    at: float
    body: bytes
