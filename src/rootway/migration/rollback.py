"""The way back to an earlier plan, and to all that it ran under at once."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from rootway.config import LoadedConfig, load_config
from rootway.contracts.errors import ConfigError
from rootway.contracts.turn import Principal
from rootway.contracts.work import Probe
from rootway.learning.artifacts import ARTIFACTS, PARTS
from rootway.learning.controller import BASELINE, Activation, Controller, rollback_points
from rootway.migration import code
from rootway.migration.checkpoint import Roster
from rootway.migration.errors import MigrationError
from rootway.migration.handover import PLAN, Handover
from rootway.migration.plan import Checkpoint, Stop
from rootway.runtime.core import Runtime


def roll_back(
    runtime: Runtime,
    handover: Handover,
    probe: Callable[[], Probe] | None,
    by: Principal,
    reason: str,
    *,
    with_config: bool,
    with_code: bool,
) -> Activation:
    """With a `probe`, no turn is handed back to a legacy router that does not answer it."""
    in_force, loaded = handover.current(), runtime.live.loaded
    point, earlier, then = handover.rollback_point()
    folder, mark = loaded.path.parent, f"before-rollback-{in_force.version + 1}"
    # It comes first, since a legacy function that was deleted could not answer.
    along = _restore_code(handover.controller, then, folder, mark) if with_code else []
    hands_back = earlier.at_least("limited") != in_force.plan.at_least("limited")
    if hands_back and probe and not (answer := probe()).ok:
        handover.stop(Stop("rollback_failure", cause := f"the legacy router does not answer: {answer.detail}"))
        kept = f". Its code was put back, and each file that had been edited is kept as NAME.{mark}" if along else ""
        raise MigrationError(f"no authority was rolled back, since {cause}{kept}")
    with handover.controller.together() as controller:
        along += _restore_learning(controller, then, by, reason) if then else []
        issues = _other_code(controller, then, folder) if then else []
        if roster := then and _edited_since(controller, then, loaded):
            along += ["config"] if with_config else []
            issues += [] if with_config else ["config: it has been edited since, and was left as it is"]
        moved = controller.rollback(
            PLAN, by=by, reason=reason, to=point, against=in_force.version, along=along, known_issues=issues
        )
        if roster and with_config:
            runtime.replace_state(_put_back(roster, loaded.path, mark))
    return moved


def _restore_learning(controller: Controller, checkpoint: Checkpoint, by: Principal, reason: str) -> list[str]:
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


def _edited_since(controller: Controller, checkpoint: Checkpoint, loaded: LoadedConfig) -> Roster | None:
    """The roster as it was, if it is another now."""
    roster = controller.read(checkpoint.roster, Roster)
    return None if roster == Roster(loaded.text, loaded.policy) else roster


def _restore_code(controller: Controller, checkpoint: Checkpoint | None, folder: Path, mark: str) -> list[str]:
    """Put the legacy router's files back from git, and say "code" if any had changed."""
    then = controller.read(checkpoint.code, code.Code) if checkpoint and checkpoint.code else None
    if not (then and then.files):
        raise MigrationError("nothing was rolled back: no code had been scanned into the inventory at that step")
    _write(bodies := code.from_git(then, folder), mark)
    return ["code"] if bodies else []


def _other_code(controller: Controller, checkpoint: Checkpoint, folder: Path) -> list[str]:
    if checkpoint.code:
        return list(code.differences(controller.read(checkpoint.code, code.Code), folder))
    now = version("rootway")
    return [] if checkpoint.release == now else [f"release: it was rootway {checkpoint.release}, and is {now}"]


def _put_back(roster: Roster, path: Path, mark: str) -> LoadedConfig:
    """Write the roster and its policy to their files."""
    texts = ((load_config(path, roster.config).policy_path, roster.policy), (path, roster.config))
    _write({file: text.encode() for file, text in texts if file}, mark)
    return load_config(path)


def _write(bodies: Mapping[Path, bytes], mark: str) -> None:
    """Each file that changes is first copied to a name ending in `mark`, and none changes until all are ready.

    A running server may read one at any moment, so it must never see half of it.
    """
    fresh: dict[Path, Path] = {}
    try:
        for file, body in {name.resolve(): body for name, body in bodies.items()}.items():
            if not file.exists() or file.read_bytes() != body:
                fresh[file] = file.with_name(f".{file.name}.{mark}")
                _prepare(file, fresh[file], body, mark)
        for file, ready in fresh.items():
            ready.replace(file)
    except OSError as error:
        for ready in fresh.values():
            with suppress(OSError):
                ready.unlink()
        raise ConfigError(f"{file}: cannot be put back ({error.strerror}); nothing else was rolled back") from None


def _prepare(file: Path, fresh: Path, body: bytes, mark: str) -> None:
    if file.exists():
        shutil.copy2(file, _unused(file.with_name(f"{file.name}.{mark}")))
        shutil.copy(file, fresh)  # For its permissions.
    file.parent.mkdir(parents=True, exist_ok=True)
    fresh.write_bytes(body)


def _unused(copy: Path) -> Path:
    """A rollback that failed may have left a copy under this name."""
    return _unused(copy.with_name(f"{copy.name}+")) if copy.exists() else copy
