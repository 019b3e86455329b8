"""Checks structured output here, whatever the provider claims to enforce."""

import re
from typing import Final

import msgspec
import regex
from msgspec.structs import replace
from referencing.exceptions import Unresolvable

from rootway.adapters.json_schema import misfit
from rootway.contracts.chat import Output, Reply
from rootway.contracts.failures import ModelFailure
from rootway.routing.prose import last_object

_FENCE: Final = re.compile(r"```(?:json)?(.*)```", re.S)


def validated(reply: Reply, output: Output) -> Reply | ModelFailure:
    """The reply with nothing but its JSON as text, or why it will not do."""
    if reply.finish == "length":
        return ModelFailure("truncated", "the JSON hit the token limit")
    text = reply.text.strip()
    if output.preamble:
        text = last_object(text) or ""
    elif fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return ModelFailure("invalid_output", "not JSON")
    try:
        fits = isinstance(value, dict) if output.schema is None else misfit(output.schema, value) is None
    except (TimeoutError, RecursionError):
        return ModelFailure("invalid_request", "the schema takes too long to check")
    except (Unresolvable, ArithmeticError, AttributeError, TypeError, ValueError, re.error, regex.error):
        # The metaschema cannot see a $ref that leads nowhere, or to something that is no schema.
        return ModelFailure("invalid_request", "the schema cannot be applied")
    return replace(reply, text=text) if fits else ModelFailure("invalid_output", "the JSON does not fit the schema")
