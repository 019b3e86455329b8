"""Agents and tools, as rootway.yaml declares them."""

from msgspec import Struct

from rootway.contracts.terms import Access, Effects


class Agent(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    capabilities: tuple[str, ...] = ()
    http: str | None = None
    python: str | None = None
    a2a: str | None = None
    instructions: str | None = None
    tools: tuple[str, ...] = ()
    effects: Effects | None = None
    local: bool = False
    alignment: float | None = None
    accuracy: float | None = None
    efficiency: float | None = None


class Tool(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    python: str | None = None
    effects: Effects | None = None
    access: Access | None = None
    local: bool = False
