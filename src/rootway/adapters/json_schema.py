"""Checks a value against a JSON Schema: a model's output, or a tool's arguments.

A schema may come from any caller, so it can neither make us fetch anything nor keep us busy for long.
"""

import math
import re
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import islice
from typing import Any, Final

import msgspec
import regex
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry

from rootway.contracts.errors import InputError

MAX_SCHEMA_BYTES: Final = 256 << 10
MAX_SCHEMA_DEPTH: Final = 64
MAX_REPEATS: Final = 100_000
VALIDATION_SECONDS: Final = 2.0
"""Of CPU time, so that a busy machine refuses no good reply."""
ERRORS_COMPARED: Final = 20

_COUNTED_REPEAT: Final = re.compile(r"(\)?)\{(\d{1,20})")
_REPEATED_GROUP: Final = re.compile(r"\)[*+{]")
_deadline: ContextVar[float] = ContextVar("deadline")

Keyword = Callable[[Any, Any, Any, Any], Any]


def check_schema(schema: dict[str, Any]) -> None:
    """Raise `InputError` unless replies can be validated against the schema."""
    _validator(schema)


def misfit(schema: dict[str, Any], value: Any) -> ValidationError | None:
    """The most telling way in which the value breaks the schema. Raises `TimeoutError` if checking takes too long."""
    validator = _validator(schema)
    _deadline.set(time.thread_time() + VALIDATION_SECONDS)
    error: ValidationError | None = best_match(islice(validator.iter_errors(value), ERRORS_COMPARED))
    return error


def _validator(schema: dict[str, Any]) -> Validator:
    try:
        source = msgspec.json.encode(schema)
    except (TypeError, ValueError, RecursionError):
        raise InputError("The JSON Schema is not plain JSON.") from None
    if len(source) > MAX_SCHEMA_BYTES:
        raise InputError(f"The JSON Schema is larger than {MAX_SCHEMA_BYTES} bytes.")
    return _compiled(source)


@lru_cache(maxsize=64)
def _compiled(source: bytes) -> Validator:
    schema = msgspec.json.decode(source)
    named = isinstance(schema.get("$schema"), str)
    dialect = validators.validator_for(schema, Draft202012Validator) if named else Draft202012Validator
    _screen(schema, 0)
    if error := next(dialect(dialect.META_SCHEMA, registry=Registry()).iter_errors(schema), None):
        raise InputError(f"The JSON Schema is not valid: a value in it breaks the standard's rule `{error.validator}`.")
    return _bounded(dialect)(schema, registry=Registry())


def _screen(node: object, depth: int) -> None:
    if depth > MAX_SCHEMA_DEPTH:
        raise InputError(f"The JSON Schema is nested deeper than {MAX_SCHEMA_DEPTH} levels.")
    if isinstance(node, dict):
        # Left in, it would switch the library back to a validator without a deadline.
        if isinstance(node.get("$schema"), str):
            del node["$schema"]
        for keyword, value in node.items():
            _screen_keyword(keyword, value)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _screen(child, depth + 1)


def _screen_keyword(keyword: str, value: object) -> None:
    if keyword in ("$ref", "$dynamicRef") and isinstance(value, str) and not value.startswith("#"):
        raise InputError("A $ref in the JSON Schema must start with #: other documents are never fetched.")
    if keyword == "pattern" and isinstance(value, str):
        # The compiler unrolls counted repeats, and those of groups multiply.
        repeats = [(group, int(count) or 1) for group, count in _COUNTED_REPEAT.findall(value)]
        unrolled = sum(count for _, count in repeats) * math.prod(count for group, count in repeats if group)
        if unrolled > MAX_REPEATS:
            raise InputError("A pattern in the JSON Schema repeats too many times.")
    # The library matches these itself, with no way to set a deadline.
    if keyword == "patternProperties" and isinstance(value, dict) and any(map(_REPEATED_GROUP.search, value)):
        raise InputError("A key of patternProperties in the JSON Schema may not repeat a group.")


@cache
def _bounded(dialect: type[Validator]) -> type[Validator]:
    keywords = {name: _on_time(check) for name, check in dialect.VALIDATORS.items()}
    extend: Callable[..., type[Validator]] = validators.extend
    return extend(dialect, {**keywords, "pattern": _pattern})


def _on_time(check: Keyword) -> Keyword:
    def timed(validator: Any, value: Any, instance: Any, schema: Any) -> Any:
        _time_left()
        return check(validator, value, instance, schema)

    return timed


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not regex.search(pattern, instance, timeout=_time_left()):
        yield ValidationError("The text does not match the pattern.")


def _time_left() -> float:
    if (left := _deadline.get() - time.thread_time()) <= 0:
        raise TimeoutError
    return left
