"""PostgreSQL, with a bound on every wait: a cut network or a frozen server is noticed within seconds."""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, Final, TypeVar

import psycopg
from psycopg import errors
from sqlalchemy import Float, Table
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.engine import Dialect

from rootway.contracts.errors import ConfigError, StoreError, StoreUnavailableError
from rootway.store.backends import SilentError, insert_into
from rootway.store.statements import Id, Row

T = TypeVar("T")

SILENCE: Final = 2.5
"""Seconds without a byte, after which the server is asked whether it is still at work on the statement."""

_DEFAULTS: Final = {"connect_timeout": 2, "target_session_attrs": "read-write", "application_name": "rootway"}
# Every commit is durable. Other nodes act on what they read, so even a thread's head may not be taken back by a crash.
# The timeouts free the locks and the slot of a node that has vanished.
_SESSION: Final = """
SELECT pg_backend_pid(), current_setting('server_encoding'),
    set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false),
    set_config('default_transaction_isolation', 'read committed', false),
    set_config('lock_timeout', '5s', false), set_config('idle_in_transaction_session_timeout', '10s', false),
    set_config('tcp_keepalives_idle', '30', false), set_config('tcp_keepalives_interval', '5', false)
"""
_AT_WORK: Final = """
SELECT pid FROM pg_stat_activity
WHERE state = 'active' AND coalesce(wait_event, '') !~* '^(SyncRep|WalSync|WalWrite|Client.*)$'
"""
_UNAVAILABLE: Final = (
    psycopg.OperationalError,
    psycopg.InterfaceError,
    errors.ReadOnlySqlTransaction,
    errors.IdleInTransactionSessionTimeout,
)


class _Connection(psycopg.Connection[Any]):
    """TCP's own timeouts do not help when a proxy or a frozen server keeps the socket open."""

    is_at_work: Callable[[], bool] = staticmethod(lambda: False)

    def wait(self, gen: Generator[Any, Any, T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        """The driver resumes this ten times a second, with a false value while the socket is not ready."""
        heard, given_up = time.monotonic(), False
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard, given_up = time.monotonic(), False
                elif given_up:
                    self.close()
                    raise errors.ConnectionTimeout
                elif time.monotonic() - heard > SILENCE:
                    # The socket gets one more look, as the answer may have come in the meantime.
                    given_up, heard = not self.is_at_work(), time.monotonic()
                wanted = steps.send(ready)
        except StopIteration as done:
            result: T = done.value
            return result


class PostgreSQL:
    dialect: Dialect = PGDialect_psycopg(paramstyle="pyformat")  # type: ignore[no-untyped-call]
    embedded = False
    failure: type[Exception] = psycopg.Error
    begin = "BEGIN"

    def __init__(self, url: str) -> None:
        given = _parse(url)
        self.name = f"postgresql://{given.get('host', '')}/{given.get('dbname', '')}"
        self._settings: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "UTF8", "autocommit": True}
        self._asking = threading.Lock()
        self._at_work: tuple[float, set[int]] = (0.0, set())

    def connect(self, durable: bool) -> Any:
        connection = _Connection.connect(**self._settings)
        try:
            pid, encoding, *_ = connection.execute(_SESSION).fetchall()[0]
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise ConfigError(f"{self.name} has the encoding {encoding}; create the database with ENCODING 'UTF8'")
        except BaseException:
            connection.close()
            raise
        connection.is_at_work = lambda: pid in self._working()
        return connection

    def is_usable(self, connection: Any) -> bool:
        """Costs no round trip. A server that has closed the connection sends a notice first, hence the two reads."""
        try:
            connection.pgconn.consume_input()
            connection.pgconn.consume_input()
        except psycopg.Error:
            return False
        return bool(connection.pgconn.transaction_status == psycopg.pq.TransactionStatus.IDLE)

    def rows(self, cursor: Any) -> list[Row]:
        return [] if cursor.rownumber is None else list(cursor.fetchall())

    def inserts(self, table: Table, columns: Sequence[str], rows: Sequence[Row]) -> Iterator[tuple[str, list[Any]]]:
        """An array a column: any number of rows is then one prepared statement, and one commit."""
        arrays, casts = [], []
        for name, values in zip(columns, zip(*rows, strict=True), strict=True):
            kind = table.c[name].type
            # The driver refuses an array that mixes integers with floats.
            arrays.append([v if v is None else float(v) for v in values] if isinstance(kind, Float) else list(values))
            casts.append(f"CAST(%b AS {'TEXT' if isinstance(kind, Id) else kind.compile(self.dialect)}[])")
        head = insert_into(self.dialect, table, columns)
        yield f"{head} SELECT * FROM unnest({', '.join(casts)}) ON CONFLICT DO NOTHING", arrays

    def translate(self, error: Exception) -> StoreError:
        if isinstance(error, errors.ConnectionTimeout):
            return SilentError(f"the store {self.name} is unavailable: it does not answer")
        # Later lines of a server's message can quote the row.
        cause = str(error).partition("\n")[0]
        if isinstance(error, _UNAVAILABLE):
            return StoreUnavailableError(f"the store {self.name} is unavailable: {cause}")
        return StoreError(f"the store {self.name} refused a statement: {cause}")

    def _working(self) -> set[int]:
        """The server's processes that are making headway. All who wait at one time share one answer."""
        since = time.monotonic() - SILENCE / 2
        with self._asking:
            if self._at_work[0] < since:
                try:
                    with closing(_Connection.connect(**self._settings)) as connection:
                        working = {pid for (pid,) in connection.execute(_AT_WORK)}
                except psycopg.Error:
                    working = set()
                self._at_work = time.monotonic(), working
            return self._at_work[1]


def _parse(url: str) -> dict[str, Any]:
    """A password with a bare `@` or `/` spills into the host, port or database, all of which messages name."""
    try:
        given = psycopg.conninfo.conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        given = None
    if (
        given is None
        or "@" in f"{given.get('host')}{given.get('dbname')}"
        or str(given.get("port", "")).strip("0123456789,")
    ):
        raise ConfigError(
            "the state is not a valid URL; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "and percent-encode any @ / ? % or space in the password"
        )
    return given
