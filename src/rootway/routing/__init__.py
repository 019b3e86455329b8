"""Which mission owns a turn, how sure that is, and how much more thought it deserves."""
