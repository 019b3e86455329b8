"""What rootway ran under when a step was taken, and the way back to all of it at once."""

import shutil
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct

from rootway.config import LoadedConfig, load_config
from rootway.contracts.errors import ConfigError
from rootway.contracts.turn import Principal
from rootway.learning.artifacts import ARTIFACTS, PARTS
from rootway.learning.controller import BASELINE, Controller, rollback_points
from rootway.migration.plan import Checkpoint
from rootway.runtime.live import LiveState


class Roster(Struct, frozen=True):
    config: str
    policy: str


def checkpoint_of(controller: Controller, live: LiveState) -> Checkpoint:
    roster = controller.keep(Roster(live.loaded.text, live.loaded.policy))
    return Checkpoint(
        live.effective.id, controller.version(ARTIFACTS), controller.version(PARTS), roster, version("rootway")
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


def other_release(checkpoint: Checkpoint) -> list[str]:
    now = version("rootway")
    return [] if checkpoint.release == now else [f"release: it was rootway {checkpoint.release}, and is {now}"]


def put_back(roster: Roster, path: Path, mark: str) -> LoadedConfig:
    """Write the roster and its policy to their files. Each that changes is first copied to a name ending in `mark`."""
    policy_path = load_config(path, roster.config).policy_path
    for file, text in ((policy_path, roster.policy), (path, roster.config)):
        if file:
            _replace(file.resolve(), text.encode(), mark)
    return load_config(path)


def _replace(file: Path, body: bytes, mark: str) -> None:
    """A running server may read the file at any moment, so it must never see half of it."""
    fresh = file.with_name(f".{file.name}.{mark}")
    try:
        if file.read_bytes() != body:
            shutil.copy2(file, file.with_name(f"{file.name}.{mark}"))
            shutil.copy(file, fresh)  # For its permissions.
            fresh.write_bytes(body)
            fresh.replace(file)
    except OSError as error:
        with suppress(OSError):
            fresh.unlink()
        raise ConfigError(f"{file}: cannot be put back ({error.strerror}); nothing else was rolled back") from None
