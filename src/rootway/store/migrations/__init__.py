"""Alembic migrations, which take a store from any released format to today's."""

from pathlib import Path

from rootway.store.backends import Backend


def upgrade(backend: Backend, scripts: Path, lock: int) -> None:
    """All steps are one transaction, under a lock, so a crash or a second process leaves the old format or the new."""
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import NullPool, create_engine

    url = "sqlite://" if backend.embedded else "postgresql+psycopg://"
    engine = create_engine(url, creator=lambda: backend.connect(durable=True), poolclass=NullPool)
    with engine.connect() as connection:
        if backend.embedded:
            connection.exec_driver_sql("PRAGMA busy_timeout = 600000")
        connection.exec_driver_sql(backend.begin)
        if not backend.embedded:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({lock})")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(scripts).replace("%", "%%"))
        command.upgrade(config, "head")
        connection.exec_driver_sql("COMMIT")
