"""Reading a JSON body within limits of size, time and nesting."""

import asyncio
from typing import Any, Final

import msgspec
from starlette.requests import ClientDisconnect

from rootway.server.call import Call
from rootway.server.errors import ApiError

MAX_DEPTH: Final = 100
MAX_VALUES: Final = 500_000
MAX_HELD: Final = 512 << 20
"""Bytes of bodies in one worker, past which only small ones are taken."""
LARGE: Final = 256 << 10
"""Bytes from which a body is worked on in a thread."""

_BRACES_AS_BRACKETS: Final = bytes.maketrans(b"{}", b"[]")
_ESCAPES: Final = b"\\/bfnrtu"
_ALL_BUT_STRUCTURE_AND_ESCAPES: Final = bytes(set(range(256)) - set(b'"[]{},' + _ESCAPES))


async def read_body(call: Call) -> bytes:
    _check_size(call, int(call.headers.get(b"content-length", 0)))
    pieces, more = [], True
    try:
        async with asyncio.timeout(call.settings.client_timeout):
            while more:
                message = await call.receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                piece, more = message.get("body", b""), message.get("more_body", False)
                pieces.append(piece)
                call.size += len(piece)
                call.server.bytes_held += len(piece)
                _check_size(call, call.size)
    except TimeoutError:
        late = f"the body did not arrive within {call.settings.client_timeout:g} seconds"
        raise ApiError(408, "request_timeout", late, retry_after=1) from None
    return b"".join(pieces)


def decode_body(body: bytes, decoder: msgspec.json.Decoder[Any]) -> Any:
    if len(body) >= LARGE or body.count(b"[") + body.count(b"{") > MAX_DEPTH:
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


def _check_size(call: Call, size: int) -> None:
    if size > call.settings.max_body_mb * 2**20:
        limit = f"a request's body may have {call.settings.max_body_mb:g} MB at most"
        raise ApiError(413, "request_too_large", limit)
    if size >= LARGE and call.server.bytes_held > MAX_HELD:
        raise ApiError(503, "server_is_overloaded", "too many large requests are in progress", retry_after=1)


def _check_shape(body: bytes) -> None:
    """Measures the structure without building it, so a hostile body costs a few passes over its bytes."""
    marks = body.translate(_BRACES_AS_BRACKETS, _ALL_BUT_STRUCTURE_AND_ESCAPES)
    marks = marks.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _ESCAPES)
    between_quotes = marks.split(b'"', 4 * MAX_VALUES)
    structure = b"".join(between_quotes[::2])
    nest = structure.replace(b",", b"")
    too_deep = b"[" * (MAX_DEPTH + 1) in nest
    if not too_deep and (len(structure) > MAX_VALUES or len(between_quotes) > 4 * MAX_VALUES):
        raise ApiError(413, "request_too_large", f"a request's JSON may hold about {MAX_VALUES:,} values at most")
    if too_deep or _outlasts_peeling(nest):
        raise ApiError(400, "too_deep", f"JSON may be nested {MAX_DEPTH} levels deep at most")


def _outlasts_peeling(nest: bytes) -> bool:
    """Each pass takes off the innermost level."""
    for _ in range(MAX_DEPTH):
        if not (nest := nest.replace(b"[]", b"")):
            return False
    return b"[]" in nest
