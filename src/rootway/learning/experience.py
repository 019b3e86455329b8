"""What the ledger has to teach: operators' labels, and the recent turns that nobody labelled."""

from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from rootway.contracts.ids import time_of
from rootway.contracts.record import Correction, Record
from rootway.contracts.terms import GENERAL
from rootway.contracts.turn import OPERATOR
from rootway.learning.wording import Wording
from rootway.routing.traffic import last_scores
from rootway.runtime.core import Runtime
from rootway.runtime.what_if import Route
from rootway.store import content, ledger
from rootway.store.ledger import Query

MAX_LABELS: Final = 5000
RECENT_TURNS: Final = 3000


class Label(Struct, frozen=True):
    """`record` is the turn that held the request."""

    correction: Correction
    record: Record

    @property
    def id(self) -> str:
        return self.record.decision.id

    @property
    def mission(self) -> str:
        return self.correction.mission

    @property
    def was_wrong(self) -> bool:
        return owner_of(self.record) != self.mission


class Experience(Struct, frozen=True):
    """Quarantined history is in none of it. Neither is a prediction made in shadow, which is no decision."""

    labels: list[Label]
    """Operators' labels whose text is kept, oldest first. Of those for the same words, the last one stands."""
    belonged: dict[str, str]
    """By decision, the mission that an operator gave it, whether or not its text is kept."""
    unreviewed: list[Correction]
    """Users' corrections of words that no operator has labelled since, each claim once."""
    recent: list[Record]
    """Oldest first."""
    unlabelled: list[Record]
    """The recent turns that rootway itself inferred, and whose words nobody has labelled. Each wording once."""
    requests: dict[str, str]
    """By decision, for all of these whose text is kept."""
    text_gone: int


def owner_of(record: Record) -> str | None:
    """`general` for a no-match, and None when nothing was settled."""
    return Route.of(record.decision).destination


def is_inferred(record: Record) -> bool:
    """Not assigned, carried on from another turn, or chosen by the router that rootway replaces."""
    decision, intake = record.decision, record.intake
    if decision.control or decision.follows or intake.legacy or intake.resumption:
        return False
    return decision.confidence.evidence_class != "authoritative" and any(
        evidence.source == "lexical" for evidence in decision.evidence
    )


def stands_alone(record: Record) -> bool:
    """No thread had a say in it."""
    stale = any(evidence.source == "continuity" and evidence.note == "stale" for evidence in record.decision.evidence)
    return stale or record.intake.snapshot.head.owner is None


def chance_of(record: Record, mission: str | None = None) -> float:
    """The calibrated chance, by its words alone, that the turn is `mission`'s: by default, where it went."""
    scored, mission = last_scores(record), mission or owner_of(record)
    if scored is None or mission is None:
        return 0.0
    if mission == GENERAL:
        return scored.unowned
    return dict(zip(scored.missions, scored.strengths, strict=True)).get(mission, 0.0)


def gather_experience(runtime: Runtime) -> Experience:
    notices, config = runtime.notices, runtime.live.config
    notices.refresh()
    newest = runtime.records.newest(Query(), OPERATOR, RECENT_TURNS)
    recent = [record for record in reversed(newest) if not notices.is_quarantined(record.decision.at)]
    corrections = list(notices.corrections())
    strong = {c.origin: c for c in corrections if c.strength == "strong"}
    standing = [c for c in strong.values() if c.mission == GENERAL or c.mission in config.missions]
    kept = content.with_turns(runtime.store.texts, [c.origin for c in standing])
    by_words = {(c.fingerprint, c.scope): c for c in sorted(standing, key=lambda c: c.at) if c.origin in kept}
    labels = list(_with_records(runtime, sorted(by_words.values(), key=lambda c: c.at)[-MAX_LABELS:]))
    labels.sort(key=lambda label: time_of(label.id) or 0)
    disputed = {c.fingerprint for c in corrections}
    inferred = {r.fingerprint: r for r in recent if is_inferred(r) and r.fingerprint not in disputed}
    unlabelled = sorted(inferred.values(), key=lambda record: record.decision.id)
    settled = {c.fingerprint: c.at for c in corrections if c.strength == "strong" and not c.scope}
    latest = {c.origin: c for c in corrections if c.origin not in strong and c.at > settled.get(c.fingerprint, 0)}
    unreviewed = list({(c.fingerprint, c.mission): c for c in latest.values()}.values())
    records = [*(label.record for label in labels), *unlabelled]
    requests = Wording(runtime.store.texts, config).requests((r.decision.id, r.intake.typed) for r in records)
    labels = [label for label in labels if label.id in requests]
    belonged = {id: c.mission for c in strong.values() for id in (c.origin, c.decision)}
    return Experience(labels, belonged, unreviewed, recent, unlabelled, requests, len(standing) - len(kept))


def _with_records(runtime: Runtime, corrections: list[Correction]) -> Iterator[Label]:
    for correction in corrections:
        if record := ledger.get(runtime.store.facts, correction.origin):
            yield Label(correction, record)
