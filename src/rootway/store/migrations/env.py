"""Run by Alembic, on the connection that `upgrade` opened."""

from alembic import context

from rootway.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
