"""The ways in which a call to a model fails."""

from typing import Literal

from msgspec import Struct

ModelFailureKind = Literal[
    "timeout",
    "throttled",
    "quota_exhausted",
    "outage",
    "unreachable",
    "unauthorized",
    "missing_key",
    "unknown_model",
    "invalid_request",
    "context_overflow",
    "empty_output",
    "invalid_output",
    "truncated",
    "reasoning_exhausted",
    "refusal",
    "stream_cut",
]


class ModelFailure(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Safe to record and to show: it never holds a provider's words, which may quote a key or the user."""

    kind: ModelFailureKind
    detail: str = ""
    status: int | None = None
    retry_after: float | None = None
    """Seconds that the provider asked us to wait."""
    streamed: bool = False
    """Some of the reply had already gone to the caller."""
