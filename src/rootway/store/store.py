"""Opens the state that `--state` names: a folder, `:memory:` or a PostgreSQL URL."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Final

from rootway.contracts.errors import ConfigError, StoreUnavailableError
from rootway.store import content, schema
from rootway.store.backends import Backend, SQLite
from rootway.store.beacon import open_beacon
from rootway.store.database import Database

IN_MEMORY: Final = ":memory:"
FILES: Final = ("ledger.db", "content.db")
_NOT_A_FOLDER: Final = re.compile(r"://|^postgres(ql)?:|\b(password|dbname)=", re.IGNORECASE)
"""A mistyped URL must not become a folder: the node would run alone, with a password in the folder's name."""


class Store:
    """`facts` holds no text. `texts` is the content store: a file of its own on SQLite."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.in_memory = location == IN_MEMORY
        self.folder: Path | None = None
        backends: list[Backend]
        if self.in_memory:
            backends = [SQLite(None)]
        elif is_postgresql(location):
            backends = [postgresql(str(location))]
        else:
            self.folder = folder_at(location)
            facts, texts = private_files(self.folder)
            backends = [SQLite(facts), SQLite(texts, erases=True)]
        self.location = str(self.folder or location)
        """Opens the same state in another process. It may hold a password."""
        self.databases = [Database(backend) for backend in backends]
        self.facts, self.texts = self.databases[0], self.databases[-1]
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            for database in self.databases:
                schema.prepare(database)
            self.fingerprint_key = content.fingerprint_key(self.texts)
            if self.facts.backend.embedded:
                self.facts.beacon = open_beacon(self.folder and self.folder / "epoch")
            on_failure.pop_all()

    def checkpoint(self) -> None:
        """Fold SQLite's logs into their files, so that no turn has to."""
        if self.folder is not None:
            for database in self.databases:
                with database.session() as session:
                    session.execute("PRAGMA wal_checkpoint(PASSIVE)", patience=0)

    def close(self) -> None:
        for database in self.databases:
            database.close()


def default_state(config: Path) -> Path:
    return config.parent / ".rootway"


def is_postgresql(location: str | os.PathLike[str]) -> bool:
    return isinstance(location, str) and location.startswith(("postgresql://", "postgres://"))


def folder_at(location: str | os.PathLike[str]) -> Path:
    if _NOT_A_FOLDER.search(os.fspath(location)):
        raise ConfigError("the state must be a folder, :memory: or a postgresql:// URL")
    return Path(location).expanduser().absolute()


def postgresql(url: str) -> Backend:
    try:
        from rootway.store.backends.postgresql import PostgreSQL
    except ImportError as error:
        if (error.name or "").startswith("rootway"):
            raise
        raise ConfigError('a PostgreSQL state needs an extra: pip install "rootway[postgres]"') from None
    return PostgreSQL(url)


def private_files(folder: Path) -> list[Path]:
    paths = [folder / name for name in FILES]
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things, such as the project's own, is not ours to close.
        if not any(folder.iterdir()):
            if folder.stat().st_uid == getattr(os, "geteuid", int)():
                folder.chmod(0o700)
            (folder / ".gitignore").write_text("*\n")
        for path in paths:
            # Never open a file that exists: closing it would drop this process's SQLite locks on it.
            if not path.exists():
                path.touch(mode=0o600)
    except OSError as error:
        raise StoreUnavailableError(f"cannot keep state in {folder}: {error.strerror}") from None
    return paths
