"""Copies a folder's state whole: to another folder, or into PostgreSQL. The source is only read."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import msgspec
from sqlalchemy import Table, select

from rootway.contracts.errors import InputError, NotFoundError, StoreError, StoreUnavailableError
from rootway.store import schema
from rootway.store.backends import BusyError, SQLite
from rootway.store.changes import epochs
from rootway.store.database import Database, Session
from rootway.store.statements import Row
from rootway.store.store import FILES, postgresql, private_files

_PAGE_ROWS: Final = 1024
_PAGE_BYTES: Final = 64 << 20


def copy(source: Path, target: Path) -> None:
    """The source may be in use. The copy is checked, and gets its name only when it is whole.

    The ledger goes first: text is written before the fact that needs it, so the later copy has all that is needed.
    """
    if any((target / f"{name}{suffix}").exists() for name in FILES for suffix in ("", "-wal")):
        raise InputError(f"{target} holds a state already; name a new folder, or move that one away")
    with ExitStack() as stack:
        originals = [stack.enter_context(_opened(source / name)) for name in FILES]
        try:
            paths = private_files(target)
            for path in paths:
                path.unlink()
            drafts = private_files(Path(stack.enter_context(TemporaryDirectory(dir=target))))
            for (_, original), draft in zip(originals, drafts, strict=True):
                with closing(sqlite3.connect(draft)) as duplicate:
                    original.connection.backup(duplicate)
                    if duplicate.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                        raise StoreError(f"the store {source / draft.name} is damaged")
            for draft, path in zip(drafts, paths, strict=True):
                draft.replace(path)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot copy {source} to {target}: {error}") from None
    if hasattr(os, "O_DIRECTORY"):
        folder = os.open(target, os.O_DIRECTORY)
        os.fsync(folder)
        os.close(folder)


def move(source: Path, url: str) -> dict[str, int]:
    """One transaction makes the tables, fills them and reads them back. Returns each table's number of rows."""
    with ExitStack() as stack:
        ledger, texts = (stack.enter_context(_held(source / name)) for name in FILES)
        target = stack.enter_context(closing(Database(postgresql(url))))
        transaction = stack.enter_context(target.transaction())
        transaction.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        if not schema.create(target, transaction):
            raise InputError(f"{target.backend.name} holds a state already; name a new, empty database")
        transaction.execute(f"DELETE FROM {epochs.name}")
        # Both files have every table, and only the epoch has a row in both.
        counts = {
            table.name: _move_table(table, [ledger] if table is epochs else [ledger, texts], transaction)
            for table in schema.full_metadata().sorted_tables
        }
        transaction.execute(f"ANALYZE {', '.join(counts)}")
    return counts


def _move_table(table: Table, sources: Sequence[Session], transaction: Session) -> int:
    query = str(select(table))
    width = " + ".join(f'coalesce(length("{column.name}"), 0)' for column in table.c)
    widest = max(source.execute(f"SELECT max({width}) FROM {table.name}")[0][0] or 1 for source in sources)
    size = min(_PAGE_ROWS, _PAGE_BYTES // widest + 1)

    def written() -> Iterator[list[Row]]:
        for source in sources:
            try:
                cursor = source.connection.execute(query)
                while page := cursor.fetchmany(size):
                    transaction.append(table, table.c.keys(), page)
                    yield page
            except sqlite3.Error as error:
                raise StoreError(f"the table {table.name} cannot be read ({error}); nothing was moved") from None

    sent = _summary(written())
    transaction.execute(f"DECLARE moved CURSOR FOR {query}")
    if _summary(iter(lambda: transaction.execute(f"FETCH {size} FROM moved"), [])) != sent:
        raise StoreError(f"the table {table.name} did not read back as it was written; nothing was moved")
    transaction.execute("CLOSE moved")
    if (serial := table.autoincrement_column) is not None:
        sequence = f"pg_get_serial_sequence('{table.name}', '{serial.name}')"
        transaction.execute(f"SELECT setval({sequence}, max({serial.name})) FROM {table.name}")
    return sent[0]


def _summary(pages: Iterable[list[Row]]) -> tuple[int, int]:
    """The number of rows, and a checksum that does not depend on their order."""
    count = checksum = 0
    for page in pages:
        count += len(page)
        checksum += sum(int.from_bytes(hashlib.sha256(msgspec.msgpack.encode(row)).digest()) for row in page)
    return count, checksum


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, Session]]:
    """The file's format, and a connection to it."""
    if not path.is_file():
        raise NotFoundError(f"{path.parent} holds no state: it has no {path.name}")
    with closing(Database(SQLite(path))) as db, db.session() as session:
        if (version := schema.version_of(db, session)) is None:
            raise StoreError(f"the store {path} is empty")
        yield version, session


@contextmanager
def _held(path: Path) -> Iterator[Session]:
    """Whatever a running router wrote after the copy would be left behind, so none may have the file open."""
    with _opened(path) as (version, session):
        if version != schema.known_versions()[-1]:
            raise StoreError(f"the store {path} has an older format; `rootway decisions` on it brings it up to date")
        session.execute("PRAGMA locking_mode = EXCLUSIVE")
        try:
            session.execute("BEGIN EXCLUSIVE", patience=0.5)
        except BusyError:
            raise StoreUnavailableError(f"{path.parent} is in use; stop its routers, and then move it") from None
        yield session
