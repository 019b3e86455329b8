"""The code that ran when a step was taken. Source may hold a key, so only its hash is kept, by which git finds it."""

import functools
import hashlib
import subprocess
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Final

import msgspec
from msgspec import Struct

from rootway.migration.errors import MigrationError
from rootway.store.schema import known_versions

_GIT_SECONDS: Final = 60


class Code(Struct, frozen=True):
    packages: dict[str, str]
    """For each that was installed, the requirement that would install it again."""
    format: str
    """Of the state."""
    files: dict[str, str]
    """The legacy router's, relative to the roster's folder, each with its id as a git blob."""


def code_now(folder: Path, files: Iterable[str]) -> Code:
    blobs = {name: blob for name in files if (blob := _blob_id(folder / name))}
    return Code(_installed(), known_versions()[-1], blobs)


def changed_files(then: Code, folder: Path) -> list[str]:
    return [name for name, blob in then.files.items() if _blob_id(folder / name) != blob]


def from_git(then: Code, folder: Path) -> dict[Path, bytes]:
    """What the files that have changed held then."""
    return {folder / name: _read_blob(folder / name, then.files[name]) for name in changed_files(then, folder)}


def differences(then: Code, folder: Path) -> Iterator[str]:
    if changed := changed_files(then, folder):
        yield f"code: these have been edited or deleted since, and were left as they are: {', '.join(changed)}"
    pins = {name: pin for name, pin in then.packages.items() if _installed().get(name) != pin}
    if then.format != known_versions()[-1]:
        yield f"release: {pins.pop('rootway', 'the one of that time')} cannot open the state any more; keep this one"
    if pins:
        yield f"packages: these have changed since; to restore them, install {', '.join(pins.values())}"


@functools.cache
def _installed() -> dict[str, str]:
    """Of two with one name, the first on the path is the one that is imported."""
    found = {name.lower(): _pin(name, each) for each in [*metadata.distributions()][::-1] if (name := each.name)}
    return dict(sorted(found.items()))


def _pin(name: str, package: metadata.Distribution) -> str:
    origin = msgspec.json.decode(package.read_text("direct_url.json") or "{}")
    if checkout := origin.get("vcs_info"):
        return f"{name} @ {checkout['vcs']}+{origin['url']}@{checkout['commit_id']}"
    return f"{name}=={package.version}"


def _blob_id(file: Path) -> str | None:
    try:
        body = file.read_bytes()
    except OSError:
        return None
    return hashlib.sha1(b"blob %d\0%b" % (len(body), body), usedforsecurity=False).hexdigest()


def _read_blob(file: Path, blob: str) -> bytes:
    nearest = next(folder for folder in file.resolve().parents if folder.is_dir())
    try:
        command = ["git", "cat-file", "blob", "--end-of-options", blob]
        return subprocess.run(command, cwd=nearest, capture_output=True, check=True, timeout=_GIT_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        raise MigrationError(f"nothing was rolled back, since git does not have {file} as it was then") from None
