"""Brings a database to this release's format, or refuses it untouched."""

import importlib
import pkgutil
from pathlib import Path
from typing import Final

from sqlalchemy import MetaData
from sqlalchemy.schema import CreateIndex, CreateTable, ExecutableDDLElement

from rootway.contracts.errors import StoreError
from rootway.store.backends import SQLite
from rootway.store.database import Database, Session
from rootway.store.statements import metadata

MIGRATIONS: Final = Path(__file__).with_name("migrations")
VERSION_TABLE: Final = "rootway_version"

_CHECKED_WHOLE_BELOW: Final = 16 << 20
"""Bytes. Reading all of a larger file would delay the start; damage to it shows when the page is read."""
_LOCK: Final = 0x726F6F74


def known_versions() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def full_metadata() -> MetaData:
    """Every table. Each module of the store declares its own."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"rootway.store.{module.name}")
    return metadata


def prepare(db: Database) -> None:
    with db.session() as session:
        if isinstance(db.backend, SQLite) and db.backend.path:
            _check_pages(session, db.backend.path)
        version = version_of(db, session)
        if version is None and db.backend.embedded:
            # Records are about a kilobyte, and would leave up to a quarter of a default page empty.
            session.execute("PRAGMA page_size = 8192")
            session.execute("PRAGMA journal_mode = WAL")
    if version == known_versions()[-1]:
        return
    if version is not None:
        from rootway.store.migrations import upgrade

        upgrade(db.backend, MIGRATIONS, _LOCK)
        return
    with db.transaction() as transaction:
        create(db, transaction)


def create(db: Database, transaction: Session) -> bool:
    """False when the database has rootway's tables already."""
    if not db.backend.embedded:
        transaction.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")
    if is_new := version_of(db, transaction) is None:
        _create_tables(db, transaction)
    return is_new


def _check_pages(session: Session, path: Path) -> None:
    if path.stat().st_size < _CHECKED_WHOLE_BELOW and session.execute("PRAGMA quick_check(1)") != [("ok",)]:
        raise StoreError(f"the store {path} is damaged; restore it from a backup, or move it away")


def version_of(db: Database, session: Session) -> str | None:
    """None for an empty database."""
    listing = (
        "SELECT name FROM sqlite_schema WHERE type = 'table'"
        if db.backend.embedded
        else "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    )
    tables = {name for (name,) in session.execute(listing)}
    if VERSION_TABLE not in tables:
        if tables and (db.backend.embedded or not tables.isdisjoint(full_metadata().tables)):
            raise StoreError(f"{db.backend.name} holds another program's tables; give rootway a database of its own")
        return None
    version: str = "".join(number for (number,) in session.execute(f"SELECT version_num FROM {VERSION_TABLE}"))
    if version not in known_versions():
        raise StoreError(
            f"the store {db.backend.name} has format {version!r}, from a newer rootway; "
            f"this one reads up to {known_versions()[-1]!r}. Upgrade rootway"
        )
    return version


def _create_tables(db: Database, transaction: Session) -> None:
    """A new store gets today's tables directly: loading the migration tool would double the time to start."""
    for table in full_metadata().sorted_tables:
        definitions: list[ExecutableDDLElement] = [CreateTable(table), *map(CreateIndex, table.indexes)]
        for definition in definitions:
            transaction.execute(str(definition.compile(dialect=db.backend.dialect)))
    transaction.execute("INSERT INTO epochs (one, epoch) VALUES (1, 0)")
    transaction.execute(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)")
    transaction.execute(f"INSERT INTO {VERSION_TABLE} VALUES ('{known_versions()[-1]}')")
