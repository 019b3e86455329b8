"""Where the fit of learned examples may be kept. They are users' words, which the cache folder must never hold."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from rootway.adapters.array_cache import Arrays


class Cache:
    """It has the methods of `ArrayCache`, and keeps nothing."""

    def names(self, prefix: str) -> list[str]:
        return []

    def get(self, name: str, only: Sequence[str] = ()) -> "Arrays | None":
        return None

    def put(self, name: str, arrays: "Arrays") -> None:
        return None


NO_CACHE: Final = Cache()
