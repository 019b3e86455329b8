"""The newest epoch of a SQLite state, in memory that its processes share, so that a turn need not query for it.

A writer shows its epoch before it commits. So whoever knows the epoch that is shown has missed nothing, and any other
value, such as that of a change which was rolled back, only sends a reader to the database.
"""

import mmap
import os
from pathlib import Path
from typing import Final

from rootway.contracts.errors import StoreUnavailableError

_BYTES: Final = 8


def open_beacon(path: Path | None) -> memoryview:
    """One integer. Without a path it is this process's alone."""
    if path is None:
        return memoryview(bytearray(_BYTES)).cast("q")
    try:
        with open(path, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            # Real bytes, not a hole: on a full disk, a write to a mapped hole kills the process.
            if file.tell() < _BYTES:
                file.write(bytes(_BYTES))
            return memoryview(mmap.mmap(file.fileno(), _BYTES)).cast("q")
    except OSError as error:
        raise StoreUnavailableError(f"cannot keep state in {path.parent}: {error.strerror}") from None
