"""The server's sockets. On one shared socket, the first worker to wake takes a proxy's whole pool of connections."""

import socket
import sys
from typing import Any, Final, cast

from rootway.contracts.errors import RootwayError

BACKLOG: Final = 4096
_SPREADS: Final = sys.platform == "linux"
"""Only Linux spreads connections among the sockets of one port."""


def listen(host: str, port: int, shared: bool = False) -> socket.socket:
    """The port must be free, even if it is to be `shared` with workers."""
    listener = _bind(host, port, False)
    if not (shared and _SPREADS):
        return listener
    with listener:
        port = listener.getsockname()[1]
    return _bind(host, port, True)


def for_each_worker(listener: socket.socket) -> list[socket.socket]:
    """The common socket, which holds connections while no worker is up, and one of the worker's own."""
    return [listener, cast(socket.socket, _OwnSocket(*listener.getsockname()[:2]))] if _SPREADS else [listener]


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _OwnSocket:
    """Becomes a new socket in each process that it is sent to."""

    def __init__(self, host: str, port: int) -> None:
        self._address = host, port

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind, (*self._address, True)


def _bind(host: str, port: int, shared: bool) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG, reuse_port=shared)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise RootwayError(f"cannot listen on {host} port {port}: {cause}") from None
