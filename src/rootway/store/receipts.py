"""One receipt for each decision whose work may have an effect, or that came with an idempotency key."""

from sqlalchemy import Column, Float, Index, Table, Text, bindparam, or_, select

from rootway.contracts.execution import Receipt, ReceiptState
from rootway.store.database import Runner
from rootway.store.statements import Id, Row, Statement, insert_new, metadata

receipts = Table(
    "receipts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text),
    Column("digest", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("decision", Id, index=True),
    Column("mission", Text),
    Column("targets", Text, nullable=False),
    Column("at", Float, nullable=False),
    Column("repeatable_at", Float, nullable=False),
    Column("holder", Text),
    Column("held_until", Float, nullable=False),
    Column("settled_by", Text),
    Index(None, "key", unique=True),
    Index(None, "state", "id"),
)

_c = receipts.c
_OPEN = _c.state.in_(["planned", "attempted"])
_THIS = _c.id == bindparam("receipt")
_ROWS = select(
    _c.id, _c.decision, _c.state, _c.mission, _c.targets, _c.at, _c.digest, _c.holder, _c.held_until, _c.settled_by
)
_ADD = insert_new(receipts, *(column.name for column in _c if column is not _c.settled_by))
_FREE_KEY = Statement(
    receipts.update()
    .where(_c.key == bindparam("taken"), ~_OPEN, or_(_c.state == "failed", _c.repeatable_at < bindparam("now")))
    .values(key=None)
)
_SUPERSEDE = Statement(
    receipts.update()
    .where(_c.key == bindparam("taken"), _c.state == "confirmed", _c.decision < bindparam("before"))
    .values(key=None)
)
_BY_KEY = Statement(_ROWS.where(_c.key == bindparam("key")))
_BY_DECISION = Statement(_ROWS.where(_c.decision == bindparam("decision")).order_by(_c.id))
_IN_STATE = Statement(_ROWS.where(_c.state == bindparam("state")).order_by(_c.id.desc()).limit(bindparam("limit")))
_NEWEST = Statement(_ROWS.order_by(_c.id.desc()).limit(bindparam("limit")))
_ATTEMPT = Statement(
    receipts.update()
    .where(_THIS, _OPEN)
    .values(state="attempted", **{name: bindparam(name) for name in ("decision", "mission", "targets", "held_until")})
    .returning(_c.id)
)
# A holder that was given up for dead still knows best what happened, unless an operator has ruled since.
_FINISH = Statement(
    receipts.update()
    .where(_THIS, _c.settled_by.is_(None))
    .values({name: bindparam(name) for name in ("state", "decision", "mission", "repeatable_at")})
)
_REMOVE = Statement(receipts.delete().where(_THIS))
_RENEW = Statement(receipts.update().where(_THIS, _OPEN).values(held_until=bindparam("until")))
_ABANDON = Statement(
    receipts.update()
    .where(_THIS, _c.state == bindparam("was"))
    .values(state=bindparam("state"), repeatable_at=bindparam("repeatable_at"))
)
_SETTLE = Statement(
    receipts.update()
    .where(_c.decision == bindparam("of"), _c.state == "unknown")
    .values(state=bindparam("state"), settled_by=bindparam("by"))
    .returning(_c.id)
)
_DROP_SPENT = Statement(
    receipts.delete()
    .where(_c.state.in_(["confirmed", "failed"]), _c.repeatable_at < bindparam("now"))
    .where(or_(_c.targets == "", _c.id < bindparam("before")))
)


def claim(transaction: Runner, receipt: Receipt, key: str) -> Receipt | None:
    """Take the key for this receipt. If another has it, nothing is written and that one is returned."""
    row = {name: getattr(receipt, name) for name in Receipt.__struct_fields__} | {"key": key, "repeatable_at": 0.0}
    while not transaction.run(_ADD, row):
        transaction.run(_FREE_KEY, {"taken": key, "now": receipt.at})
        if holder := by_key(transaction, key):
            return holder
    return None


def free(db: Runner, key: str, before: str) -> None:
    db.run(_SUPERSEDE, {"taken": key, "before": before})


def by_key(db: Runner, key: str) -> Receipt | None:
    return next(iter(_receipts(db.run(_BY_KEY, {"key": key}))), None)


def of_decision(db: Runner, decision: str) -> list[Receipt]:
    return _receipts(db.run(_BY_DECISION, {"decision": decision}))


def newest(db: Runner, state: ReceiptState | None, limit: int) -> list[Receipt]:
    return _receipts(db.run(_IN_STATE if state else _NEWEST, {"state": state, "limit": limit}))


def attempt(db: Runner, receipt: Receipt) -> bool:
    """False when the receipt was given up for dead in the meantime, and so may have passed to another."""
    values = {name: getattr(receipt, name) for name in ("decision", "mission", "targets", "held_until")}
    return bool(db.run(_ATTEMPT, values | {"receipt": receipt.id}))


def finish(db: Runner, receipt: Receipt, repeatable_at: float) -> None:
    values = {name: getattr(receipt, name) for name in ("state", "decision", "mission")}
    db.run(_FINISH, values | {"receipt": receipt.id, "repeatable_at": repeatable_at})


def remove(db: Runner, id: str) -> None:
    """For a receipt under which nothing was sent."""
    db.run(_REMOVE, {"receipt": id})


def renew(db: Runner, id: str, until: float) -> None:
    db.run(_RENEW, {"receipt": id, "until": until})


def abandon(db: Runner, receipt: Receipt, repeatable_at: float) -> None:
    """Its holder is gone. What was only planned was never sent; what was attempted may have happened."""
    state = "failed" if receipt.state == "planned" else "unknown"
    db.run(_ABANDON, {"receipt": receipt.id, "was": receipt.state, "state": state, "repeatable_at": repeatable_at})


def settle(db: Runner, decision: str, state: ReceiptState, by: str) -> bool:
    return bool(db.run(_SETTLE, {"of": decision, "state": state, "by": by}))


def drop_spent(db: Runner, before: str, now: float) -> None:
    """Those that hold off no repeat any more. That of an effect stays until `before`, and an unknown one for good."""
    db.run(_DROP_SPENT, {"before": before, "now": now})


def _receipts(rows: list[Row]) -> list[Receipt]:
    return [Receipt(*row) for row in rows]
