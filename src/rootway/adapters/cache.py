"""Where computed arrays may be kept, by name. Any of them may be missing: the caller then computes it again."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Final, TypeAlias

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


def read_arrays(file: Path | IO[bytes], only: Sequence[str]) -> Arrays | None:
    """All of an `.npz` archive, or `only` these arrays. None when it is missing or damaged."""
    from numpy.lib.format import read_array

    try:
        with zipfile.ZipFile(file) as archive:
            members = [f"{key}.npy" for key in only] or archive.namelist()
            return {member[:-4]: read_array(archive.open(member), allow_pickle=False) for member in members}
    except Exception:  # The archive's checksums catch damage, which surfaces as many kinds of error.
        return None
