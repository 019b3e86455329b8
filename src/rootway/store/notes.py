"""The payloads of markers. They may quote a user, so they live in the content store, and not in the ledger."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Column, Double, Integer, LargeBinary, Table, bindparam, select

from rootway.store.database import Database
from rootway.store.statements import Id, Statement, metadata

notes = Table(
    "marker_notes",
    metadata,
    Column("id", Id, primary_key=True),
    Column("decision", Id, index=True),
    Column("expires", Double, nullable=False, index=True),
    Column("private", Integer, nullable=False),
    Column("payload", LargeBinary, nullable=False),
)

_GET = Statement(select(notes).where(notes.c.id == bindparam("id")))
_EXPIRE = Statement(notes.delete().where(notes.c.expires <= bindparam("now")))
_FORGET = Statement(notes.delete().where(notes.c.decision == bindparam("decision")))


class Note(NamedTuple):
    id: str
    decision: str | None
    expires: float
    private: int
    payload: bytes


class NoteStore:
    def __init__(self, content: Database) -> None:
        self._content = content

    def add(self, rows: Sequence[Note]) -> None:
        self._content.append(notes, notes.c.keys(), rows)

    def get(self, note: str) -> Note | None:
        return next(map(Note._make, self._content.run(_GET, {"id": note})), None)

    def expire(self, now: float) -> None:
        self._content.run(_EXPIRE, {"now": now})

    def forget(self, decisions: Iterable[str]) -> None:
        with self._content.transaction() as session:
            for decision in decisions:
                session.run(_FORGET, {"decision": decision})
