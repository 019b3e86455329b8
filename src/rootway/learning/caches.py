"""Keeps what is fitted to learned examples where `forget` and retention reach it."""

import io
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Final

from rootway.adapters.cache import Arrays, Cache, read_arrays
from rootway.contracts.errors import StoreError
from rootway.store import derived
from rootway.store.store import Store

MAX_ENTRY_BYTES: Final = 256 << 20
_ENTRIES_OF_A_KIND: Final = 3
"""For the active set, the one before it and a candidate."""


class StoredCache(Cache):
    """In the content store, until the text of any of the `sources` is erased. A store that fails is a miss."""

    def __init__(self, store: Store, sources: Sequence[str]) -> None:
        self._store, self._sources = store, sources

    def names(self, prefix: str) -> list[str]:
        with suppress(StoreError):
            return derived.names(self._store.texts, prefix)
        return []

    def get(self, name: str, only: Sequence[str] = ()) -> Arrays | None:
        arrays = None
        with suppress(StoreError):
            if body := derived.get(self._store.texts, name):
                arrays = read_arrays(io.BytesIO(body), only)
                if arrays and not only:
                    derived.mark_used(self._store.texts, name, time.time())
        return arrays

    def put(self, name: str, arrays: Arrays) -> None:
        import numpy as np

        if sum(array.nbytes for array in arrays.values()) > MAX_ENTRY_BYTES:
            return
        np.savez(body := io.BytesIO(), allow_pickle=False, **arrays)
        with suppress(StoreError):
            for old in self.names(_kind(name))[_ENTRIES_OF_A_KIND - 1 :]:
                derived.drop(self._store.texts, old)
            derived.add(self._store.texts, name, self._sources, body.getvalue(), time.time())

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_another_process, (self._store.location, self._sources)


class TrialCache(Cache):
    """Reads another cache, and keeps the newest of its own entries in memory, so a trial displaces nothing."""

    def __init__(self, behind: Cache) -> None:
        self._behind = behind
        self._own: dict[str, Arrays] = {}

    def names(self, prefix: str) -> list[str]:
        return [*(name for name in self._own if name.startswith(prefix)), *self._behind.names(prefix)]

    def get(self, name: str, only: Sequence[str] = ()) -> Arrays | None:
        return self._own.get(name) or self._behind.get(name, only)

    def put(self, name: str, arrays: Arrays) -> None:
        self._own = {old: kept for old, kept in self._own.items() if _kind(old) != _kind(name)} | {name: arrays}


def _kind(name: str) -> str:
    return name.partition("-")[0]


def _in_another_process(location: str, sources: Sequence[str]) -> StoredCache:
    return StoredCache(Store(location), sources)
