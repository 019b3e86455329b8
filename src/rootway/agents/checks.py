"""Refusals for the numbers and names that callers pass in."""

import reprlib
from numbers import Real

from rootway.contracts.errors import InputError


def in_range(what: str, value: object, low: float = 0.0, high: float = 1.0) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < low or not value <= high:
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {reprlib.repr(value)}")
    return float(value)


def named(what: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{what} must be a non-empty string, not {reprlib.repr(value)}")
    return value
