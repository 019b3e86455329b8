"""Agents that do their own work: Python functions, HTTP endpoints and A2A agents."""

from rootway.adapters.workers.workers import Workers

__all__ = ["Workers"]
