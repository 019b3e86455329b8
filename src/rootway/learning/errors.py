"""The ways in which learning and activation fail. Each leaves the active router as it was."""

from rootway.contracts.errors import RootwayError, StoreError


class GatesFailedError(RootwayError):
    """A hard gate of the proposal's packet did not pass."""


class StaleProposalError(RootwayError):
    """What the proposal was judged against has changed since."""


class NothingToRollBackError(RootwayError):
    """The pointer is at its baseline already."""


class NothingToLearnError(RootwayError):
    """The ledger holds nothing that the active artifacts lack."""


class EmptyLedgerError(NothingToLearnError):
    """No turn has been recorded at all."""


class FrozenError(RootwayError):
    """Adaptation waits for an operator's review."""


class DamagedArtifactError(StoreError):
    """A stored artifact, packet or receipt is missing, or is not what its address says."""
