"""A follow-up in a mission that needs approval. It cannot be approved as it stands, since it says too little."""

import re
import time
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from rootway.runtime.driver import Routed
from rootway.store import approvals

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

_SECOND_THOUGHT: Final = re.compile(r"\W{0,3}(?:no|nope|wait|actually|sorry|oops|instead)\b", re.IGNORECASE)


def read_follow_up(runtime: "Runtime", routed: Routed) -> tuple[Routed, str | None]:
    """What to put up for approval, or else what to answer. Waits for the store."""
    intake, text, now, db = routed.record.intake, routed.request or "", time.time(), runtime.store.facts
    said = intake.directives
    is_bare = said.answer or said.pleasantry or said.addressed_reply or not any(map(str.isalnum, text))
    if routed.decision.confidence.evidence_class != "contextual" and not (
        (is_bare or _SECOND_THOUGHT.match(text)) and routed.decision.follows is None
    ):
        return routed, None
    held = approvals.get(db, intake.snapshot.held, now) if intake.snapshot.held else None
    if held is None or held.status != "pending":
        idle = is_bare and not intake.snapshot.asked
        return routed, "Nothing waits for approval. If you want something more done, say it in full." if idle else None
    if is_bare or text.rstrip().endswith("?"):
        return routed, f"A request still waits. Reply `/approve {held.code}` or `/deny {held.code}`."
    # The joined request must not lose the protection that the earlier one had.
    keeps_class = held.data in ("any", routed.decision.data)
    amended = keeps_class and (held.id, held.mission, held.tool) == (routed.previous, routed.decision.mission, None)
    if amended and (earlier := runtime.approvals.held(held)):
        with db.transaction() as transaction:
            if approvals.settle(transaction, held.id, "cancelled", intake.principal.id, now):
                return replace(routed, request=f"{earlier.request}\n\n{text}"), None
    return routed, None
