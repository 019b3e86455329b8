"""Where each reply left its thread, filed under keyed fingerprints of the conversation up to that reply."""

from typing import Final

from msgspec import Struct
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, select

from rootway.contracts.thread import Snapshot
from rootway.store.database import Database, Runner
from rootway.store.statements import Id, Row, Statement, metadata, upsert
from rootway.store.threads import STATE, columns_of, snapshot_of, threads

places = Table(
    "places",
    metadata,
    Column("mark", LargeBinary, primary_key=True),
    Column("key", Id, nullable=False),
    Column("latest", Id),
    Column("head", LargeBinary),
    Column("asked", Integer),
    Column("orders", LargeBinary),
    Column("held", Text),
    sqlite_with_rowid=False,
)

NEIGHBOURS: Final = 32
PAST_ALL: Final = b"\xff" * 128


class Place(Struct, frozen=True, gc=False):
    mark: bytes
    key: str
    """The thread's key."""
    then: Snapshot
    """The thread as the reply left it."""
    now: Snapshot


_c = places.c
_ROWS = select(_c.mark, _c.key, *(table.c[name] for table in (places, threads) for name in STATE)).select_from(
    places.outerjoin(threads, threads.c.key == _c.key)
)
_WITHIN = (_c.mark >= bindparam("low"), _c.mark < bindparam("high"))
_AT = Statement(_ROWS.where(_c.mark == bindparam("mark")))
_UPWARDS = Statement(_ROWS.where(*_WITHIN).order_by(_c.mark).limit(NEIGHBOURS))
_DOWNWARDS = Statement(_ROWS.where(*_WITHIN).order_by(_c.mark.desc()).limit(NEIGHBOURS))
_SAVE = upsert(places)
_DROP = Statement(places.delete().where(*_WITHIN, _c.latest < bindparam("before")))


def place_of(row: Row) -> Place:
    return Place(row[0], row[1], snapshot_of(*row[2:6]), snapshot_of(*row[6:10]))


def at(db: Runner, mark: bytes) -> Place | None:
    return next(map(place_of, db.run(_AT, {"mark": mark})), None)


def around(db: Runner, mark: bytes, shared: int) -> list[Place]:
    """The places that sort next to `mark` and begin with its first `shared` bytes. They share the most with it."""
    above = db.run(_UPWARDS, {"low": mark, "high": mark[:shared] + PAST_ALL})
    below = db.run(_DOWNWARDS, {"low": mark[:shared], "high": mark})
    return list(map(place_of, (*above, *below)))


def save(db: Database, mark: bytes, key: str, snapshot: Snapshot, patience: float) -> None:
    db.run(_SAVE, columns_of(key, snapshot) | {"mark": mark}, patience)


def drop(db: Runner, prefix: bytes, before: str) -> None:
    db.run(_DROP, {"low": prefix, "high": prefix + PAST_ALL, "before": before})
