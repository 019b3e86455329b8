"""An agent that is a Python function."""

import inspect
from pathlib import Path
from typing import get_args

import msgspec

from rootway.adapters.failures import FailedError
from rootway.adapters.functions import Function, bind, signature_of
from rootway.adapters.workers.replies import OnText, Pieces, read_reply
from rootway.contracts.work import Answer, Failure, FailureKind, Rejection, Task, WorkResult

_NAMES_FOR_TEXT = frozenset(("message", "msg", "prompt", "query", "question"))


class PythonWorker:
    def __init__(self, target: str, folder: Path, timeout: float) -> None:
        self._function = Function(target, folder, timeout)
        self._wants: tuple[inspect.Signature, dict[str, str | None]] | None = None

    async def run(self, task: Task, on_text: OnText | None) -> WorkResult:
        signature, fields = await self._parameters()
        values = {name: getattr(task, field) if field else task for name, field in fields.items()}
        pieces = Pieces(on_text)
        endings: list[WorkResult] = []

        def take(value: object) -> None:
            if endings:
                raise FailedError("bad_reply", "unknown", "the function went on yielding after its result")
            if isinstance(value, str):
                pieces.add(value)
            else:
                endings.append(_result(value))

        await self._function.call(bind(signature, values), take)
        ending = endings[0] if endings else Answer("")
        if isinstance(ending, Answer):
            pieces.add(ending.text)
            return msgspec.structs.replace(ending, text=pieces.text())
        if pieces.text():
            raise FailedError("bad_reply", "unknown", "the function gave up after it had begun to answer")
        return ending

    async def probe(self) -> str:
        await self._parameters()
        return "the function was imported"

    async def aclose(self) -> None:
        """A function holds nothing of ours."""

    async def _parameters(self) -> tuple[inspect.Signature, dict[str, str | None]]:
        if self._wants is None:
            signature = signature_of(await self._function.loaded(), resolved=False)
            self._wants = signature, _fields(signature)
        return self._wants


def _fields(signature: inspect.Signature) -> dict[str, str | None]:
    """Which field of the task fills each parameter. None stands for the whole task."""
    fields: dict[str, str | None] = {}
    for place, (name, parameter) in enumerate(signature.parameters.items()):
        if name in Task.__struct_fields__:
            fields[name] = name
        elif place == 0:
            named_like_text = parameter.annotation is parameter.empty and name in _NAMES_FOR_TEXT
            fields[name] = "text" if named_like_text or parameter.annotation in (str, "str") else None
        elif parameter.default is parameter.empty:
            known = ", ".join(Task.__struct_fields__)
            raise FailedError("misconfigured", "no", f"nothing fills the parameter `{name}`; a task has {known}")
    return fields


def _result(value: object) -> WorkResult:
    # Python checks no field's type, so a result takes the same road as an endpoint's JSON.
    if isinstance(value, Failure):
        kind = value.kind if value.kind in get_args(FailureKind) else "crashed"
        return Failure(kind, "no" if value.done == "no" else "unknown", "the function reported a failure")
    if isinstance(value, Rejection):
        value = {"rejected": value.reason or True}
    if not isinstance(value, Answer | dict):
        detail = f"the function gave {type(value).__name__}, not a str, an Answer or a Rejection"
        raise FailedError("bad_reply", "unknown", detail)
    return read_reply(value)
