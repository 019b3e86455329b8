"""Text that can be stored and sent."""


def well_formed(text: str) -> str:
    """Python and JSON can hold half of a surrogate pair, which UTF-8 cannot. It becomes a question mark."""
    return text.encode(errors="replace").decode()
