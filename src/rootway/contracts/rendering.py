"""A decision as plain data, with every field named."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from rootway.contracts.decision import Decision


def decision_to_dict(decision: Decision) -> dict[str, Any]:
    fields: dict[str, Any] = plain(decision)
    return fields | {"at": timestamp(decision.at), "rung": decision.rung}


def plain(value: object) -> Any:
    """`msgspec.to_builtins` would give the compact, positional form in which records are stored."""
    if isinstance(value, Struct):
        return {name: plain(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value.hex() if isinstance(value, bytes) else value


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
