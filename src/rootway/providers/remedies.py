"""What each kind of failure does to the rest of the chain, and to the health of what failed."""

from typing import Final, Literal

from msgspec import Struct

from rootway.contracts.failures import ModelFailureKind

Preference = Literal["next", "other_provider", "stronger", "stricter_structure", "larger_context"]


class Remedy(Struct, frozen=True):
    prefer: Preference = "next"
    """Which of the remaining entries move to the front."""
    blames: Literal["request", "model", "provider", "process"] = "request"
    """A provider's fault skips all of its models, and so does this process's own, which says nothing of health.

    A request's fault harms nobody's health.
    """
    strikes: int | None = None
    """Failures in a row that start a cool-down. With None, the failure only counts against reliability."""
    rest: float = 0.0
    """Seconds of the shortest cool-down, unless the provider names a time."""
    advice: str = ""
    """What somebody has to do, where waiting is no remedy."""


REMEDIES: Final[dict[ModelFailureKind, Remedy]] = {
    # Every model behind the same account or address would fail in the same way.
    "quota_exhausted": Remedy("next", "provider", 1, 60.0),
    "unauthorized": Remedy("next", "provider", 1, 60.0, "Check the key in the variable that `key_env` names."),
    "missing_key": Remedy("next", "process", advice="Set that variable where rootway runs."),
    "unreachable": Remedy("next", "provider", 1, 5.0),
    # Often wider than one model, but not always, so the provider's other models only move back.
    "timeout": Remedy("other_provider", "model", 2, 15.0),
    "outage": Remedy("other_provider", "model", 2, 5.0),
    "stream_cut": Remedy("other_provider", "model", 2, 5.0),
    # Rate limits and names are per model.
    "throttled": Remedy("next", "model", 1, 5.0),
    "unknown_model": Remedy("next", "model", 1, 30.0, "Check the model's name and the provider's `url`."),
    "empty_output": Remedy("next", "model", 3, 5.0),
    "invalid_output": Remedy("stricter_structure", "model"),
    # A caller can bring these about at will, so they must not take a model away from other callers.
    "truncated": Remedy("larger_context"),
    "context_overflow": Remedy("larger_context"),
    "reasoning_exhausted": Remedy("stronger"),
    "refusal": Remedy("other_provider"),
    "invalid_request": Remedy("other_provider"),
}
