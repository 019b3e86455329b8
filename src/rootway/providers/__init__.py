"""Which model does the work, and what happens when it fails."""
