"""Taking over from the router that a team has now: shadow, evidence, and authority in steps."""
