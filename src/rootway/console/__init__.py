"""The console: static pages that use the server's API as any client does, and the sessions that sign them in."""

from rootway.console import files, sessions
from rootway.server import Server

__all__ = ["install"]


def install(server: Server) -> None:
    server.add(sessions.api)
    server.add(files.api)
    server.session_key = sessions.key_of
