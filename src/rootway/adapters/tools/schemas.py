"""How a tool is described to a model, and how a call is checked against that."""

import hashlib
import re
from itertools import pairwise
from typing import Any, Final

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
    from jsonschema import Draft202012Validator, validators
    from jsonschema.exceptions import best_match
    from referencing import Registry

    if not isinstance(arguments, dict):
        return Failure("bad_request", "no", f"the arguments of {tool.name} must be a JSON object")
    try:
        validator = validators.validator_for(tool.parameters, default=Draft202012Validator)
        # With an empty registry, a $ref to a URL is an error instead of a download.
        error = best_match(validator(tool.parameters, registry=Registry()).iter_errors(arguments))
    except RecursionError:
        return Failure("bad_request", "no", f"the arguments of {tool.name} are nested too deeply")
    except Exception as fault:
        return Failure("misconfigured", "no", f"the schema of {tool.name} cannot be used: {type(fault).__name__}")
    if error is None:
        return None
    path = list(error.absolute_schema_path)
    where = ".".join(str(name) for before, name in pairwise(path[:-1]) if before == "properties")
    rule = f"{error.validator}: {error.validator_value!r:.300}"
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        rule = f"no names but: {list(error.schema.get('properties', ()))!r:.300}"
    return Failure("bad_request", "no", f"bad arguments for {tool.name}: {where or 'the call'} must meet {rule}")
