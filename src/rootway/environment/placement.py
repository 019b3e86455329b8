"""What may be placed, and by whom."""

import re
import reprlib
from typing import Any, Final, TypeVar, get_args

import msgspec

from rootway.agents.checks import in_range
from rootway.contracts.errors import InputError, NotPermittedError
from rootway.contracts.markers import CUTOFF, FOREVER, MarkerType, Placement
from rootway.contracts.units import DAY
from rootway.environment.markers import HALF_LIVES, Deposit, Placer, half_life_of

T = TypeVar("T")

TYPES: Final[tuple[str, ...]] = get_args(MarkerType)
MAX_PAYLOAD_BYTES: Final = 16_384
MAX_PAYLOAD_DEPTH: Final = 32
MAX_TAGS: Final = 16
MAX_HALF_LIFE: Final = {"agent": 3600, "operator": 365 * DAY, "system": 365 * DAY}

_CUSTOM_TYPE: Final = re.compile(r"x(\.[a-z0-9_-]{1,32}){1,3}")
_TAG: Final = re.compile(r"[\w.:/-]{1,64}")


def converted(raw: object, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert(raw, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"this is not {what}: {str(error)[:200]}") from None


def as_placement(raw: object) -> Placement:
    """From a `Placement`, whose fields nothing has checked yet, or from the JSON object that stands for one."""
    return converted(msgspec.structs.asdict(raw) if isinstance(raw, Placement) else raw, Placement, "a marker")


def deposit_for(placement: Placement, by: Placer) -> Deposit:
    check_type(placement.type)
    if placement.type == "danger.quarantined":
        raise InputError("danger.quarantined only shows what governance has decided: quarantine the agent instead")
    if by.author == "agent" and placement.type == "danger.untrusted":
        raise NotPermittedError("only the immune layer and the operator place danger.untrusted")
    return Deposit(
        by,
        placement.type,
        _half_life(placement, by),
        None if placement.intensity is None else in_range("intensity", placement.intensity, CUTOFF),
        in_range("reinforcement", placement.reinforcement, CUTOFF),
        _tags(placement.tags),
        _payload(placement.payload),
    )


def check_type(kind: str) -> None:
    if kind not in TYPES and not _CUSTOM_TYPE.fullmatch(kind):
        raise InputError(f"unknown marker type {reprlib.repr(kind)}: use one of {', '.join(TYPES)}, or x.your_name")


def check_pattern(pattern: str) -> None:
    """A type, a family such as `danger.*`, or `*`."""
    if pattern != "*" and not (pattern.endswith(".*") and pattern[:-2] in HALF_LIVES):
        check_type(pattern)


def matches(pattern: str, kind: str) -> bool:
    return kind.startswith(pattern[:-1]) if pattern.endswith("*") else kind == pattern


def _half_life(placement: Placement, by: Placer) -> float:
    if placement.permanent:
        if by.author == "agent":
            raise NotPermittedError("an agent's markers always decay: only the operator places permanent ones")
        if placement.half_life is not None:
            raise InputError("a permanent marker has no half_life: give one or the other")
        return FOREVER
    if placement.half_life is None:
        return half_life_of(placement.type)
    return in_range("half_life", placement.half_life, 0.01, MAX_HALF_LIFE[by.author])


def _tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    if len(tags) > MAX_TAGS:
        raise InputError(f"a marker takes at most {MAX_TAGS} tags, not {len(tags)}")
    if not all(map(_TAG.fullmatch, tags)):
        raise InputError("a tag is 1 to 64 letters, digits or the signs _ . : / -; put text in the payload")
    return tags


def _payload(payload: dict[str, Any]) -> dict[str, Any] | None:
    """A copy, so that the caller cannot change a marker afterwards."""
    if not payload:
        return None
    try:
        encoded = msgspec.json.encode(payload)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a marker's payload must be JSON: {type(error).__name__}") from None
    if len(encoded) > MAX_PAYLOAD_BYTES:
        raise InputError(f"a marker's payload may have {MAX_PAYLOAD_BYTES:,} bytes, but has {len(encoded):,}")
    _check_values(payload, MAX_PAYLOAD_DEPTH)
    return msgspec.json.decode(encoded, type=dict[str, Any])


def _check_values(value: object, room: int) -> None:
    if isinstance(value, float) and value - value != 0:
        raise InputError(f"a marker's payload must be JSON, which has no {value}")
    if isinstance(value, dict | list | tuple):
        if not room:
            raise InputError(f"a marker's payload may nest {MAX_PAYLOAD_DEPTH} levels deep, and no more")
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, room - 1)
