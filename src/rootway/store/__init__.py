"""Durable state, on SQLite or PostgreSQL through the same code."""
