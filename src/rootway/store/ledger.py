"""The append-only ledger: decisions, the outcomes attached to them, and the states that they ran under."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    Select,
    Table,
    Text,
    bindparam,
    func,
    literal_column,
    select,
)

from rootway.contracts.ids import first_id_at
from rootway.contracts.record import REDIRECTED, RESUMED, Exchange, Outcome, Record
from rootway.contracts.turn import Principal
from rootway.store.database import Runner
from rootway.store.statements import Id, Row, Statement, insert_new, metadata

decisions = Table(
    "decisions",
    metadata,
    Column("id", Id, primary_key=True),
    Column("principal", Text, nullable=False),
    Column("end_user", Text),
    Column("thread", Text),
    Column("mission", Text),
    Column("disposition", Text, nullable=False),
    Column("private", Integer, nullable=False),
    Column("carried", Integer, nullable=False),
    Column("fingerprint", LargeBinary, nullable=False),
    Column("by_legacy", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Index(None, "mission", "id"),
    Index(None, "disposition", "id"),
    Index(None, "principal", "id"),
)
_USER = func.coalesce(decisions.c.end_user, literal_column("''"))
# Many users may give their threads one name.
Index("decisions_by_thread", decisions.c.thread, _USER, decisions.c.id, sqlite_where=decisions.c.thread.is_not(None))
Index(None, decisions.c.end_user, decisions.c.id, sqlite_where=decisions.c.end_user.is_not(None))

outcomes = Table(
    "outcomes",
    metadata,
    Column("decision", Id, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("at", Float, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)
states = Table(
    "states", metadata, Column("id", Text, primary_key=True), Column("manifest", LargeBinary, nullable=False)
)

_PAGE: Final = 1000
_COLUMNS: Final = decisions.c.keys()
_GET = Statement(select(decisions.c.body).where(decisions.c.id == bindparam("id")))
_EXCHANGES = Statement(
    select(*(decisions.c[name] for name in Exchange._fields))
    .where(decisions.c.thread == bindparam("thread"), bindparam("user") == _USER)
    # An expression has no index, so the thread's is taken.
    .where(decisions.c.principal.concat("") == bindparam("principal"))
    .order_by(decisions.c.id.desc())
    .limit(bindparam("limit"))
)
_CONCEAL = Statement(decisions.update().where(decisions.c.id == bindparam("decision")).values(private=1))
_OUTCOMES = Statement(
    select(outcomes).where(outcomes.c.decision.between(bindparam("first"), bindparam("last"))).order_by(outcomes.c.at)
)
_PUT_STATE = insert_new(states)
_GET_STATE = Statement(select(states.c.manifest).where(states.c.id == bindparam("id")))
_NTH_NEWEST = Statement(select(decisions.c.id).order_by(decisions.c.id.desc()).limit(1).offset(bindparam("n")))
_NTH_OLDEST = Statement(select(decisions.c.id).order_by(decisions.c.id).limit(1).offset(_PAGE * 5))
_DROP_DECISIONS = Statement(decisions.delete().where(decisions.c.id < bindparam("before")))
_DROP_OUTCOMES = Statement(outcomes.delete().where(outcomes.c.decision < bindparam("before")))

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Record).decode
_NOBODY: Final = Principal("")


class Query(Struct, frozen=True, kw_only=True):
    """Times are seconds since 1970. `before` and `after` are decision ids, for paging. An empty `user` means none."""

    mission: str | None = None
    disposition: str | None = None
    thread: str | None = None
    principal: str | None = None
    user: str | None = None
    since: float | None = None
    until: float | None = None
    before: str | None = None
    after: str | None = None


def append(db: Runner, records: Sequence[Record]) -> None:
    db.append(decisions, _COLUMNS, list(map(_row, records)))


def exchange_of(record: Record) -> Exchange:
    return Exchange(record.decision.id, *_as_exchange(record))


def exchanges(db: Runner, principal: Principal, thread: str, limit: int) -> list[Exchange]:
    """A thread's newest turns, newest first."""
    values = {"thread": thread, "principal": principal.id, "user": principal.user or "", "limit": limit}
    return list(map(Exchange._make, db.run(_EXCHANGES, values)))


def conceal(db: Runner, decision: str) -> None:
    """Make an exchange private. Its record stays as it was."""
    db.run(_CONCEAL, {"decision": decision})


def attach(db: Runner, attached: Sequence[Outcome]) -> None:
    db.append(outcomes, outcomes.c.keys(), [msgspec.structs.astuple(outcome) for outcome in attached])


def get(db: Runner, id: str) -> Record | None:
    return next((_decode(body) for (body,) in db.run(_GET, {"id": id})), None)


def outcomes_of(db: Runner, first: str, last: str | None = None) -> list[Outcome]:
    """The outcomes of one decision, or of all from `first` to `last`, in the order in which they happened."""
    return [Outcome(*row) for row in db.run(_OUTCOMES, {"first": first, "last": last or first})]


def newest(db: Runner, query: Query, limit: int) -> list[Record]:
    clause = _filtered(select(decisions.c.body), query).order_by(decisions.c.id.desc()).limit(limit)
    return [_decode(body) for (body,) in db.run(Statement(clause))]


def pages(db: Runner, query: Query) -> Iterator[list[Record]]:
    """Every match, oldest first, a page at a time."""
    clause = _filtered(select(decisions.c.body), query).where(decisions.c.id > bindparam("cursor"))
    statement, cursor = Statement(clause.order_by(decisions.c.id).limit(_PAGE)), ""
    while page := [_decode(body) for (body,) in db.run(statement, {"cursor": cursor})]:
        yield page
        cursor = page[-1].decision.id


def cuts(db: Runner, query: Query, size: int) -> Iterator[str]:
    """The id of every `size`th match, oldest first."""
    clause = _filtered(select(decisions.c.id), query).where(decisions.c.id > bindparam("cursor"))
    statement, cursor = Statement(clause.order_by(decisions.c.id).limit(1).offset(size - 1)), ""
    while rows := db.run(statement, {"cursor": cursor}):
        yield (cursor := rows[0][0])


def recently_routed(db: Runner, limit: int, left_out: Sequence[tuple[float, float]]) -> dict[str, int]:
    """How many of the newest `limit` routed turns rootway gave each mission, outside the given ranges of time."""
    kept = [~decisions.c.id.between(first_id_at(start), first_id_at(end)) for start, end in left_out]
    routed = select(decisions.c.mission, decisions.c.by_legacy).where(decisions.c.disposition == "routed", *kept)
    recent = routed.order_by(decisions.c.id.desc()).limit(limit).subquery()
    ours = select(recent.c.mission, func.count()).where(recent.c.by_legacy == 0)
    return dict(db.run(Statement(ours.group_by(recent.c.mission))))


def put_state(db: Runner, id: str, manifest: bytes) -> None:
    db.run(_PUT_STATE, {"id": id, "manifest": manifest})


def get_state(db: Runner, id: str) -> bytes | None:
    return next((manifest for (manifest,) in db.run(_GET_STATE, {"id": id})), None)


def id_with_newer(db: Runner, count: int) -> str | None:
    """The id that has exactly `count` newer decisions, if there are so many."""
    return next((id for (id,) in db.run(_NTH_NEWEST, {"n": count})), None)


def drop_oldest(db: Runner, before: str) -> bool:
    """Prune one batch, so that no writer waits long. Says whether more is left."""
    edge = min([before, *(id for (id,) in db.run(_NTH_OLDEST))])
    db.run(_DROP_OUTCOMES, {"before": edge})
    db.run(_DROP_DECISIONS, {"before": edge})
    return edge != before


def _row(record: Record) -> Row:
    d, intake = record.decision, record.intake
    # What the intake shares with the decision is stored once.
    body = _pack(replace(record, intake=replace(intake, id="", principal=_NOBODY, thread=None)))
    return d.id, d.principal.id, d.principal.user, d.thread, *_as_exchange(record), int(intake.legacy is not None), body


def _as_exchange(record: Record) -> tuple[str | None, str, int, int, bytes]:
    d = record.decision
    carried = 0 if d.follows is None or d.control else RESUMED if record.intake.resumption else REDIRECTED
    return d.mission, d.disposition, int(d.data == "local_only"), carried, record.fingerprint


def _decode(body: bytes) -> Record:
    record = _unpack(body)
    d = record.decision
    return replace(record, intake=replace(record.intake, id=d.id, principal=d.principal, thread=d.thread))


def _filtered(clause: Select[Any], query: Query) -> Select[Any]:
    column = decisions.c
    common = query.disposition == "routed"
    rarest_first = (
        (column.thread, query.thread),
        (column.end_user, query.user or None),
        (column.disposition, None if common else query.disposition),
        (column.mission, query.mission),
        (column.principal, query.principal),
        (column.disposition, query.disposition if common else None),
    )
    equal = [(field, value) for field, value in rarest_first if value is not None]
    above = (query.after, None if query.since is None else first_id_at(query.since))
    below = (query.before, None if query.until is None else first_id_at(query.until))
    return clause.where(
        *(field == value for field, value in equal[:1]),
        # SQLite would take any one of the indexes, and may then read the whole ledger. An expression has none.
        *(field.concat("") == value for field, value in equal[1:]),
        *([] if query.user is None else [_USER.in_([query.user])]),
        *(column.id > bound for bound in above if bound is not None),
        *(column.id < bound for bound in below if bound is not None),
    )
