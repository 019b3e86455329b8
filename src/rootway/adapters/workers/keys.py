"""The bearer key of an agent or an MCP server."""

import os

from rootway.adapters.keys import key_in
from rootway.adapters.workers.failures import FailedError


def authorization(key_env: str | None) -> dict[str, str]:
    if key_env is None:
        return {}
    if (key := key_in(key_env)) is None:
        raise FailedError("misconfigured", "no", f"the environment variable {key_env} is not set to a key")
    return {"Authorization": f"Bearer {key}"}


def variable(name: str) -> str:
    if name not in os.environ:
        raise FailedError("misconfigured", "no", f"the environment variable {name} is not set")
    return os.environ[name]
