"""The `server` section of rootway.yaml."""

from typing import Annotated

from msgspec import Meta, Struct

from rootway.contracts.units import Seconds

Header = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+$")]


class ServerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Limits hold for each worker. A header named here is read before the built-in ones."""

    user_header: Header | None = None
    thread_header: Header | None = None
    max_body_mb: Annotated[float, Meta(gt=0, le=256)] = 32.0
    max_requests: Annotated[int, Meta(ge=1)] = 4096
    """Requests in progress at once, open streams included."""
    client_timeout: Seconds = 30.0
    """How long a client may take to send its request, or leave its reply unread."""
