"""The ways in which a migration refuses. Each leaves authority where it was."""

from rootway.contracts.errors import RootwayError


class MigrationError(RootwayError):
    """The step does not fit the state that the migration is in."""


class StoppedError(MigrationError):
    """A stop condition holds, and nobody has recorded its root cause."""


class FallbackLoopError(MigrationError):
    """The legacy router sent a turn back to the router that had asked it."""


class ShadowSideEffectError(MigrationError):
    """A part that was only asked for a prediction sent the router a turn."""
