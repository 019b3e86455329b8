"""Folds the events of one A2A exchange into a result."""

from collections.abc import Iterable
from typing import Final

import msgspec
from a2a.types import Artifact, Part, StreamResponse, Task, TaskState, TaskStatus
from google.protobuf.json_format import MessageToDict

from rootway.adapters.workers.replies import OnText, Pieces
from rootway.contracts.work import Answer, Failure, Rejection, WorkResult

_RUNNING: Final = (TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_FAILURES: Final = {
    TaskState.TASK_STATE_FAILED: Failure("crashed", "unknown", "its task failed"),
    TaskState.TASK_STATE_CANCELED: Failure("crashed", "unknown", "its task was cancelled"),
    TaskState.TASK_STATE_AUTH_REQUIRED: Failure("unauthorized", "unknown", "its task stopped to ask for credentials"),
}
_BREAK: Final = "\n\n"


class Progress:
    def __init__(self, on_text: OnText | None) -> None:
        self.task_id = ""
        self.state = TaskState.TASK_STATE_UNSPECIFIED
        self.heard = False
        self.abandoned = False
        self._said = ""
        self._artifacts: dict[str, list[str]] = {}
        self._shown = Pieces(on_text)
        self._showing: str | None = None
        self._before = Task()

    @property
    def settled(self) -> bool:
        return self.abandoned or self.state not in _RUNNING

    def resume(self, paused: Task) -> None:
        self.task_id = paused.id
        self._before = paused

    def hear(self, event: StreamResponse) -> None:
        self.heard = True
        match event.WhichOneof("payload"):
            case "message":
                self.state, self._said = TaskState.TASK_STATE_COMPLETED, _text(event.message.parts)
            case "task":
                self.see(event.task)
            case "status_update":
                self.task_id = event.status_update.task_id
                self._move(event.status_update.status)
            case "artifact_update":
                self.task_id = event.artifact_update.task_id
                self._add(event.artifact_update.artifact, append=event.artifact_update.append)

    def see(self, task: Task) -> None:
        self.task_id = task.id
        if task.status != self._before.status:  # A resumed task is first reported as it was left.
            self._move(task.status)
        for artifact in task.artifacts:
            if artifact not in self._before.artifacts:
                self._artifacts[artifact.artifact_id] = [_text(artifact.parts)]

    def result(self) -> WorkResult:
        made = [text for pieces in self._artifacts.values() if (text := "".join(pieces))]
        if self.state == TaskState.TASK_STATE_REJECTED:
            if made or self._before.id:
                return Failure("crashed", "unknown", "rejected the task after it had begun")
            return Rejection(self._said)
        if self.state == TaskState.TASK_STATE_INPUT_REQUIRED:
            return self._answer([*made, self._said or "The agent needs more information to go on."])
        if self.state == TaskState.TASK_STATE_COMPLETED:
            return self._answer(made or [self._said])
        return _FAILURES.get(self.state, Failure("bad_reply", "unknown", "its task is in an unknown state"))

    def _answer(self, texts: list[str]) -> Answer:
        text, shown = _BREAK.join(texts), self._shown.text()
        # What was shown cannot be taken back, so an artifact that was since replaced is followed by the final text.
        self._shown.add(text.removeprefix(shown) if text.startswith(shown) else _BREAK + text)
        return Answer(text)

    def _move(self, status: TaskStatus) -> None:
        self.state, self._said = status.state, _text(status.message.parts)

    def _add(self, artifact: Artifact, *, append: bool) -> None:
        name, text = artifact.artifact_id, _text(artifact.parts)
        if not self._artifacts:
            self._showing = name
        elif name == self._showing and not append:
            self._showing = None
        if not append:
            self._artifacts[name] = []
        self._artifacts.setdefault(name, []).append(text)
        # Only the first is shown as it grows, since artifacts may interleave.
        if name == self._showing and not self.abandoned:
            self._shown.add(text)


def _text(parts: Iterable[Part]) -> str:
    # Text parts run together, because a server keeps each streamed piece as a part.
    return "".join(part.text if part.HasField("text") else f"\n{_other(part)}\n" for part in parts)


def _other(part: Part) -> str:
    if part.HasField("data"):
        return msgspec.json.encode(MessageToDict(part.data)).decode()
    return part.url or f"[file left out: {part.filename or part.media_type}]"
