"""The stages after commit. Nothing here can be reached without a permit."""
