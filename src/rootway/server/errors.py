"""Errors in OpenAI's shape, with the headers that tell its SDKs whether to try again."""

import math
from typing import Final

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rootway.contracts.errors import (
    ConfigError,
    InputError,
    KeyReusedError,
    NotFoundError,
    NotPermittedError,
    RootwayError,
    StoreError,
    StoreUnavailableError,
)
from rootway.contracts.text import well_formed
from rootway.server.replies import Headers, Reply

_TYPES: Final = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_KNOWN: Final[tuple[tuple[type[RootwayError], int, str], ...]] = (
    (NotFoundError, 404, "not_found"),
    (NotPermittedError, 403, "not_permitted"),
    (KeyReusedError, 422, "idempotency_key_reused"),
    (InputError, 400, "invalid_request"),
    (ConfigError, 422, "invalid_config"),
    (StoreUnavailableError, 503, "store_unavailable"),
    (StoreError, 500, "store_failure"),
    (RootwayError, 409, "conflict"),
)


class Problem(Struct, frozen=True):
    message: str
    type: str
    param: str | None
    code: str


class ErrorBody(Struct, frozen=True):
    error: Problem


class ApiError(RootwayError):
    """A client is told to try again only when `retry_after` is given."""

    def __init__(
        self, status: int, code: str, message: str, *, param: str | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after
        kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
        self.body = ErrorBody(Problem(well_formed(message), kind, param, code))

    def reply(self) -> Reply:
        headers: Headers = [(b"x-should-retry", b"false" if self.retry_after is None else b"true")]
        if self.retry_after is not None:
            headers.append((b"retry-after", b"%d" % max(1, math.ceil(self.retry_after))))
        if self.status == 401:
            headers.append((b"www-authenticate", b"Bearer"))
        return Reply.json(self.body, self.status, headers)


def as_api_error(error: Exception) -> ApiError:
    """Only rootway's own messages are shown: any other may quote a secret."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, ClientDisconnect):
        return ApiError(499, "client_gone", "the client left")
    if isinstance(error, HTTPException):
        return ApiError(error.status_code, "invalid_request", error.detail)
    for kind, status, code in _KNOWN:
        if isinstance(error, kind):
            return ApiError(status, code, str(error), retry_after=1 if status == 503 else None)
    return ApiError(500, "internal_error", "the server failed on this request; its log says where")
