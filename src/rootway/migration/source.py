"""Measures source code, in any of the languages that lizard reads."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final, Self

from msgspec import Struct

from rootway.contracts.errors import InputError
from rootway.runtime.checks import check_id

MAX_FILES: Final = 2000
MAX_FILE_BYTES: Final = 2 << 20
_NOT_OURS: Final = frozenset(("node_modules", "site-packages", "vendor"))


class Size(Struct, frozen=True):
    lines: int = 0
    """Without blank lines and comments."""
    functions: int = 0
    branches: int = 0
    """The cyclomatic complexity of the functions."""

    @classmethod
    def of(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*((part.lines, part.functions, part.branches) for part in parts), strict=True)))


def measure(folder: Path, paths: Iterable[str]) -> dict[str, dict[str, Size]]:
    """By file, then by function; what stands outside a function is under "". Names are relative to `folder`."""
    files: set[Path] = set()
    for file in (file for path in paths for file in _source_files(folder / path)):
        files.add(file)
        if len(files) > MAX_FILES:
            raise InputError(f"there are over {MAX_FILES:,} source files; name the router's own files and folders")
    return {name_of(file, folder): _measure(file) for file in sorted(files)}


def name_of(path: Path, folder: Path) -> str:
    name = Path(os.path.relpath(path, folder)).as_posix()
    check_id(name, "the path of a source file")
    return name


def _source_files(path: Path) -> Iterator[Path]:
    from lizard import get_reader_for

    if path.is_file():
        yield path
    for root, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_OURS]
        yield from filter(Path.is_file, (Path(root, name) for name in names if get_reader_for(name)))


def _measure(file: Path) -> dict[str, Size]:
    from lizard import analyze_file, auto_read

    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is over {MAX_FILE_BYTES >> 20} MiB; leave generated code out")
        found = analyze_file.analyze_source_code(file.name, auto_read(file))
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror})") from None
    except IndexError:  # It is how lizard says that the brackets do not match.
        raise InputError(f"{file} cannot be read as source code") from None
    sizes: dict[str, Size] = {}
    for function in found.function_list:
        own = Size(function.nloc, 1, function.cyclomatic_complexity)
        sizes[function.name] = Size.of((sizes.get(function.name, Size()), own))
    outside = found.nloc - Size.of(sizes.values()).lines
    return {"": Size(outside), **sizes} if outside > 0 else sizes
