"""Turning corrections into a better router, through the one controller that activates anything."""
