"""Figures about the traffic, from sums that are kept beside the ledger. None of it holds a user's text."""
