"""The append-only log of what every router on this store must notice: gates, corrections and the like.

Each entry takes the next epoch. A router reads the epoch with every turn, and the log only when that has moved.
"""

import msgspec
from sqlalchemy import BigInteger, Column, Float, Integer, LargeBinary, Table, Text, bindparam, select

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
_ENTRIES = select(changes.c.epoch, changes.c.kind, changes.c.body).order_by(changes.c.epoch)
_SINCE = Statement(_ENTRIES.where(changes.c.epoch > bindparam("epoch")))
_ABOUT = Statement(
    _ENTRIES.where(
        changes.c.kind == bindparam("kind"), changes.c.subject.between(bindparam("first"), bindparam("last"))
    )
)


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


def about(db: Runner, kind: str, first: str, last: str) -> list[Entry]:
    """The entries of one kind whose subjects run from `first` to `last`."""
    return [Entry(*row) for row in db.run(_ABOUT, {"kind": kind, "first": first, "last": last})]
