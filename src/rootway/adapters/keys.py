"""Keys, which only ever come from the environment."""

import os

from rootway.adapters.failures import FailedError


def key_in(variable: str | None) -> str | None:
    """None when no variable is named. One that is unset, empty, or unfit for a header is an error."""
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise FailedError("misconfigured", "no", f"the environment variable {variable} is not set to a key")
    return key


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def authorization(key_env: str | None) -> dict[str, str]:
    return bearer(key_in(key_env))
