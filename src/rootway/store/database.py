"""Connections and transactions, the same on every backend. Safe to share between threads."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

from sqlalchemy import Table

from rootway.contracts.errors import StoreError, StoreUnavailableError
from rootway.store.admission import CONNECTIONS, Admission
from rootway.store.backends import Backend, BusyError, SilentError
from rootway.store.statements import Row, Statement, Values

T = TypeVar("T")

PATIENCE = 5.0
"""Seconds that a statement waits for another process's lock."""
READING_HOLDS = 0.25
"""Seconds for which a reading of a server's epoch is good, because a change waits so long to be acknowledged."""
_NOTHING: Values = {}


class Runner(Protocol):
    """A database, or one transaction in it."""

    def run(self, statement: Statement, values: Values = ..., /) -> list[Row]: ...

    def append(self, table: Table, columns: Sequence[str], rows: Sequence[Row], /) -> None: ...


class _WouldWaitError(BaseException):
    """Sends work that was tried on the event loop to a thread. No handler of store errors may swallow it."""


class _Caller(threading.local):
    on_loop = False


class Session:
    """One connection, held by one caller at a time."""

    def __init__(self, backend: Backend, connection: Any, caller: _Caller) -> None:
        self.connection = connection
        self.holder = 0
        self.announced = False
        self.epoch: int | None = None
        """The epoch that its transaction has taken."""
        self.silence: SilentError | None = None
        self._backend = backend
        self._caller = caller
        self._cursor = connection.cursor()

    def run(self, statement: Statement, values: Values = _NOTHING, /, patience: float = PATIENCE) -> list[Row]:
        sql, constants = statement.compiled(self._backend.dialect)
        rows = self.execute(sql, {**constants, **values} if constants else values, patience)
        if statement.announces:
            self.announced, self.epoch = True, rows[0][0]
        return rows

    def append(self, table: Table, columns: Sequence[str], rows: Sequence[Row], /) -> None:
        """Insert the rows whose keys are new, so that a batch in doubt can be sent again."""
        for sql, values in self._backend.inserts(table, columns, rows) if rows else ():
            self.execute(sql, values)

    def execute(self, sql: str, values: Values | Sequence[Any] = (), patience: float = PATIENCE) -> list[Row]:
        try:
            return self._backend.rows(self._cursor.execute(sql, values))
        except self._backend.failure as error:
            failure = self._backend.translate(error)
            if isinstance(failure, SilentError):
                self.silence = failure
            return _retry(lambda: self.execute(sql, values, 0), failure, patience, self._caller)

    def close(self) -> None:
        """SQLite keeps a closed connection's locks for as long as a cursor still holds a statement."""
        with suppress(self._backend.failure):
            self._cursor.close()
        self.connection.close()


def _retry(attempt: Callable[[], T], failure: StoreError, patience: float, caller: _Caller) -> T:
    """Wait out a lock in steps far shorter than SQLite's own, whose first is a whole millisecond."""
    deadline, pause = time.monotonic() + patience, 50e-6
    while isinstance(failure, BusyError) and time.monotonic() < deadline:
        if caller.on_loop:
            raise _WouldWaitError
        time.sleep(pause)
        pause = min(pause * 2, 0.01)
        try:
            return attempt()
        except StoreError as error:
            failure = error
    raise failure from None


class Database:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._caller = _Caller()
        self._idle: tuple[list[Session], list[Session]] = ([], [])
        self._admission = None if backend.embedded else Admission(backend.name)
        self.reading_holds = 0.0 if backend.embedded else READING_HOLDS
        self.beacon: memoryview | None = None
        self._closed = False
        self._only: Session | None = None
        self._turn_taking = threading.RLock()
        if backend.name == ":memory:":
            # Each connection to :memory: is a database of its own, so all callers share one.
            self._only = self._connect(durable=False)

    def run(self, statement: Statement, values: Values = _NOTHING, /, patience: float = PATIENCE) -> list[Row]:
        """One statement, committed at once. On SQLite it survives the process's death, but perhaps not a power cut."""
        session = self._take(False)
        try:
            return session.run(statement, values, patience)
        finally:
            self._give(session, False)

    def append(self, table: Table, columns: Sequence[str], rows: Sequence[Row], /) -> None:
        with self.session() as session:
            session.append(table, columns, rows)

    @contextmanager
    def session(self, *, durable: bool = False) -> Iterator[Session]:
        """A connection on which each statement commits by itself."""
        session = self._take(durable)
        try:
            yield session
        finally:
            self._give(session, durable)

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[Session]:
        """All or nothing; a durable one is on disk when the block ends.

        SQLite runs one at a time, but PostgreSQL does not: claim a row with a conditional UPDATE or `insert_new`,
        never with a read followed by a write.
        """
        with self.session(durable=durable) as session:
            session.announced, session.epoch = False, None
            session.execute(self.backend.begin)
            try:
                yield session
                if session.epoch is not None and self.beacon is not None:
                    self.beacon[0] = session.epoch
                session.execute("COMMIT")
            except BaseException:
                # A full disk or a lost connection has rolled back already.
                with suppress(StoreError):
                    session.execute("ROLLBACK", patience=0)
                raise
            announced = session.announced
        if announced:
            time.sleep(self.reading_holds)

    async def soon(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do brief store work without stalling the event loop: inline if nothing has to wait, else on a thread.

        `work` may be started twice, so it must do nothing before its last write that cannot be done again.
        """
        if self.backend.embedded:
            self._caller.on_loop = True
            try:
                return work(*arguments)
            except _WouldWaitError:
                pass
            finally:
                self._caller.on_loop = False
        return await asyncio.to_thread(work, *arguments)

    def forget_connections(self) -> None:
        """In a forked child, the parent's connections may be neither used nor closed."""
        self._inherited = self._idle
        self._idle = ([], [])
        self._admission = self._admission and Admission(self.backend.name)

    def close(self) -> None:
        self._closed = True
        self._close_idle()
        if self._only is not None:
            with self._turn_taking:
                self._only.close()

    def _take(self, durable: bool) -> Session:
        if self._only is not None and not self._closed:
            if not self._turn_taking.acquire(blocking=not self._caller.on_loop):
                raise _WouldWaitError
            return self._only
        if self._admission:
            return self._take_remote(self._admission)
        if durable and self._caller.on_loop:
            raise _WouldWaitError
        return self._reuse(durable) or self._connect(durable)

    def _take_remote(self, admission: Admission) -> Session:
        """A server's connections are all durable."""
        admission.enter()
        thread = threading.get_ident()
        try:
            if (session := self._reuse(True)) is None:
                session = self._connect(True)
                admission.answered()
        except BaseException as error:
            if isinstance(error, SilentError):
                admission.fell_silent(error)
            admission.leave(thread)
            raise
        session.holder = thread
        return session

    def _reuse(self, durable: bool) -> Session | None:
        while True:
            try:
                session = self._idle[durable].pop()
            except IndexError:
                return None
            if self.backend.embedded or self.backend.is_usable(session.connection):
                return session
            session.close()

    def _give(self, session: Session, durable: bool) -> None:
        if session is self._only:
            self._turn_taking.release()
            return
        admission, holder, silence = self._admission, session.holder, session.silence
        idle = self._idle[durable or admission is not None]
        if self._closed or silence or len(idle) >= CONNECTIONS:
            session.close()
        else:
            idle.append(session)
        if admission:
            if silence:
                admission.fell_silent(silence)
                # They went the same way, and each would take seconds to show it.
                self._close_idle()
            else:
                admission.answered()
            admission.leave(holder)

    def _close_idle(self) -> None:
        for idle in self._idle:
            with suppress(IndexError):
                while True:
                    idle.pop().close()

    def _connect(self, durable: bool, patience: float = PATIENCE) -> Session:
        if self._closed:
            raise StoreUnavailableError("the router is closed")
        try:
            return Session(self.backend, self.backend.connect(durable), self._caller)
        except self.backend.failure as error:
            return _retry(lambda: self._connect(durable, 0), self.backend.translate(error), patience, self._caller)
