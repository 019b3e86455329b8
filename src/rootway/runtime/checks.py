"""Limits on what a caller passes in. Past them a turn is refused before any work is done."""

import math
import re
from typing import Final, get_args

from rootway.contracts.errors import InputError
from rootway.contracts.terms import Role
from rootway.contracts.turn import OPERATOR, Principal, Turn
from rootway.memory.thread import thread_key

MAX_TURN_CHARACTERS: Final = 4_000_000
MAX_ID_CHARACTERS: Final = 512
MAX_ID_BYTES: Final = 1024
"""A thread's key joins two ids, and an entry of a PostgreSQL index holds 2,704 bytes."""

_ROLES: Final = get_args(Role)
_NOT_IN_IDS: Final = re.compile(r"[\x00-\x1f\ud800-\udfff]")


def check_text(text: object, what: str = "a turn") -> None:
    if not isinstance(text, str):
        raise InputError(f"{what} must be a string, not {type(text).__name__}")
    if len(text) > MAX_TURN_CHARACTERS:
        raise InputError(f"{what} may have {MAX_TURN_CHARACTERS:,} characters at most; this has {len(text):,}")


def check_id(value: object, what: str) -> None:
    if not isinstance(value, str):
        advice = "; pass it through str()" if type(value).__name__ in ("int", "UUID") else ""
        raise InputError(f"{what} must be a string, not {type(value).__name__}{advice}")
    if not 0 < len(value) <= MAX_ID_CHARACTERS or _NOT_IN_IDS.search(value):
        raise InputError(f"{what} must have 1 to {MAX_ID_CHARACTERS} characters, and no control characters")
    if not value.isascii() and len(value.encode()) > MAX_ID_BYTES:
        raise InputError(f"{what} may have {MAX_ID_BYTES:,} bytes at most, in UTF-8")


def check_seconds(value: object, what: str) -> None:
    if not (isinstance(value, int | float) and math.isfinite(value)):
        raise InputError(f"{what} must be a number of seconds, not {value!r:.40}")


def check_principal(principal: object) -> None:
    """It is written into records, which must decode again."""
    if not isinstance(principal, Principal):
        raise InputError(f"a principal must be a rootway.Principal, not {type(principal).__name__}")
    check_id(principal.id, "a principal's id")
    if principal.role not in _ROLES:
        raise InputError(f"a principal's role must be one of {', '.join(_ROLES)}")
    if principal.user is not None:
        check_id(principal.user, "a user's id")
    if not isinstance(principal.groups, tuple):
        raise InputError("a principal's groups must be a tuple of names")
    for group in principal.groups:
        check_id(group, "a group's name")


def check_turn(turn: Turn) -> str | None:
    """Returns the thread's key."""
    check_text(turn.text)
    if turn.principal is not OPERATOR:
        check_principal(turn.principal)
    if turn.thread is None:
        return None
    check_id(turn.thread, "a thread's id")
    return thread_key(turn.principal, turn.thread)
