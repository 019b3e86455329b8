"""Where each reply left its thread, filed under keyed fingerprints of the conversation up to that reply."""

import importlib
from typing import Any, Final

from msgspec import Struct
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, select
from sqlalchemy.engine import Dialect

from rootway.store.database import Database, Runner
from rootway.store.statements import Id, Statement, metadata
from rootway.store.threads import threads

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
_HEAD: Final = ("latest", "head", "asked", "held")
_STATE: Final = (*_HEAD, "orders")
_c = places.c


class Place(Struct, frozen=True, gc=False):
    mark: bytes
    key: str
    """The thread's key."""
    latest: str | None
    held: str | None
    tip: str | None
    """The thread's latest decision now."""


def _copy(source: Table, target: Table, columns: tuple[str, ...]) -> Statement:
    """Upsert the row `to` of one table from the row `source` of the other."""
    (source_key,), (target_key,) = source.primary_key, target.primary_key
    rows = select(bindparam("to", type_=target_key.type), *(source.c[name] for name in columns))

    def build(dialect: Dialect) -> Any:
        insert = importlib.import_module(f"sqlalchemy.dialects.{dialect.name}").insert(target).inline()
        insert = insert.from_select([target_key.name, *columns], rows.where(source_key == bindparam("source")))
        changes = {name: insert.excluded[name] for name in columns}
        upsert = insert.on_conflict_do_update(index_elements=[target_key], set_=changes)
        return upsert.returning(target_key) if target is threads else upsert

    return Statement(build)


_ROWS = select(_c.mark, _c.key, _c.latest, _c.held, threads.c.latest).select_from(
    places.outerjoin(threads, threads.c.key == _c.key)
)
_WITHIN = (_c.mark >= bindparam("low"), _c.mark < bindparam("high"))
_AT = Statement(_ROWS.where(_c.mark == bindparam("mark")))
_UPWARDS = Statement(_ROWS.where(*_WITHIN).order_by(_c.mark).limit(NEIGHBOURS))
_DOWNWARDS = Statement(_ROWS.where(*_WITHIN).order_by(_c.mark.desc()).limit(NEIGHBOURS))
_SAVE = _copy(threads, places, ("key", *_STATE))
_RESTORE = {True: _copy(places, threads, _STATE), False: _copy(places, threads, _HEAD)}
_DROP = Statement(places.delete().where(*_WITHIN, _c.latest < bindparam("before")))
PAST_ALL: Final = b"\xff" * 128


def at(db: Runner, mark: bytes) -> Place | None:
    return next((Place(*row) for row in db.run(_AT, {"mark": mark})), None)


def around(db: Runner, mark: bytes, shared: int) -> list[Place]:
    """The places that sort next to `mark` and begin with its first `shared` bytes. They share the most with it."""
    above = db.run(_UPWARDS, {"low": mark, "high": mark[:shared] + PAST_ALL})
    below = db.run(_DOWNWARDS, {"low": mark[:shared], "high": mark})
    return [Place(*row) for row in (*above, *below)]


def save(db: Database, mark: bytes, key: str, patience: float) -> None:
    db.run(_SAVE, {"to": mark, "source": key}, patience)


def restore(db: Runner, mark: bytes, key: str, with_orders: bool) -> bool:
    """False when no place has that mark."""
    return bool(db.run(_RESTORE[with_orders], {"to": key, "source": mark}))


def drop(db: Runner, prefix: bytes, before: str) -> None:
    db.run(_DROP, {"low": prefix, "high": prefix + PAST_ALL, "before": before})
