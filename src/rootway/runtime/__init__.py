"""Drivers that answer the engine's requests, and the state that a live router holds."""
