"""Reading a JSON body within limits of size, time and nesting."""

import asyncio
from typing import Any, Final

import msgspec
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from rootway.contracts.serving import ServerSettings
from rootway.server.errors import ApiError

MAX_DEPTH: Final = 100
MAX_VALUES: Final = 500_000
LARGE: Final = 256 << 10
"""Bytes from which a body is worked on in a thread."""

_BRACES_AS_BRACKETS: Final = bytes.maketrans(b"{}", b"[]")
_ALL_BUT_STRUCTURE: Final = bytes(set(range(256)) - set(b'"[]{},'))


async def read_body(receive: Receive, declared: bytes | None, settings: ServerSettings) -> bytes:
    limit, size, pieces = settings.max_body_mb * 2**20, 0, []
    if declared is None or int(declared) <= limit:
        try:
            async with asyncio.timeout(settings.client_timeout):
                while size <= limit:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    pieces.append(message.get("body", b""))
                    size += len(pieces[-1])
                    if size <= limit and not message.get("more_body"):
                        return b"".join(pieces)
        except TimeoutError:
            late = f"the body did not arrive within {settings.client_timeout:g} seconds"
            raise ApiError(408, "request_timeout", late, retry_after=1) from None
    raise ApiError(413, "request_too_large", f"a request's body may have {settings.max_body_mb:g} MB at most")


def decode_body(body: bytes, decoder: msgspec.json.Decoder[Any]) -> Any:
    if len(body) > MAX_VALUES or body.count(b"[") + body.count(b"{") > MAX_DEPTH:
        _check_shape(body)
    try:
        return decoder.decode(body or b"{}")
    except msgspec.ValidationError as error:
        raise invalid(error) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ApiError(400, "invalid_json", f"the body is not valid JSON: {error}") from None


def invalid(error: msgspec.ValidationError) -> ApiError:
    cause, _, path = str(error).partition(" - at `$")
    param = path.strip(".`")[:200] or None
    return ApiError(400, "invalid_request", f"{param}: {cause[:300]}" if param else cause[:300], param=param)


def _check_shape(body: bytes) -> None:
    """Measures the structure without building it, so a hostile body costs a few passes over its bytes."""
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_BRACES_AS_BRACKETS, _ALL_BUT_STRUCTURE)
    between_quotes = marks.split(b'"', 4 * MAX_VALUES)
    structure = b"".join(between_quotes[::2])
    nest = structure.replace(b",", b"")
    if nest.startswith(b"[" * (MAX_DEPTH + 1)) or len(structure) <= MAX_VALUES:
        for _ in range(MAX_DEPTH):
            nest = nest.replace(b"[]", b"")
        if b"[]" in nest or nest.count(b"[") > MAX_DEPTH:
            raise ApiError(400, "too_deep", f"JSON may be nested {MAX_DEPTH} levels deep at most")
    if len(structure) > MAX_VALUES or len(between_quotes) > 4 * MAX_VALUES:
        raise ApiError(413, "request_too_large", f"a request's JSON may hold about {MAX_VALUES:,} values at most")
