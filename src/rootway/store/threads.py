"""Each thread's snapshot. Its parts are columns of their own, so that one writer never undoes another."""

from collections.abc import Iterator
from typing import Final

import msgspec
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, func, select

from rootway.contracts.thread import NEW_THREAD, Head, Orders, Snapshot
from rootway.store.changes import epochs
from rootway.store.database import Database, Runner
from rootway.store.statements import Id, Statement, metadata, upsert

threads = Table(
    "threads",
    metadata,
    Column("key", Id, primary_key=True),
    Column("latest", Id),
    Column("head", LargeBinary),
    Column("asked", Integer),
    Column("orders", LargeBinary),
    Column("held", Text),
    sqlite_with_rowid=False,
)

STATE: Final = ("head", "orders", "asked", "held")
"""The columns that `snapshot_of` takes."""

_THIS = threads.c.key == bindparam("thread")
_READ = Statement(
    select(epochs.c.epoch, *(threads.c[name] for name in STATE)).select_from(epochs.outerjoin(threads, _THIS))
)
_RESTORE = {True: upsert(threads), False: upsert(threads, "key", "latest", "head", "asked", "held")}
_WRITE_HEAD = upsert(threads, "key", "latest", "head", "asked")
_WRITE_ORDERS = upsert(threads, "key", "orders")
_WRITE_HELD = upsert(threads, "key", "held")
_MARK_ASKED = Statement(threads.update().where(_THIS, threads.c.latest == bindparam("decision")).values(asked=1))
_BEYOND = threads.c.key > bindparam("after")
_BATCH = select(threads.c.key).where(_BEYOND).order_by(threads.c.key).limit(5000).subquery()
_LAST_OF_BATCH = Statement(select(func.max(_BATCH.c.key)))
_DROP_IDLE = Statement(
    threads.delete()
    .where(_BEYOND, threads.c.key <= bindparam("last"))
    .where(threads.c.latest < bindparam("before"), threads.c.orders.is_(None))
)

_encode = msgspec.msgpack.Encoder().encode
_decode_head = msgspec.msgpack.Decoder(Head).decode
_decode_orders = msgspec.msgpack.Decoder(Orders).decode


def read(db: Runner, key: str) -> tuple[int, Snapshot]:
    """The epoch of changes and the thread, in one round trip."""
    ((epoch, head, orders, asked, held),) = db.run(_READ, {"thread": key})
    return epoch, snapshot_of(head, orders, asked, held)


def snapshot_of(head: bytes | None, orders: bytes | None, asked: int | None, held: str | None) -> Snapshot:
    kept = _decode_head(head) if head else NEW_THREAD.head
    return Snapshot(kept, _decode_orders(orders) if orders else NEW_THREAD.orders, bool(asked), held)


def row_of(key: str, head: Head) -> dict[str, object]:
    return {"key": key, "latest": head.latest, "head": _encode(head), "asked": 0}


def columns_of(key: str, snapshot: Snapshot) -> dict[str, object]:
    rest = {"asked": int(snapshot.asked), "orders": _orders_column(snapshot.orders), "held": snapshot.held}
    return row_of(key, snapshot.head) | rest


def _orders_column(orders: Orders) -> bytes | None:
    return None if orders == NEW_THREAD.orders else _encode(orders)


def restore(db: Runner, key: str, snapshot: Snapshot, with_orders: bool) -> None:
    db.run(_RESTORE[with_orders], columns_of(key, snapshot))


def write_head(db: Database, key: str, head: Head, patience: float) -> None:
    db.run(_WRITE_HEAD, row_of(key, head), patience)


def move_head(db: Runner, key: str, head: Head) -> None:
    db.run(_WRITE_HEAD, row_of(key, head))


def write_orders(db: Runner, key: str, orders: Orders) -> None:
    db.run(_WRITE_ORDERS, {"key": key, "orders": _orders_column(orders)})


def write_held(db: Runner, key: str, approval: str) -> None:
    db.run(_WRITE_HELD, {"key": key, "held": approval})


def mark_asked(db: Database, key: str, decision: str, patience: float) -> None:
    db.run(_MARK_ASKED, {"thread": key, "decision": decision}, patience)


def drop_idle(db: Runner, before: str) -> Iterator[None]:
    """Yields after each batch, so that no writer waits long. A thread under standing orders is never dropped."""
    after = ""
    while True:
        ((last,),) = db.run(_LAST_OF_BATCH, {"after": after})
        if last is None:
            return
        db.run(_DROP_IDLE, {"after": after, "last": last, "before": before})
        after = last
        yield
