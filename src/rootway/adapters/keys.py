"""Keys, which only ever come from the environment."""

import os


def key_in(variable: str) -> str | None:
    """None when the variable is unset, empty, or holds characters that a header cannot."""
    key = os.environ.get(variable, "").strip()
    return key if key and key.isascii() and key.isprintable() else None
