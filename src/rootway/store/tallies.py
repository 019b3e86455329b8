"""Sums over spans of the ledger, so that a report need not read every decision."""

from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Table, bindparam, func, select

from rootway.contracts.ids import first_id_at, time_of
from rootway.store.database import Runner
from rootway.store.ledger import decisions, outcomes
from rootway.store.statements import Statement, metadata, upsert

Part = Literal["totals", "pairs"]

tallies = Table(
    "tallies",
    metadata,
    Column("span", Integer, primary_key=True, autoincrement=False),
    Column("start", BigInteger, primary_key=True, autoincrement=False),
    Column("facts", BigInteger, nullable=False),
    Column("totals", LargeBinary, nullable=False),
    Column("pairs", LargeBinary, nullable=False),
)

_OF_SPAN = tallies.c.span == bindparam("span")
_WITHIN = (_OF_SPAN, tallies.c.start >= bindparam("start"), tallies.c.start < bindparam("end"))
_PUT = upsert(tallies)
_ROWS = Statement(select(tallies).where(*_WITHIN))
_FACTS = Statement(select(tallies.c.start, tallies.c.facts).where(*_WITHIN))
_PARTS = {
    part: Statement(select(tallies.c.start, tallies.c[part]).where(*_WITHIN).order_by(tallies.c.start))
    for part in ("totals", "pairs")
}
_DROP = Statement(tallies.delete().where(*_WITHIN))
_COUNTS = [
    Statement(select(func.count()).where(id >= bindparam("first"), id < bindparam("last")))
    for id in (decisions.c.id, outcomes.c.decision)
]
_OLDEST = Statement(select(decisions.c.id).order_by(decisions.c.id).limit(1))


class Bucket(NamedTuple):
    span: int
    start: int
    facts: int
    """How many decisions and outcomes it sums. When the ledger holds another number, it is out of date."""
    totals: bytes
    pairs: bytes


def put(db: Runner, bucket: Bucket) -> None:
    db.run(_PUT, bucket._asdict())


def buckets(db: Runner, span: int, start: int, end: int) -> list[Bucket]:
    return list(map(Bucket._make, db.run(_ROWS, {"span": span, "start": start, "end": end})))


def facts_summed(db: Runner, span: int, start: int, end: int) -> dict[int, int]:
    return dict(db.run(_FACTS, {"span": span, "start": start, "end": end}))


def parts(db: Runner, part: Part, span: int, start: int, end: int) -> dict[int, bytes]:
    return dict(db.run(_PARTS[part], {"span": span, "start": start, "end": end}))


def drop(db: Runner, span: int, start: int, end: int) -> None:
    db.run(_DROP, {"span": span, "start": start, "end": end})


def facts_recorded(db: Runner, start: int, end: int) -> int:
    """The decisions made in a range of time, and the outcomes attached to them. Reads only the indexes."""
    bounds = {"first": first_id_at(start), "last": first_id_at(end)}
    return sum(db.run(statement, bounds)[0][0] for statement in _COUNTS)


def oldest_decision_at(db: Runner) -> float | None:
    return next((time_of(id) for (id,) in db.run(_OLDEST)), None)
