"""rootway over HTTP: an OpenAI-compatible chat API, and a native API for the rest."""

from rootway.server.app import Server

__all__ = ["Server"]
