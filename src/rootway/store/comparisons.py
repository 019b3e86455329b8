"""What each router chose during a migration, and the verdicts on it. Predictions are kept apart from outcomes."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from sqlalchemy import Column, Float, Index, Integer, LargeBinary, Table, Text, bindparam, func, select

from rootway.store.database import Database, Runner
from rootway.store.ledger import decisions
from rootway.store.statements import Id, Statement, metadata, upsert

comparisons = Table(
    "comparisons",
    metadata,
    Column("decision", Id, primary_key=True),
    Column("state", Text, nullable=False),
    Column("workload", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("differs", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Index(None, "state", "differs", "decision"),
)
verdicts = Table(
    "verdicts",
    metadata,
    Column("decision", Id, primary_key=True),
    Column("at", Float, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)


class Row(NamedTuple):
    decision: str
    state: str
    workload: str
    owner: str
    differs: int
    body: bytes


_PRUNED: Final = 5000
_c = comparisons.c
_PUT = upsert(comparisons)
_GET = Statement(select(_c.body).where(_c.decision == bindparam("decision")))
_OF_STATE = _c.state == bindparam("state")
_DIFFERING = Statement(select(_c.body).where(_OF_STATE, _c.differs == 1).order_by(_c.decision))
_COUNTS = Statement(select(_c.workload, _c.owner, func.count()).where(_OF_STATE).group_by(_c.workload, _c.owner))
_OUTSIDE = Statement(select(func.count()).select_from(comparisons).where(~_OF_STATE))
_STATES = Statement(select(_c.state).group_by(_c.state).order_by(func.max(_c.decision).desc()))
_ORPHANS = select(_c.decision).where(_c.decision < select(func.min(decisions.c.id)).scalar_subquery()).limit(_PRUNED)
_PRUNE = Statement(comparisons.delete().where(_c.decision.in_(_ORPHANS)))
_VERDICTS = Statement(select(verdicts.c.body).order_by(verdicts.c.at))


def put(db: Database, rows: Sequence[Row]) -> None:
    """A turn that is compared again, under a newer state, keeps only the newer comparison."""
    with db.transaction(durable=False) as transaction:
        for row in rows:
            transaction.run(_PUT, row._asdict())


def get(db: Runner, decision: str) -> bytes | None:
    return next((body for (body,) in db.run(_GET, {"decision": decision})), None)


def differing(db: Runner, state: str) -> list[bytes]:
    """Oldest first."""
    return [body for (body,) in db.run(_DIFFERING, {"state": state})]


def counts(db: Runner, state: str) -> dict[tuple[str, str], int]:
    """By workload, and by the router that decided."""
    return {(workload, owner): count for workload, owner, count in db.run(_COUNTS, {"state": state})}


def count_outside(db: Runner, state: str) -> int:
    return int(db.run(_OUTSIDE, {"state": state})[0][0])


def states(db: Runner) -> list[str]:
    """Those that turns were compared under, the newest turn's first."""
    return [state for (state,) in db.run(_STATES)]


def prune(db: Runner) -> None:
    """Drop one batch of the comparisons that are older than all that the ledger keeps."""
    db.run(_PRUNE)


def put_verdicts(db: Database, rows: Sequence[tuple[str, float, bytes]]) -> None:
    """Each is a decision, a time and a body."""
    with db.transaction() as transaction:
        transaction.append(verdicts, verdicts.c.keys(), rows)


def all_verdicts(db: Runner) -> list[bytes]:
    """Oldest first."""
    return [body for (body,) in db.run(_VERDICTS)]
