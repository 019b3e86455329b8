"""Keeps the tallies equal to the ledger.

A bucket is never added to: it is summed afresh, from the ledger or from shorter buckets, whenever the ledger holds
another number of facts for its span than it does. So a decision counts once, however late it was written and however
many routers fold at the same time. Leases only spare them the repeated work.
"""

from collections.abc import Iterator
from typing import Final

import msgspec

from rootway.contracts.units import DAY, HOUR, MINUTE
from rootway.runtime.statistics.tally import Pairs, Totals, add_outcome, add_record, merged, unpacked
from rootway.store import leases, ledger, tallies
from rootway.store.database import Runner
from rootway.store.ledger import Query
from rootway.store.tallies import Bucket

KEPT: Final = {5: 10 * MINUTE, MINUTE: 3 * HOUR, HOUR: 32 * DAY, 6 * HOUR: 32 * DAY, DAY: 32 * DAY}
"""Each span in seconds, which divides the next, and for how long its buckets are kept."""
SPANS: Final = tuple(KEPT)
FRESH_EVERY: Final = 2.0

_FRESH: Final = 30
_BUSY: Final = 500
_RECENT_EVERY: Final = 30.0
_WHOLE_EVERY: Final = 600.0
_AUDITS: Final = 0
"""The span under which each finished check of the whole is noted."""

_pack = msgspec.msgpack.Encoder().encode

Work = Iterator[None]
"""Yields after each small batch, so that its driver can rest or stop."""


def fold_fresh(db: Runner, now: float) -> Work:
    """The last moments, where nearly all change is. Seldom under heavy traffic, to read each record about once."""
    busy = tallies.facts_recorded(db, int(now) - SPANS[0], int(now)) > _BUSY
    if leases.claim(db, "tally-fresh", now, _FRESH * 2 / 3 if busy else FRESH_EVERY):
        yield from refresh(db, SPANS[0], now - _FRESH, now)


def fold_older(db: Runner, now: float) -> Work:
    """Slow deliveries, records that waited for the store, and whatever was written while no server ran."""
    if leases.claim(db, "tally-recent", now, _RECENT_EVERY):
        yield from refresh(db, SPANS[0], now - 5 * MINUTE, now)
        yield from refresh(db, MINUTE, now - HOUR, now)
    if leases.claim(db, "tally-whole", now, _WHOLE_EVERY):
        yield from refresh(db, DAY, now - 30 * DAY, now)
        for span, kept in KEPT.items():
            tallies.drop(db, span, 0, int(now) - 2 * kept)
        tallies.put(db, Bucket(_AUDITS, int(now), 0, b"", b""))
        tallies.drop(db, _AUDITS, 0, int(now))


def has_caught_up(db: Runner, now: float) -> bool:
    return bool(tallies.facts_summed(db, _AUDITS, int(now - 3 * _WHOLE_EVERY), int(now) + DAY))


def refresh(db: Runner, span: int, since: float, now: float) -> Work:
    """Mend the buckets of one span from `since` on, and the longer ones that they are part of."""
    changed: set[int] = set()
    yield from _mend(db, span, start_of(since, span), start_of(now, span) + span, now, changed)
    for longer in SPANS[SPANS.index(span) + 1 :]:
        changed = {start_of(start, longer) for start in changed}
        for start in changed:
            _sum_shorter(db, longer, start)
            yield


def start_of(at: float, span: int) -> int:
    return int(at // span) * span


def _mend(db: Runner, span: int, first: int, end: int, now: float, changed: set[int]) -> Work:
    """Newest first, because that is what people look at."""
    summed, shorter = tallies.facts_summed(db, span, first, end), _shorter(span)
    oldest = tallies.oldest_decision_at(db) or end
    for start in reversed(range(first, end, span)):
        facts = tallies.facts_recorded(db, start, start + span) if oldest < start + span else 0
        if facts == summed.get(start, 0):
            continue
        changed.add(start)
        if shorter and start >= now - KEPT[shorter]:
            yield from _mend(db, shorter, start, start + span, now, set())
            _sum_shorter(db, span, start)
        else:
            yield from _sum_ledger(db, span, start, facts)
        yield


def _sum_ledger(db: Runner, span: int, start: int, facts: int) -> Work:
    """`facts` was counted before the reading, so one that is written meanwhile leaves the bucket out of date."""
    totals, pairs = Totals(), Pairs()
    for page in ledger.pages(db, Query(since=start, until=start + span)):
        for record in page:
            add_record(totals, pairs, record)
        for outcome in ledger.outcomes_of(db, page[0].decision.id, page[-1].decision.id):
            add_outcome(totals, outcome)
        yield
    tallies.put(db, Bucket(span, start, facts, _pack(totals), _pack(pairs)))


def _sum_shorter(db: Runner, span: int, start: int) -> None:
    parts = tallies.buckets(db, _shorter(span), start, start + span)
    totals = merged(Totals, (unpacked(Totals, part.totals) for part in parts))
    pairs = merged(Pairs, (unpacked(Pairs, part.pairs) for part in parts))
    tallies.put(db, Bucket(span, start, sum(part.facts for part in parts), _pack(totals), _pack(pairs)))


def _shorter(span: int) -> int:
    """0 for the shortest."""
    return (0, *SPANS)[SPANS.index(span)]
