"""Work that is put aside, for an approval or for a worker that can do it."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.execution import Ask
from rootway.engine.delivery.job import Pause
from rootway.runtime.approvals import Held
from rootway.runtime.driver import Routed


class Shelved(Struct, frozen=True):
    """What held or deferred work needs in order to go on later."""

    ask: Ask
    pause: Pause | None = None
    origin: str | None = None
    """The decision that it first came with. The caller's history ends there."""

    @classmethod
    def of(cls, held: Held) -> "Shelved":
        return msgspec.json.decode(held.payload, type=cls)

    def held(self, routed: Routed, shown: str) -> Held:
        work = replace(self, origin=self.origin or routed.decision.id)
        return Held(routed.request or "", shown, msgspec.json.encode(work))
