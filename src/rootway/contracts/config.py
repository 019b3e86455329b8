"""The whole of rootway.yaml."""

from typing import Annotated

from msgspec import Meta, Struct

from rootway.contracts.colony import ColonySettings
from rootway.contracts.execution import DeliveryLimits, ModelReasoning
from rootway.contracts.learning import LearningSettings
from rootway.contracts.legacy import Legacy
from rootway.contracts.missions import Duty, Mission
from rootway.contracts.providers import Provider, ProviderPolicy
from rootway.contracts.reasoning import Encoders
from rootway.contracts.serving import ServerSettings
from rootway.contracts.units import Positive
from rootway.contracts.workers import Agent, Tool


class Retention(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Days for which each kind of data is kept. Text is not stored at all when `text_days` is 0."""

    text_days: Annotated[float, Meta(ge=0)] = 7.0
    corrected_text_days: Positive = 90.0
    thread_days: Positive = 90.0
    record_days: Positive | None = None


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    missions: dict[str, Mission]
    general: Duty | None = None
    out_of_scope: tuple[str, ...] = ()
    no_match_share: Annotated[float, Meta(gt=0, lt=1)] | None = None
    """How much of the traffic no mission owns, where that is known."""
    agents: dict[str, Agent] = {}
    tools: dict[str, Tool] = {}
    providers: dict[str, Provider] = {}
    provider_policy: ProviderPolicy = ProviderPolicy()
    delivery: DeliveryLimits = DeliveryLimits()
    reasoning: ModelReasoning | None = None
    colony: ColonySettings = ColonySettings()
    encoder: Encoders = Encoders()
    learning: LearningSettings = LearningSettings()
    server: ServerSettings = ServerSettings()
    policy: str | None = None
    approval_minutes: Positive = 60.0
    retention: Retention = Retention()
    legacy: Legacy | None = None

    def __post_init__(self) -> None:
        if self.legacy:
            self.legacy.check_against(self.missions, (*self.missions.values(), self.general))
