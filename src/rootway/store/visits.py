"""A turn's one read and one write on PostgreSQL, and the batches that follow its reply.

SQLite answers in microseconds, so there the same rows are read and written one by one, as they are needed.
"""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from sqlalchemy import text

from rootway.contracts.record import Exchange
from rootway.contracts.thread import Snapshot
from rootway.store import threads
from rootway.store.database import Runner
from rootway.store.places import NEIGHBOURS, PAST_ALL, Place, place_of
from rootway.store.statements import Statement

# A thread's key is its principal, end user and name, joined by chr(31).
_READ: Final = """
WITH found (mark, key, head, orders, asked, held) AS ({found}),
past AS (
    SELECT e.*, carried > 0 OR row_number() OVER (PARTITION BY mission, disposition ORDER BY id DESC) <= :turns AS read
    FROM found, LATERAL (
        SELECT id, mission, disposition, private, carried, fingerprint FROM decisions
        WHERE thread = split_part(key, chr(31), 3) COLLATE "default"
            AND coalesce(end_user, '') = split_part(key, chr(31), 2) COLLATE "default"
            AND principal || '' = split_part(key, chr(31), 1)
        ORDER BY id DESC LIMIT :depth
    ) e
)
SELECT found.*, now.head, now.orders, now.asked, now.held, (SELECT epoch FROM epochs), exchanges.*, texts.*
FROM found LEFT JOIN threads now ON now.key = found.key,
    (SELECT array_agg(id), array_agg(mission), array_agg(disposition), array_agg(private), array_agg(carried),
        array_agg(fingerprint) FROM past) exchanges,
    (SELECT array_agg(id), array_agg(kind), array_agg(body) FROM past LEFT JOIN LATERAL (
        SELECT kind, body FROM content WHERE decision = id AND kind IN ('turn', 'request', 'reply') OFFSET 0
    ) kept ON true WHERE read) texts
"""
_AT_PLACE: Final = f"""
SELECT mark, key, head, orders, asked, held FROM places WHERE mark = coalesce(
    (SELECT mark FROM places WHERE mark = :own),
    (SELECT mark FROM places WHERE mark = :mark),
    (SELECT mark FROM places WHERE mark = :own_alike),
    (SELECT mark FROM (
        SELECT mark, latest FROM places WHERE mark >= :stem AND mark < :stem_end ORDER BY mark LIMIT {NEIGHBOURS}
    ) alike WHERE NOT EXISTS (SELECT FROM places WHERE mark >= :awaited AND mark < :awaited_end)
    ORDER BY latest DESC NULLS LAST LIMIT 1)
)
"""
_NO_PLACE: Final = 'SELECT NULL, CAST(:key AS text) COLLATE "C", NULL, NULL, NULL, NULL'
_BY_KEY = Statement(text(_READ.format(found=_NO_PLACE)))
_BY_MARK = Statement(text(_READ.format(found=_AT_PLACE)))
_WRITE = Statement(
    text("""
WITH thread AS (
    INSERT INTO threads (key, latest, head, asked) VALUES (:key, :latest, :head, 0)
    ON CONFLICT (key) DO UPDATE SET latest = excluded.latest, head = excluded.head, asked = 0
)
INSERT INTO places (mark, key, latest, head, asked, orders, held)
VALUES (:mark, :key, :latest, :head, :asked, :orders, :held) ON CONFLICT DO NOTHING
""")
)
# Rows are locked in one order, so that two nodes' batches never deadlock.
_MARK_ASKED = Statement(
    text("""
UPDATE threads SET asked = 1 WHERE key = ANY(ARRAY(
    SELECT key FROM threads WHERE key = ANY(:keys) AND latest = ANY(:decisions) ORDER BY key FOR UPDATE
))
""")
)
_RENAME = Statement(
    text("""
WITH dropped AS (DELETE FROM places WHERE mark = ANY(:old))
INSERT INTO places (mark, key, latest, head, asked, orders, held)
SELECT DISTINCT ON (mark) * FROM unnest(
    CAST(:mark AS bytea[]), CAST(:key AS text[]), CAST(:latest AS text[]), CAST(:head AS bytea[]),
    CAST(:asked AS int[]), CAST(:orders AS bytea[]), CAST(:held AS text[])
) AS reply (mark, key, latest, head, asked, orders, held)
WHERE mark IS NOT NULL ORDER BY mark, latest DESC
ON CONFLICT (mark) DO UPDATE SET (key, latest, head, asked, orders, held) =
    (excluded.key, excluded.latest, excluded.head, excluded.asked, excluded.orders, excluded.held)
""")
)


class Marks(NamedTuple):
    """Where a chat's last reply may be filed, the surest first."""

    own: bytes | None
    """The provisional mark that this process has yet to rename to `mark`."""
    mark: bytes
    own_alike: bytes | None
    """Likewise, for a mark that begins with `stem`."""
    stem: bytes
    """Begins the marks of longer histories that end alike."""
    awaited: bytes
    """Begins the provisional marks of the turn before that reply. While there is one, `stem` proves nothing."""


class Renaming(NamedTuple):
    old: bytes
    new: bytes | None
    """None when the turn got no reply."""
    key: str
    snapshot: Snapshot


class Found(NamedTuple):
    place: Place
    """Of a thread that was read by its key, only `key` and `now`."""
    epoch: int
    exchanges: list[Exchange]
    """Newest first."""
    texts: dict[str, dict[str, bytes]]
    """By decision and kind. A decision that is missing was not read."""


def read(db: Runner, where: str | Marks, depth: int, turns: int) -> Found | None:
    """A thread, by its key or a place, with `depth` exchanges and the text of each mission's last `turns`."""
    values: dict[str, object] = {"depth": depth, "turns": turns}
    if isinstance(where, str):
        rows = db.run(_BY_KEY, values | {"key": where})
    else:
        ends = {"stem_end": where.stem + PAST_ALL, "awaited_end": where.awaited + PAST_ALL}
        rows = db.run(_BY_MARK, values | where._asdict() | ends)
    if not rows:
        return None
    (row,) = rows
    epoch, exchanges, kept = row[10], row[11:17], row[17:]
    texts: dict[str, dict[str, bytes]] = {id: {} for id in kept[0] or ()}
    for id, kind, body in zip(*kept, strict=True) if texts else ():
        if kind:
            texts[id][kind] = body
    past = sorted(map(Exchange, *exchanges), reverse=True) if exchanges[0] else []
    return Found(place_of(row), epoch, past, texts)


def write_head(db: Runner, key: str, mark: bytes, snapshot: Snapshot) -> None:
    """Move the thread, and file it under a provisional mark, since the reply that names its place is yet to come."""
    db.run(_WRITE, threads.columns_of(key, snapshot) | {"mark": mark})


def mark_asked(db: Runner, decisions: Mapping[str, str]) -> None:
    """`decisions` are by thread."""
    db.run(_MARK_ASKED, {"keys": list(decisions), "decisions": list(decisions.values())})


def rename(db: Runner, renamings: Sequence[Renaming]) -> None:
    rows = [threads.columns_of(key, snapshot) | {"old": old, "mark": new} for old, new, key, snapshot in renamings]
    db.run(_RENAME, {name: [row[name] for row in rows] for name in rows[0]})
