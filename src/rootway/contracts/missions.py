"""A mission, as rootway.yaml declares it."""

from msgspec import Struct

from rootway.contracts.terms import Access, DataClass, Effects, Shortfall, Tier


class Duty(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a turn's work is done and governed. `general` is one, without being a mission."""

    instructions: str = ""
    reply: str | None = None
    """A fixed answer, given with no worker at all."""
    effects: Effects | None = None
    access: Access | None = None
    data: DataClass = "any"
    needs: Tier = "standard"
    on_shortfall: Shortfall = "fail"
    agents: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    fallback_capability: str | None = None


class Mission(Duty, frozen=True, kw_only=True):
    description: str = ""
    aliases: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    directed_only: bool = False
