"""The console's sessions. A row holds only digests, so reading the table opens none."""

from sqlalchemy import Column, Float, LargeBinary, Table, Text, bindparam, or_, select

from rootway.store.database import Runner
from rootway.store.statements import Statement, insert, metadata

MAX_A_KEY = 100
"""A further sign-in ends the key's oldest session."""

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("key", Text, nullable=False, index=True),
    Column("seal", LargeBinary, nullable=False),
    Column("until", Float, nullable=False, index=True),
)

_THIS = sessions.c.digest == bindparam("digest")
_SURPLUS = (
    select(sessions.c.digest)
    .where(sessions.c.key == bindparam("key"))
    .order_by(sessions.c.until.desc())
    .offset(MAX_A_KEY)
    .limit(MAX_A_KEY)
)
_ADD = insert(sessions)
_FIND = Statement(select(sessions.c.key, sessions.c.seal).where(_THIS, sessions.c.until > bindparam("now")))
_END = Statement(sessions.delete().where(_THIS))
_PRUNE = Statement(sessions.delete().where(or_(sessions.c.until <= bindparam("now"), sessions.c.digest.in_(_SURPLUS))))


def add(db: Runner, digest: str, key: str, seal: bytes, now: float, until: float) -> None:
    db.run(_ADD, {"digest": digest, "key": key, "seal": seal, "until": until})
    db.run(_PRUNE, {"key": key, "now": now})


def find(db: Runner, digest: str, now: float) -> tuple[str, bytes] | None:
    """The id of the session's key, and its seal."""
    return next(((key, seal) for key, seal in db.run(_FIND, {"digest": digest, "now": now})), None)


def end(db: Runner, digest: str) -> None:
    db.run(_END, {"digest": digest})
