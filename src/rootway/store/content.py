"""The content store: the only place that holds users' text, and from which it can be erased."""

import functools
import secrets
import time
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import asdict, astuple
from sqlalchemy import Column, Float, LargeBinary, Table, Text, bindparam, func, or_, select, tuple_

from rootway.contracts.decision import Decision
from rootway.contracts.errors import StoreUnavailableError
from rootway.contracts.ids import first_id_at
from rootway.store.database import Database, Runner
from rootway.store.statements import Id, Row, Statement, insert_new, metadata, upsert

content = Table(
    "content",
    metadata,
    Column("decision", Id, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("principal", Text, nullable=False),
    Column("end_user", Text),
    Column("thread", Text),
    Column("keep_until", Float),
    Column("body", LargeBinary, nullable=False),
)
# The key of the ledger's fingerprints lives here, so that the ledger alone cannot confirm a guess at a text.
secret = Table(
    "secrets", metadata, Column("name", Text, primary_key=True), Column("value", LargeBinary, nullable=False)
)

READABLE = ("turn", "request", "reply")
"""The kinds that are plain text."""

_OF = content.c.decision == bindparam("id")
_PUT = upsert(content)
_GET = Statement(select(content.c.kind, content.c.body).where(_OF))
_KEEP = Statement(
    content.update()
    .where(_OF, func.coalesce(content.c.keep_until, 0) < bindparam("until"))
    .values(keep_until=bindparam("until"))
)
_DROP = Statement(content.delete().where(_OF, content.c.kind == bindparam("kind")))
_EXPIRED = (
    select(content.c.decision, content.c.kind)
    .where(content.c.decision < bindparam("before"))
    .where(or_(content.c.keep_until.is_(None), content.c.keep_until < bindparam("now")))
    .limit(5000)
)
_EXPIRE = Statement(
    content.delete().where(tuple_(content.c.decision, content.c.kind).in_(_EXPIRED)).returning(content.c.kind)
)
_BATCH = [f"id{place}" for place in range(128)]
_TURNS_AMONG = (content.c.decision.in_([bindparam(name) for name in _BATCH]), content.c.kind == "turn")
_TURNS = Statement(select(content.c.decision, content.c.body).where(*_TURNS_AMONG))
_WITH_TURNS = Statement(select(content.c.decision).where(*_TURNS_AMONG))
_NEW_SECRET = insert_new(secret)
_GET_SECRET = Statement(select(secret.c.value).where(secret.c.name == bindparam("name")))


class Item(Struct, frozen=True, gc=False):
    """One piece of a decision's text. It outlives the configured retention only until `keep_until`."""

    decision: str
    kind: str
    principal: str
    end_user: str | None
    thread: str | None
    keep_until: float | None
    body: bytes

    @classmethod
    def of(cls, decision: Decision, kind: str, body: bytes, keep_until: float | None = None) -> "Item":
        return cls(decision.id, kind, decision.principal.id, decision.principal.user, decision.thread, keep_until, body)


def append(db: Runner, items: Sequence[Item]) -> None:
    db.append(content, Item.__struct_fields__, list(map(astuple, items)))


def put(db: Runner, item: Item) -> None:
    db.run(_PUT, asdict(item))


def get(db: Runner, decision: str) -> dict[str, bytes]:
    """By kind: `turn` as typed, `request` when it carried on another's, `reply`, and what delivery keeps."""
    return dict(db.run(_GET, {"id": decision}))


def get_readable(db: Runner, decisions: Sequence[str]) -> list[tuple[str, str, bytes]]:
    """The decision, kind and body of each of their plain texts, in one round trip."""
    return db.run(_readable_of(len(decisions)), {f"id{n}": id for n, id in enumerate(decisions)})


@functools.lru_cache(64)
def _readable_of(count: int) -> Statement:
    named = content.c.decision.in_([bindparam(f"id{n}") for n in range(count)])
    return Statement(
        select(content.c.decision, content.c.kind, content.c.body).where(named, content.c.kind.in_(READABLE))
    )


def turns(db: Runner, decisions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each decision whose turn is still kept, with that turn as it was typed."""
    return ((id, body.decode()) for id, body in _in_batches(db, _TURNS, decisions))


def with_turns(db: Runner, decisions: Sequence[str]) -> set[str]:
    """Those of the decisions whose turn is still kept."""
    return {id for (id,) in _in_batches(db, _WITH_TURNS, decisions)}


def _in_batches(db: Runner, statement: Statement, decisions: Sequence[str]) -> Iterator[Row]:
    for start in range(0, len(decisions), len(_BATCH)):
        batch = dict(zip(_BATCH, decisions[start : start + len(_BATCH)], strict=False))
        yield from db.run(statement, dict.fromkeys(_BATCH, "") | batch)


def keep(db: Runner, decision: str, until: float) -> None:
    db.run(_KEEP, {"id": decision, "until": until})


def drop(db: Runner, decision: str, kind: str) -> None:
    db.run(_DROP, {"id": decision, "kind": kind})


def expire(db: Runner, before: str, now: float) -> int:
    """Erase one batch of the text that is past its retention, and count it."""
    return len(db.run(_EXPIRE, {"before": before, "now": now}))


def erase(db: Runner, thread: str | None, user: str | None, before: float | None) -> set[str]:
    """Erase what matches every given filter. Returns the decisions that lost text.

    A turn with no end user belongs to the holder of its key.
    """
    equal = ((content.c.thread, thread), (func.coalesce(content.c.end_user, content.c.principal), user))
    filters = [column == value for column, value in equal if value is not None]
    if before is not None:
        filters.append(content.c.decision < first_id_at(before))
    return {id for (id,) in db.run(Statement(content.delete().where(*filters).returning(content.c.decision)))}


def scrub(db: Database, *, rewrite: bool, patience: float = 30.0) -> None:
    """Remove erased bytes from the files. Only a `rewrite` also reaches copies that moving rows left behind."""
    with db.session(durable=True) as session:
        if not db.backend.embedded:
            session.execute(f"VACUUM {'FULL' if rewrite else ''} content, marker_notes")
            return
        if rewrite:
            session.execute("VACUUM", patience=patience)
        deadline = time.monotonic() + patience
        # Writers are held back while it waits for readers, so each wait is short. For another connection's checkpoint
        # SQLite does not wait at all. Either way it says busy in a row, not by an error.
        session.execute("PRAGMA busy_timeout = 100")
        try:
            while session.execute("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
                if time.monotonic() > deadline:
                    raise StoreUnavailableError(f"a reader of {db.backend.name} keeps erased text on disk; try again")
                time.sleep(0.02)
        finally:
            session.execute("PRAGMA busy_timeout = 0")


def fingerprint_key(db: Database) -> bytes:
    if not (rows := db.run(_GET_SECRET, {"name": "fingerprint"})):
        with db.transaction() as transaction:
            transaction.run(_NEW_SECRET, {"name": "fingerprint", "value": secrets.token_bytes(32)})
            rows = transaction.run(_GET_SECRET, {"name": "fingerprint"})
    key: bytes = rows[0][0]
    return key
