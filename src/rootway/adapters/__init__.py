"""Everything that speaks to a model, an agent or a tool."""
