"""What has been computed from users' text. It lies among that text, and goes as soon as any of its sources has."""

from collections.abc import Collection
from typing import Final

from sqlalchemy import bindparam, select

from rootway.store.content import Item, content, put, scrub, with_turns
from rootway.store.database import Database, Runner
from rootway.store.statements import Statement

_PREFIX: Final = "~"
"""It sorts after every decision's id, so no range or age of decisions takes these rows in."""
_OWNER: Final = "rootway:derived"

_c = content.c
_NAMED = _c.decision == bindparam("key")
# The small row of an entry lists its sources, and `keep_until` is when it was last used.
_SOURCES = _c.kind == "sources"
_ENTRIES = Statement(select(_c.decision, _c.body).where(_c.decision > _PREFIX, _SOURCES).order_by(_c.keep_until.desc()))
_BODY = Statement(select(_c.body).where(_NAMED, _c.kind == "derived"))
_USE = Statement(content.update().where(_NAMED, _SOURCES).values(keep_until=bindparam("now")))
_DROP = Statement(content.delete().where(_NAMED))


def names(db: Runner, prefix: str) -> list[str]:
    """The last used first."""
    return [name for name in _entries(db) if name.startswith(prefix)]


def get(db: Runner, name: str) -> bytes | None:
    return next((body for (body,) in db.run(_BODY, {"key": _PREFIX + name})), None)


def mark_used(db: Runner, name: str, now: float) -> None:
    db.run(_USE, {"key": _PREFIX + name, "now": now})


def add(db: Database, name: str, sources: Collection[str], body: bytes, now: float) -> None:
    """`sources` are the decisions whose turns it was made from. Nothing is added if one was erased meanwhile."""
    with db.transaction(durable=False) as transaction:
        if with_turns(transaction, list(sources)) == set(sources):
            put(transaction, Item(_PREFIX + name, "sources", _OWNER, None, None, now, " ".join(sources).encode()))
            put(transaction, Item(_PREFIX + name, "derived", _OWNER, None, None, None, body))
    # PostgreSQL lets an erasure run beside that transaction, and miss what it adds.
    if sweep(db):
        scrub(db, rewrite=True)


def drop(db: Runner, name: str) -> None:
    db.run(_DROP, {"key": _PREFIX + name})


def sweep(db: Runner) -> bool:
    """Erase each entry that has lost a source, and say whether there was any."""
    entries = _entries(db)
    kept = with_turns(db, list(set().union(*entries.values())))
    orphans = [name for name, sources in entries.items() if not kept.issuperset(sources)]
    for name in orphans:
        drop(db, name)
    return bool(orphans)


def _entries(db: Runner) -> dict[str, list[str]]:
    return {key.removeprefix(_PREFIX): body.decode().split() for key, body in db.run(_ENTRIES)}
