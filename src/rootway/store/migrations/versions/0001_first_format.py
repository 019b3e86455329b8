"""The first format."""

revision = "0001"
down_revision = None


def upgrade() -> None:
    """Nothing came before it: a new store is created from the tables themselves."""
