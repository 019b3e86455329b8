"""The chat completions protocol, and what chat front ends do with it."""
