"""Execution shaping: how committed work is to be done. It never reopens the route."""
