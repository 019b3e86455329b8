"""The little that differs between SQLite and PostgreSQL: how to connect, begin, insert and read an error."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Final, Protocol

from sqlalchemy import Table
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite
from sqlalchemy.engine import Dialect

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.store.statements import Row

_VALUES_A_STATEMENT: Final = 8000


class BusyError(StoreUnavailableError):
    """Another writer holds the lock. Nothing was done, so the statement can be sent again."""


class SilentError(StoreUnavailableError):
    """The server neither answered nor refused. A statement that was sent may still take effect."""


class Backend(Protocol):
    name: str
    """For messages. Never holds a password."""
    dialect: Dialect
    embedded: bool
    """Answers from this process, in microseconds."""
    failure: type[Exception]
    begin: str

    def connect(self, durable: bool) -> Any: ...

    def is_usable(self, connection: Any) -> bool: ...

    def rows(self, cursor: Any) -> list[Row]: ...

    def inserts(self, table: Table, columns: Sequence[str], rows: Sequence[Row]) -> Iterator[tuple[str, list[Any]]]:
        """The few statements that add all rows whose keys are new: `executemany` would yield the GIL at each row."""

    def translate(self, error: Exception) -> StoreError: ...


class SQLite:
    dialect: Dialect = SQLiteDialect_pysqlite(paramstyle="named")
    embedded = True
    failure: type[Exception] = sqlite3.Error
    begin = "BEGIN IMMEDIATE"

    def __init__(self, path: Path | None, *, erases: bool = False) -> None:
        self.path = path
        self.name = str(path or ":memory:")
        self._erases = erases

    def connect(self, durable: bool) -> sqlite3.Connection:
        connection = sqlite3.connect(self.name, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute(f"PRAGMA secure_delete = {'ON' if self._erases else 'OFF'}")
            # Upkeep checkpoints off the path; this larger limit only bounds the log when upkeep falls behind.
            connection.execute("PRAGMA wal_autocheckpoint = 4000")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def is_usable(self, connection: sqlite3.Connection) -> bool:
        return True

    rows = staticmethod(sqlite3.Cursor.fetchall)

    def inserts(self, table: Table, columns: Sequence[str], rows: Sequence[Row]) -> Iterator[tuple[str, list[Any]]]:
        head, marks, start = insert_into(self.dialect, table, columns), f"({', '.join('?' * len(columns))})", 0
        while start < len(rows):
            # Sizes are powers of two, so the driver's cache of prepared statements stays small.
            size = 1 << (min(len(rows) - start, _VALUES_A_STATEMENT // len(columns)).bit_length() - 1)
            values = list(chain.from_iterable(rows[start : start + size]))
            yield f"{head} VALUES {', '.join([marks] * size)} ON CONFLICT DO NOTHING", values
            start += size

    def translate(self, error: Exception) -> StoreError:
        kind = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if kind in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return BusyError(f"the store {self.name} is locked by another process")
        if kind in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreError(f"the store {self.name} is damaged ({error}); restore it from a backup, or move it away")
        if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return StoreUnavailableError(f"the store {self.name} is unavailable: {error}")
        return StoreError(f"the store {self.name} refused a statement: {error}")


def insert_into(dialect: Dialect, table: Table, columns: Sequence[str]) -> str:
    quote = dialect.identifier_preparer.quote
    return f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, columns))})"
