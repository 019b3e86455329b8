"""Requests that wait for an approval. One conditional update settles each, so only one settler can win."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import Column, Float, Index, LargeBinary, Table, Text, bindparam, select

from rootway.contracts.authority import Approval, ApprovalStatus
from rootway.store.database import Runner
from rootway.store.statements import Id, Row, Statement, insert_new, metadata

approvals = Table(
    "approvals",
    metadata,
    Column("id", Id, primary_key=True),
    Column("code", Text, nullable=False),
    Column("digest", Text, nullable=False, index=True),
    Column("expires", Float, nullable=False),
    Column("status", Text, nullable=False),
    Column("settled_by", Text),
    Column("redeemed_as", Text),
    Column("body", LargeBinary, nullable=False),
    Index(None, "code", unique=True),
    Index(None, "status", "expires"),
)

_c = approvals.c
_ROWS = select(_c.body, _c.status, _c.settled_by, _c.redeemed_as)
_OPEN = (_c.status == "pending") & (_c.expires > bindparam("now"))
_ADD = insert_new(approvals, "id", "code", "digest", "expires", "status", "body")
_GET = Statement(_ROWS.where((_c.id == bindparam("name")) | (_c.code == bindparam("name"))))
_BETWEEN = Statement(_ROWS.where(_c.id.between(bindparam("first"), bindparam("last"))))
_PENDING = Statement(_ROWS.where(_OPEN).order_by(_c.id))
_SETTLE = Statement(
    approvals.update()
    .where(_c.id == bindparam("approval"), _OPEN)
    .values(status=bindparam("status"), settled_by=bindparam("by"), redeemed_as=bindparam("decision"))
    .returning(_c.id)
)
_SUPERSEDE = Statement(approvals.update().where(_c.digest == bindparam("same"), _OPEN).values(status="cancelled"))
_RUNS = Statement(
    select(_c.redeemed_as)
    .where(_c.digest == bindparam("same"), _c.redeemed_as.is_not(None))
    .order_by(_c.id.desc())
    .limit(20)
)
_DROP_OLD = Statement(approvals.delete().where(_c.id < bindparam("before"), _c.expires < bindparam("now")))

_decode = msgspec.json.Decoder(Approval).decode


def add(transaction: Runner, approval: Approval, digest: str) -> bool:
    """False when the code is taken. An open request with the same `digest` gives way, so only one can run."""
    transaction.run(_SUPERSEDE, {"same": digest, "now": approval.at})
    row = {name: getattr(approval, name) for name in ("id", "code", "expires", "status")}
    return bool(transaction.run(_ADD, row | {"digest": digest, "body": msgspec.json.encode(approval)}))


def get(db: Runner, id_or_code: str, now: float) -> Approval | None:
    return next((_approval(row, now) for row in db.run(_GET, {"name": id_or_code})), None)


def between(db: Runner, first: str, last: str, now: float) -> list[Approval]:
    return [_approval(row, now) for row in db.run(_BETWEEN, {"first": first, "last": last})]


def pending(db: Runner, now: float) -> list[Approval]:
    return [_approval(row, now) for row in db.run(_PENDING, {"now": now})]


def runs_of(db: Runner, digest: str) -> list[str]:
    """The last decisions under which the request with this digest ran, newest first."""
    return [decision for (decision,) in db.run(_RUNS, {"same": digest})]


def settle(db: Runner, id: str, status: ApprovalStatus, by: str, now: float, redeemed_as: str | None = None) -> bool:
    """False when it was settled already, has expired or never existed."""
    return bool(db.run(_SETTLE, {"approval": id, "status": status, "by": by, "decision": redeemed_as, "now": now}))


def drop_old(db: Runner, before: str, now: float) -> None:
    db.run(_DROP_OLD, {"before": before, "now": now})


def _approval(row: Row, now: float) -> Approval:
    body, status, settled_by, redeemed_as = row
    approval = _decode(body)
    status = "expired" if status == "pending" and approval.expires <= now else status
    return replace(approval, status=status, settled_by=settled_by, redeemed_as=redeemed_as)
