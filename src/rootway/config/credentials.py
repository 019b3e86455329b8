"""Recognising a secret that was written into the config, so that it is refused and never repeated."""

import re

from rootway.contracts.workers import VARIABLE_NAME

KEY_ADVICE = "keep the secret in an environment variable, and write only the variable's name, as in key_env"

_SECRET_WORDS = r"(?:api|access|auth|secret|client|bearer)?[-_ ]?(?:key|token|secret|password|authorization)"
_SECRET_NAME = re.compile(rf"(?:x-)?{_SECRET_WORDS}", re.IGNORECASE)
_ISSUED_KEY = re.compile(
    r"(?<![\w-])(?:sk-(?=[\w-]{0,80}\d)[\w-]{20}|(?:gsk|hf|ghp|sk_live)_[A-Za-z0-9]{24}|AIza[\w-]{30}|xox[bp]-\d{8})"
)
_URL_WITH_SECRET = re.compile(rf"://[^/?#\s@]{{1,512}}@|[?&]{_SECRET_WORDS}=[^&\s]", re.IGNORECASE)
_RANDOM_RUN = re.compile(r"(?=[A-Za-z]{0,20}\d)[A-Za-z0-9]{20}")


def names_a_secret(key: str) -> bool:
    return _SECRET_NAME.fullmatch(key) is not None


def exposure(key: str, text: str, *, prose: bool) -> str | None:
    """What is wrong with writing `text` under `key`, in words that do not repeat it."""
    if _ISSUED_KEY.search(text):
        return f"holds what looks like a secret key; {KEY_ADVICE}"
    if key.endswith("_env") and (not VARIABLE_NAME.fullmatch(text) or _RANDOM_RUN.search(text)):
        return "must be the bare name of an environment variable, such as MY_KEY; write neither a '$' nor the key"
    if not prose and "://" in text and _URL_WITH_SECRET.search(text):
        return f"is a URL with credentials in it; {KEY_ADVICE}"
    return None
