"""The router that a multi-agent system can be trusted with."""
