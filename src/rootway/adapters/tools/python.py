"""A tool that is a Python function, described by its signature and docstring."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec

from rootway.adapters.failures import FailedError
from rootway.adapters.functions import Function, bind, signature_of
from rootway.adapters.tools.schemas import describe
from rootway.adapters.workers.replies import Pieces
from rootway.contracts.work import ToolInfo, ToolOutput
from rootway.contracts.workers import Tool

_KEY: Final = "idempotency_key"


class _Described(NamedTuple):
    info: ToolInfo
    signature: inspect.Signature
    arguments: type[msgspec.Struct]


class PythonTool:
    def __init__(self, name: str, tool: Tool, target: str, folder: Path) -> None:
        self._name = name
        self._tool = tool
        self._function = Function(target, folder, tool.timeout)
        self._described: _Described | None = None

    async def list(self) -> tuple[ToolInfo, ...]:
        return ((await self._describe()).info,)

    async def call(self, tool: ToolInfo, arguments: dict[str, Any], key: str | None) -> ToolOutput:
        described = await self._describe()
        try:
            # Not strict, because JSON Schema counts 2.0 as an integer. It has already refused "2".
            typed = msgspec.convert(arguments, described.arguments, strict=False)
        except msgspec.ValidationError:
            detail = f"bad arguments for {tool.name}: a value is not in the format that its type needs"
            raise FailedError("bad_request", "no", detail) from None
        values = msgspec.structs.asdict(typed) | ({_KEY: key} if _KEY in described.signature.parameters else {})
        pieces = Pieces(None)
        failed = False

        def take(value: object) -> None:
            nonlocal failed
            if isinstance(value, ToolOutput):
                failed, value = failed or value.failed, value.text
            pieces.add(value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=str).decode())

        await self._function.call(bind(described.signature, values), take)
        return ToolOutput(pieces.text(), failed)

    async def probe(self) -> str:
        await self._describe()
        return "the function was imported"

    async def aclose(self) -> None:
        """A function holds nothing of ours."""

    async def _describe(self) -> _Described:
        if self._described is None:
            function = await self._function.loaded()
            signature = signature_of(function, resolved=True)
            fields = [_field(parameter) for name, parameter in signature.parameters.items() if name != _KEY]
            try:
                arguments = msgspec.defstruct("_Arguments", fields, kw_only=True, forbid_unknown_fields=True)
                schema = _schema(arguments)
            except (TypeError, ValueError, NameError) as error:
                raise FailedError("misconfigured", "no", f"a parameter's type has no JSON Schema: {error}") from None
            about = self._tool.description or inspect.getdoc(function) or ""
            self._described = _Described(describe(self._name, self._tool, about, schema), signature, arguments)
        return self._described


def _field(parameter: inspect.Parameter) -> tuple[str, Any, Any]:
    annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
    default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
    if default is not msgspec.NODEFAULT and not isinstance(default, str | int | float | None):
        default = msgspec.field(default_factory=partial(lambda value: value, default))  # It may be mutable.
    return parameter.name, annotation, default


def _schema(arguments: type[msgspec.Struct]) -> dict[str, Any]:
    """Providers want the object itself at the top, not a reference to it."""
    _, definitions = msgspec.json.schema_components([arguments])
    schema: dict[str, Any] = definitions.pop(arguments.__name__)
    del schema["title"]
    return schema | ({"$defs": definitions} if definitions else {})
