"""Whether a route may act. Only this package builds a permit."""
