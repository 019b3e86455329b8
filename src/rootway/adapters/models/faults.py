"""Reads an error into a kind of failure.

One table serves every wire format, because gateways and compatible endpoints pass on each other's errors. A status
alone misleads: spent credit comes as 400, 402 or 429, and a bad key as 400 or 401.
"""

import re
import time
from collections.abc import Iterator, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, Final

import msgspec

from rootway.contracts.failures import ModelFailure, ModelFailureKind

LONGEST_WAIT: Final = 3600.0

# Codes, types and reasons that settle the matter. An earlier row wins.
_CODES: Final[dict[ModelFailureKind, tuple[str, ...]]] = {
    "quota_exhausted": (
        "insufficient_quota",
        "credit_balance_exhausted",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "enforced_spend_limit_reached",
        "contract_spend_limit_reached",
        "billing_error",
        "payment_required",
        "token_limit_exceeded",
    ),
    "unknown_model": ("model_not_found",),
    "unauthorized": (
        "invalid_api_key",
        "API_KEY_INVALID",
        "authentication",
        "authentication_error",
        "permission_error",
        "permission_denied",
    ),
    "context_overflow": ("context_length_exceeded", "exceed_context_size_error", "request_too_large"),
    "refusal": ("content_policy_violation", "content_filter", "refusal"),
}
# Broad codes, which a message can narrow. They stand in for the status of an error inside a 200.
_BROAD_CODES: Final[dict[ModelFailureKind, tuple[str, ...]]] = {
    "throttled": ("rate_limit_exceeded", "rate_limit_error", "slow_down", "RESOURCE_EXHAUSTED"),
    "timeout": ("timeout", "timeout_error"),
}
# For errors that have no code of their own. A message may go on to quote the user, so what would bench a provider
# must open it.
_MESSAGES: Final[dict[ModelFailureKind, re.Pattern[str]]] = {
    "quota_exhausted": re.compile(
        r"^your (credit balance is too low|prepayment credits are depleted)|^you have reached your specified", re.I
    ),
    "context_overflow": re.compile(
        r"prompt is too long|maximum (context|model) length|exceeds the maximum number of tokens", re.I
    ),
    "invalid_request": re.compile(r"image input is not supported", re.I),
}
_STATUSES: Final[dict[int, ModelFailureKind]] = {
    401: "unauthorized",
    402: "quota_exhausted",
    403: "unauthorized",
    404: "unknown_model",
    408: "timeout",
    409: "outage",
    413: "context_overflow",
    429: "throttled",
    504: "timeout",
}


def read_error_body(status: int | None, headers: Mapping[str, str], body: bytes) -> ModelFailure:
    if status and status < 400:
        return ModelFailure("unreachable", "redirects are not followed; set `url` to the new address", status)
    try:
        document = msgspec.json.decode(body)
    except (ValueError, RecursionError):
        document = None
    if isinstance(document, list) and document:
        document = document[0]
    return read_error(_mapping(document).get("error", document), status, headers)


def read_error(error: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> ModelFailure:
    """`status` is None for an error that came inside a 200."""
    fields = {"message": error} if isinstance(error, str) else _mapping(error)
    if status is None and isinstance(code := fields.get("code"), int) and 400 <= code < 600:
        status = code
    details = fields.get("details")
    extras = [_mapping(extra) for extra in (details if isinstance(details, list) else [details])]
    kind, detail = _kind(fields, extras, status)
    wait = next((wait for wait in _waits(headers or {}, extras) if wait > 0), None)
    # A quota for the day comes with the short delay of one for the minute.
    if wait is None or kind == "quota_exhausted":
        return ModelFailure(kind, detail, status)
    return ModelFailure(kind, detail, status, min(wait, LONGEST_WAIT))


def _kind(fields: dict[str, Any], extras: list[dict[str, Any]], status: int | None) -> tuple[ModelFailureKind, str]:
    """The kind, and a word from the tables above: nothing of the provider's own goes into a record."""
    metadata = _mapping(fields.get("metadata"))
    if metadata.get("limit_source") == "openrouter_in_flight_budget":
        return "throttled", "too many calls in flight"
    if status == 403 and "reasons" in metadata:
        return "refusal", "moderation"
    if any("PerDay" in str(extra.get("violations")) for extra in extras):
        return "quota_exhausted", "daily quota"
    codes = [fields.get("code"), fields.get("type"), fields.get("status"), metadata.get("error_type")]
    codes += [extra.get(name) for extra in extras for name in ("reason", "error_code")]
    if found := _look_up(_CODES, codes):
        return found
    message = str(fields.get("message"))[:500]
    for kind, pattern in _MESSAGES.items():
        if pattern.search(message):
            return kind, ""
    if found := _look_up(_BROAD_CODES, codes):
        return found
    if status is None:
        return ("invalid_request" if "invalid_request_error" in codes else "outage"), "an error inside a 200"
    return _STATUSES.get(status, "invalid_request" if status < 500 else "outage"), ""


def _look_up(table: dict[ModelFailureKind, tuple[str, ...]], codes: list[Any]) -> tuple[ModelFailureKind, str] | None:
    return next(((kind, code) for kind, known in table.items() for code in known if code in codes), None)


def _waits(headers: Mapping[str, str], extras: list[dict[str, Any]]) -> Iterator[float]:
    """Each hint of how long to wait, the most exact first; 0 where there is none."""
    yield _number(headers.get("retry-after-ms")) / 1000
    yield _number(headers.get("retry-after"))
    try:
        yield parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        yield 0.0
    for extra in extras:
        yield _number(str(extra.get("retryDelay")).removesuffix("s"))


def _number(text: str | None) -> float:
    try:
        return float(text or 0)
    except ValueError:
        return 0.0


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
