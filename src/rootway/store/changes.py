"""The append-only log of what every router on this store must notice: gates, corrections and the like.

Each entry takes the next epoch. A router reads the epoch with every turn, and the log only when that has moved.
"""

import msgspec
from sqlalchemy import BigInteger, Column, Float, Integer, LargeBinary, Table, Text, bindparam, select

from rootway.contracts.record import Correction
from rootway.store.database import Runner
from rootway.store.statements import Id, Statement, insert, metadata

epochs = Table(
    "epochs",
    metadata,
    Column("one", Integer, primary_key=True, autoincrement=False),
    Column("epoch", BigInteger, nullable=False),
)
changes = Table(
    "changes",
    metadata,
    Column("epoch", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("subject", Id, nullable=False, index=True),
    Column("at", Float, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# The row's lock makes epochs commit in order, so a reader that has seen one has seen all before it.
_NEXT = Statement(epochs.update().values(epoch=epochs.c.epoch + 1).returning(epochs.c.epoch), announces=True)
_EPOCH = Statement(select(epochs.c.epoch))
_APPEND = insert(changes)
_SINCE = Statement(
    select(changes.c.epoch, changes.c.kind, changes.c.body)
    .where(changes.c.epoch > bindparam("epoch"))
    .order_by(changes.c.epoch)
)
_CORRECTIONS = Statement(
    select(changes.c.body)
    .where(changes.c.kind == "correction", changes.c.subject.between(bindparam("first"), bindparam("last")))
    .order_by(changes.c.epoch)
)

_correction = msgspec.json.Decoder(Correction).decode


class Entry(msgspec.Struct, frozen=True):
    epoch: int
    kind: str
    body: bytes
    """JSON."""


def append(transaction: Runner, kind: str, subject: str, at: float, body: object) -> int:
    epoch: int = transaction.run(_NEXT)[0][0]
    row = {"epoch": epoch, "kind": kind, "subject": subject, "at": at, "body": msgspec.json.encode(body)}
    transaction.run(_APPEND, row)
    return epoch


def current_epoch(db: Runner) -> int:
    epoch: int = db.run(_EPOCH)[0][0]
    return epoch


def since(db: Runner, epoch: int) -> list[Entry]:
    return [Entry(*row) for row in db.run(_SINCE, {"epoch": epoch})]


def corrections(db: Runner, first: str, last: str) -> list[Correction]:
    """Those of the decisions from `first` to `last`, in the order in which they were made."""
    return [_correction(body) for (body,) in db.run(_CORRECTIONS, {"first": first, "last": last})]
