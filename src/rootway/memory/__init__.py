"""What history says about a thread and its candidates."""
