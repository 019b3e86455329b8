"""A dictionary of immutable values whose latest changes can be taken back."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Table(dict[K, V]):
    """A process applies its own facts at once, then rewinds and applies them again in the ledger's order."""

    _before: dict[K, V | None] | None = None

    def put(self, key: K, value: V | None) -> None:
        """Set a row, or delete it with None."""
        if self._before is not None and key not in self._before:
            self._before[key] = self.get(key)
        if value is None:
            self.pop(key, None)
        else:
            self[key] = value

    def mark(self) -> dict[K, V | None]:
        """Start a new journal of the rows that change, and return the one so far."""
        journal, self._before = self._before or {}, {}
        return journal

    def rewind(self, journal: dict[K, V | None]) -> None:
        """Take back the changes since the last `mark`, and then those of an earlier journal."""
        since, self._before = self._before or {}, None
        for key, value in (since | journal).items():
            self.put(key, value)
