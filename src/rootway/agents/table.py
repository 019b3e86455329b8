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

    def mark(self) -> None:
        self._before = {}

    def rewind(self) -> None:
        """Go back to the last `mark`."""
        before, self._before = self._before or {}, None
        for key, value in before.items():
            self.put(key, value)
