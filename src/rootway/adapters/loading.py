"""Finds the function that `module:function` names, looking in the roster's folder first."""

import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from rootway.adapters.failures import FailedError


def load(target: str, folder: Path) -> Callable[..., Any]:
    module, _, path = target.partition(":")
    try:
        found: Any = _import(module, folder.resolve())
    except ModuleNotFoundError as error:
        raise FailedError("misconfigured", "no", f"cannot import {module}: no module named {error.name}") from None
    for name in path.split("."):
        found = getattr(found, name, None)
    if not callable(found):
        raise FailedError("misconfigured", "no", f"{module} has no function {path}")
    function: Callable[..., Any] = found
    return function


def _import(module: str, folder: Path) -> ModuleType:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # Last, so that a file in the folder never hides a library from other code.
    importlib.invalidate_caches()
    stem = folder.joinpath(*module.split("."))
    file = next((file for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()), None)
    if file is None:
        return importlib.import_module(module)
    if _same(getattr(sys.modules["__main__"], "__file__", None), file):
        return sys.modules["__main__"]  # Importing the running script would run it again.
    if _same(_origin(module), file):
        return importlib.import_module(module)
    # The name is taken, by a library or by another roster's folder, so this folder becomes a package of its own.
    package = ModuleType(f"_rootway_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}")
    package.__path__ = [str(folder)]
    sys.modules.setdefault(package.__name__, package)
    return importlib.import_module(f"{package.__name__}.{module}")


def _origin(module: str) -> str | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ModuleNotFoundError, ValueError):
        return None
    return spec.origin if spec else None


def _same(origin: str | None, file: Path) -> bool:
    return origin is not None and Path(origin).resolve() == file.resolve()
