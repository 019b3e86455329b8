"""Model providers, as rootway.yaml declares them."""

from msgspec import Struct

from rootway.contracts.terms import Tier


class Cost(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Price of a million tokens."""

    input: float = 0.0
    output: float = 0.0


class Model(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tier: Tier = "standard"
    context: int | None = None
    cost: Cost = Cost()


class Provider(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    api: str
    models: dict[str, Model]
    url: str | None = None
    key_env: str | None = None
    local: bool = False
    timeout: float = 60.0
