"""A follow-up in a mission that needs approval. It cannot be approved as it stands, since it says too little."""

import re
import time
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.runtime.driver import Routed
from rootway.store import approvals

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_PLEASANTRY: Final = re.compile(
    r"(?:(?:ok|okay|great|cool|perfect|many|thanks|thank you|thx|cheers|a lot|so much|hi|hello|hey|bye)\b\W{0,9}){1,4}",
    re.IGNORECASE,
)


def read_follow_up(runtime: "Runtime", routed: Routed) -> tuple[Routed, str | None]:
    """What to put up for approval, or else what to answer. Waits for the store."""
    intake, now, db = routed.record.intake, time.time(), runtime.store.facts
    snapshot = intake.snapshot
    waiting = approvals.get(db, snapshot.held, now) if snapshot.held else None
    if waiting and waiting.status != "pending":
        waiting = None
    answers_the_mission = snapshot.asked and waiting is None
    if not answers_the_mission and (intake.directives.answer or _PLEASANTRY.fullmatch(routed.request or "")):
        if waiting:
            return routed, f"A request still waits. Reply `/approve {waiting.code}` or `/deny {waiting.code}`."
        return routed, "Nothing waits for approval. If you want something more done, say it in full."
    amends = waiting and waiting.id == routed.previous and waiting.mission == routed.decision.mission
    if waiting and amends and (held := runtime.approvals.held(waiting)) and waiting.tool is None:
        with db.transaction() as transaction:
            if approvals.settle(transaction, waiting.id, "cancelled", intake.principal.id, now):
                return replace(routed, request=f"{held.request}\n\n{routed.request}"), None
    return routed, None
