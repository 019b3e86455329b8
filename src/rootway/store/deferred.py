"""Work that waits for a capable worker. What it is stays in the content store."""

from sqlalchemy import Column, Float, Table, bindparam, select

from rootway.store.database import Runner
from rootway.store.statements import Id, Statement, insert, metadata

deferred = Table(
    "deferred",
    metadata,
    Column("decision", Id, primary_key=True),
    Column("due", Float, nullable=False, index=True),
    Column("gives_up", Float, nullable=False),
)

_THIS = deferred.c.decision == bindparam("id")
_ADD = insert(deferred)
_DUE = Statement(select(deferred).where(deferred.c.due <= bindparam("now")).order_by(deferred.c.due).limit(16))
_MOVE = Statement(
    deferred.update()
    .where(_THIS, deferred.c.due == bindparam("was"))
    .values(due=bindparam("due"))
    .returning(deferred.c.due)
)
_REMOVE = Statement(deferred.delete().where(_THIS).returning(deferred.c.due))


def add(db: Runner, decision: str, due: float, gives_up: float) -> None:
    db.run(_ADD, {"decision": decision, "due": due, "gives_up": gives_up})


def due(db: Runner, now: float) -> list[tuple[str, float, float]]:
    return db.run(_DUE, {"now": now})


def move(db: Runner, decision: str, was: float, to: float) -> bool:
    """Only one of the routers that saw it due at `was` succeeds, and so has claimed it."""
    return bool(db.run(_MOVE, {"id": decision, "was": was, "due": to}))


def remove(db: Runner, decision: str) -> bool:
    return bool(db.run(_REMOVE, {"id": decision}))
