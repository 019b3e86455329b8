"""How a tool is described to a model, and how a call is checked against that."""

import hashlib
import re
from itertools import pairwise
from typing import Any, Final

from rootway.contracts.errors import InputError
from rootway.contracts.work import Failure, ToolInfo
from rootway.contracts.workers import Tool

_MAX_NAME: Final = 64


def full_name(source: str, listed_as: str | None) -> str:
    return source if listed_as is None else f"{source}__{listed_as}"


def describe(source: str, tool: Tool, about: str, parameters: dict[str, Any], listed_as: str | None = None) -> ToolInfo:
    effects, access = tool.terms(listed_as)
    return ToolInfo(
        name=_portable(full_name(source, listed_as)),
        source=source,
        description=about,
        parameters=parameters,
        effects=effects,
        access=access,
        local=tool.local,
        listed_as=listed_as,
    )


def _portable(name: str) -> str:
    """A name that every provider accepts. One that has to change gets a digest, so that two never become one."""
    plain = re.sub(r"^[^A-Za-z_]|[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= _MAX_NAME:
        return name
    return f"{plain[: _MAX_NAME - 9]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def check_arguments(tool: ToolInfo, arguments: object) -> Failure | None:
    """A failure tells what the schema asks for, never what was given, which may be the user's text."""
    from rootway.adapters.json_schema import misfit

    if not isinstance(arguments, dict):
        return Failure("bad_request", "no", f"the arguments of {tool.name} must be a JSON object")
    try:
        error = misfit(tool.parameters, arguments)
    except (RecursionError, TimeoutError):
        return Failure("bad_request", "no", f"the arguments of {tool.name} take too long to check")
    except Exception as fault:
        why = str(fault) if isinstance(fault, InputError) else type(fault).__name__
        return Failure("misconfigured", "no", f"the schema of {tool.name} cannot be used: {why}")
    if error is None:
        return None
    path = list(error.absolute_schema_path)
    where = ".".join(str(name) for before, name in pairwise(path[:-1]) if before == "properties")
    rule = f"{error.validator}: {error.validator_value!r:.300}"
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        rule = f"no names but: {list(error.schema.get('properties', ()))!r:.300}"
    return Failure("bad_request", "no", f"bad arguments for {tool.name}: {where or 'the call'} must meet {rule}")
