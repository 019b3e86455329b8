"""What rootway ran under when a step was taken, and the way back to all of it at once."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct

from rootway.config import LoadedConfig, load_config
from rootway.contracts.errors import ConfigError
from rootway.contracts.turn import Principal
from rootway.learning.artifacts import ARTIFACTS, PARTS
from rootway.learning.controller import BASELINE, Controller, rollback_points
from rootway.migration import code
from rootway.migration.errors import MigrationError
from rootway.migration.inventory import Inventory
from rootway.migration.plan import Checkpoint
from rootway.runtime.live import LiveState


class Roster(Struct, frozen=True):
    config: str
    policy: str


def checkpoint_of(controller: Controller, live: LiveState) -> Checkpoint:
    folder = live.loaded.path.parent
    return Checkpoint(
        live.effective.id,
        controller.version(ARTIFACTS),
        controller.version(PARTS),
        controller.keep(Roster(live.loaded.text, live.loaded.policy)),
        version("rootway"),
        controller.keep(code.code_now(folder, Inventory(controller, folder).stock().files)),
    )


def restore_learning(controller: Controller, checkpoint: Checkpoint, by: Principal, reason: str) -> list[str]:
    """Take back what has been learned, and what parts have earned, since. Returns the pointers that moved.

    What was given up meanwhile stays given up.
    """
    moved, moves = [], controller.history(ARTIFACTS)
    known = {None, *(move.value for move in moves[: checkpoint.artifacts])}
    if moves and moves[-1].value not in known:
        point = next(v for v in rollback_points(moves) if v == BASELINE or moves[v - 1].value in known)
        controller.rollback(ARTIFACTS, to=point, against=len(moves), by=by, reason=reason)
        moved.append(ARTIFACTS)
    if controller.version(PARTS) != checkpoint.parts:
        from rootway.learning.parts import Ladder

        if Ladder(controller).withdraw_since(checkpoint.parts, reason=reason, by=by):
            moved.append(PARTS)
    return moved


def edited_since(controller: Controller, checkpoint: Checkpoint, loaded: LoadedConfig) -> Roster | None:
    """The roster as it was, if it is another now."""
    roster = controller.read(checkpoint.roster, Roster)
    return None if roster == Roster(loaded.text, loaded.policy) else roster


def restore_code(controller: Controller, checkpoint: Checkpoint, folder: Path, mark: str) -> list[str]:
    """Put the legacy router's files back from git, and say "code" if any had changed."""
    then = controller.read(checkpoint.code, code.Code) if checkpoint.code else None
    if not (then and then.files):
        raise MigrationError("nothing was rolled back: no code had been scanned into the inventory at that step")
    _write(bodies := code.from_git(then, folder), mark)
    return ["code"] if bodies else []


def other_code(controller: Controller, checkpoint: Checkpoint, folder: Path) -> list[str]:
    if checkpoint.code:
        return list(code.differences(controller.read(checkpoint.code, code.Code), folder))
    now = version("rootway")
    return [] if checkpoint.release == now else [f"release: it was rootway {checkpoint.release}, and is {now}"]


def put_back(roster: Roster, path: Path, mark: str) -> LoadedConfig:
    """Write the roster and its policy to their files."""
    texts = ((load_config(path, roster.config).policy_path, roster.policy), (path, roster.config))
    _write({file: text.encode() for file, text in texts if file}, mark)
    return load_config(path)


def _write(bodies: Mapping[Path, bytes], mark: str) -> None:
    """Each file that changes is first copied to a name ending in `mark`."""
    for file, body in bodies.items():
        _replace(file.resolve(), body, mark)


def _replace(file: Path, body: bytes, mark: str) -> None:
    """A running server may read the file at any moment, so it must never see half of it."""
    fresh = file.with_name(f".{file.name}.{mark}")
    try:
        if file.exists():
            if file.read_bytes() == body:
                return
            shutil.copy2(file, _unused(file.with_name(f"{file.name}.{mark}")))
            shutil.copy(file, fresh)  # For its permissions.
        file.parent.mkdir(parents=True, exist_ok=True)
        fresh.write_bytes(body)
        fresh.replace(file)
    except OSError as error:
        with suppress(OSError):
            fresh.unlink()
        raise ConfigError(f"{file}: cannot be put back ({error.strerror}); nothing else was rolled back") from None


def _unused(copy: Path) -> Path:
    """A rollback that failed may have left a copy under this name."""
    return _unused(copy.with_name(f"{copy.name}+")) if copy.exists() else copy
