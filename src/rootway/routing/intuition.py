"""Evidence from what is already in hand: the turn's directives, the thread, and the traffic so far."""

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.evidence import Evidence
from rootway.contracts.thread import Orders, Snapshot
from rootway.routing.policy import Policy


def orders_after(directives: Directives, orders: Orders) -> Orders:
    """The thread's orders once this turn's are applied; the same object when it gives none."""
    if not (directives.standing or directives.release or directives.thread_exclusions):
        return orders
    before = Orders() if directives.release else orders
    standing = directives.standing or (None if before.standing in directives.thread_exclusions else before.standing)
    excluded = dict.fromkeys((*before.excluded, *directives.thread_exclusions))
    return Orders(standing, tuple(mission for mission in excluded if mission != standing))


def directive_evidence(directives: Directives, orders: Orders, requested: str | None) -> list[Evidence]:
    evidence = []
    if requested:
        evidence.append(Evidence("requested", (requested,)))
    if orders.standing:
        evidence.append(Evidence("standing", (orders.standing,)))
    if orders.excluded or directives.exclusions:
        evidence.append(Evidence("exclusion", (*directives.exclusions, *orders.excluded), opposes=True))
    if directives is NO_DIRECTIVES:
        return evidence
    # A standing assignment typed in this very turn outranks the caller's `model`, as any typed assignment does.
    if assigned := directives.assignment or directives.standing:
        evidence.append(Evidence("assignment", (assigned,)))
    if directives.corrected_to:
        evidence.append(Evidence("correction", (directives.corrected_to,)))
    if directives.references:
        evidence.append(Evidence("reference", directives.references))
    if directives.mentions:
        evidence.append(Evidence("mention", directives.mentions))
    return evidence


def traffic_evidence(configured: float | None, observed: float | None, policy: Policy) -> Evidence:
    """How much of the traffic no mission owns. The operator's figure stands; of the others, the higher."""
    if configured:
        return Evidence("traffic", (), unowned=configured, note="configured")
    if observed and observed > policy.no_match_share:
        return Evidence("traffic", (), unowned=observed, note="observed")
    return Evidence("traffic", (), unowned=policy.no_match_share, note="learned")


def continuity_evidence(snapshot: Snapshot, now: float, policy: Policy) -> Evidence | None:
    """The thread's owner. The note says whether the claim is `stale`, or backed by an open question (`asked`)."""
    head = snapshot.head
    if head.owner is None:
        return None
    age = max(0.0, now - head.owner_at)
    note = "stale" if age > policy.fresh_seconds else "asked" if snapshot.asked else ""
    return Evidence("continuity", (head.owner,), note=note, age=age)
