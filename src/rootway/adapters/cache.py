"""Where computed arrays may be kept, by name. Any of them may be missing: the caller then computes it again."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Arrays: TypeAlias = Mapping[str, "NDArray[Any]"]


class Cache:
    """This one keeps nothing. Its subclasses do."""

    def names(self, prefix: str) -> list[str]:
        return []

    def get(self, name: str, only: Sequence[str] = ()) -> Arrays | None:
        return None

    def put(self, name: str, arrays: Arrays) -> None:
        return None


NO_CACHE: Final = Cache()
