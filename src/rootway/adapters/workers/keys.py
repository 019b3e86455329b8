"""The bearer key of an agent or an MCP server."""

import os

from rootway.adapters.workers.failures import FailedError


def authorization(key_env: str | None) -> dict[str, str]:
    if key_env is None:
        return {}
    key = variable(key_env).strip()
    if not (key and key.isascii() and key.isprintable()):
        raise FailedError("misconfigured", "no", f"{key_env} is empty or holds characters that a header cannot")
    return {"Authorization": f"Bearer {key}"}


def variable(name: str) -> str:
    if name not in os.environ:
        raise FailedError("misconfigured", "no", f"the environment variable {name} is not set")
    return os.environ[name]
