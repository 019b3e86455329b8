"""Arrays kept in the user's cache folder, which must never hold anything made from users' words."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import numpy as np
from platformdirs import user_cache_path

from rootway.adapters.cache import Arrays, Cache, read_arrays

MAX_BYTES: Final = 512 << 20
MAX_FILES: Final = 256


class ArrayCache(Cache):
    def __init__(self) -> None:
        self._folder = Path(os.environ.get("ROOTWAY_CACHE") or user_cache_path("rootway")) / "compiled"

    def names(self, prefix: str) -> list[str]:
        with suppress(OSError):
            return sorted(path.stem for path in self._folder.glob(f"{prefix}*.npz"))
        return []

    def get(self, name: str, only: Sequence[str] = ()) -> Arrays | None:
        """Reading all of an entry counts as using it, and keeps it from being dropped."""
        path = self._folder / f"{name}.npz"
        arrays = read_arrays(path, only)
        if arrays and not only:
            with suppress(OSError):
                path.touch()
        return arrays

    def put(self, name: str, arrays: Arrays) -> None:
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(".draft", dir=self._folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    np.savez(file, allow_pickle=False, **arrays)
                Path(draft).replace(self._folder / f"{name}.npz")
            finally:
                Path(draft).unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        files = [(path.stat(), path) for path in self._folder.iterdir() if path.suffix in (".npz", ".draft")]
        total = 0
        for count, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime_ns)):
            total += status.st_size
            if count >= MAX_FILES or total > MAX_BYTES:
                path.unlink(missing_ok=True)
