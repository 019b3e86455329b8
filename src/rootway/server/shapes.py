"""The shapes of responses that are rendered by name from the record's positional types. They only document."""

import functools
import operator
from types import GenericAlias, UnionType
from typing import Any, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from rootway.contracts.decision import Decision, Rung
from rootway.contracts.execution import Result
from rootway.contracts.turn import Principal


@functools.cache
def by_name(annotation: Any) -> Any:
    """The type of what `contracts.rendering.plain` makes of a value."""
    if isinstance(annotation, type) and issubclass(annotation, Struct):
        fields = [(field.name, by_name(field.type)) for field in msgspec.structs.fields(annotation)]
        return msgspec.defstruct(f"{annotation.__name__}View", fields, module=__name__)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return functools.reduce(operator.or_, map(by_name, arguments))
    return origin[tuple(map(by_name, arguments))] if origin in (tuple, list) else annotation


def shape(name: str, base: Any = None, **fields: Any) -> Any:
    return msgspec.defstruct(name, list(fields.items()), bases=(base,) if base else None, module=__name__)


def _list_of(item: Any) -> Any:
    return GenericAlias(list, item)


DECISION = shape("Decided", by_name(Decision), at=str, rung=Rung)
CORRECTION = shape("Corrected", decision=str, mission=str, was=str | None, strength=str, by=by_name(Principal), at=str)
ACCOUNT = shape(
    "Recorded",
    DECISION,
    fingerprint=str,
    length=int,
    micros=int,
    waits=dict[str, int],
    provenance=dict[str, Any] | None,
    approval=dict[str, Any] | None,
    outcomes=_list_of(shape("Attached", kind=str, at=str, detail=Any)),
    corrections=_list_of(CORRECTION),
    explanation=str,
)
RESULT = shape("Ran", by_name(Result), decision=DECISION)
BATCH = shape("DecidedBatch", decisions=_list_of(DECISION))
DECISIONS = shape("DecisionPage", decisions=_list_of(DECISION), next=str | None)
