"""Which models may think about a route."""

from msgspec import Struct


class Encoders(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`model` is a hub name or a folder."""

    model: str = "Xenova/all-MiniLM-L6-v2"
