"""Model providers as rootway.yaml declares them, and what is asked of and learnt from them."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rootway.contracts.chat import ChatRequest, Reply, Usage
from rootway.contracts.failures import ModelFailure
from rootway.contracts.terms import DataClass, Shortfall, Tier
from rootway.contracts.units import Seconds

Money = Annotated[float, Meta(ge=0, le=1e12)]
Count = Annotated[int, Meta(gt=0)]
Condition = Literal["healthy", "on_trial", "recovering", "cooling"]


class Cost(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Price of a million tokens."""

    input: Money = 0.0
    output: Money = 0.0


class Ceiling(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The most that may be spent, in the currency of the prices. Days and months are UTC."""

    call: Money | None = None
    day: Money | None = None
    month: Money | None = None


class Model(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    tier: Tier = "standard"
    context: Count | None = None
    max_output: Count | None = None
    cost: Cost = Cost()
    tools: bool = True
    images: bool = True
    structured: Literal["enforced", "prompted", "none"] = "enforced"
    """Whether the server holds the model to a JSON Schema, the model is only asked to follow it, or neither works."""
    sampling: bool = True
    """False for a model that rejects temperature, penalties, stop words and the like."""


class Provider(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    api: str
    models: dict[str, Model]
    url: str | None = None
    key_env: str | None = None
    local: bool = False
    timeout: Seconds = 60.0
    """The longest silence. Keep-alives do not end a silence."""
    first_token_timeout: Seconds | None = None
    """The longest wait for a stream's first token; by default, `timeout`."""
    total_timeout: Seconds = 1800.0
    ceiling: Ceiling | None = None


class ProviderPolicy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    prefer: Literal["cheaper", "local"] = "cheaper"
    attempts: Count = 16
    """The one budget that all entries of a chain share."""
    ceiling: Ceiling | None = None
    """For all providers together."""


class Entry(Struct, frozen=True):
    """One model at one provider."""

    provider: str
    model: str
    host: Provider
    traits: Model

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"


class Need(Struct, frozen=True):
    """What the work requires and what its permit allows. The rest is read from the request."""

    tier: Tier
    data: DataClass
    providers: Collection[str]
    shortfall: Shortfall = "fail"
    ceiling: float | None = None
    """The most that all attempts at it may cost."""


class Spent(Struct, frozen=True):
    """What each provider has cost so far in the present UTC day and month."""

    day: dict[str, float] = {}
    month: dict[str, float] = {}


class ProviderStanding(Struct, frozen=True, array_like=True, gc=False):
    """The recent past of a provider or model that has failed."""

    at: float = 0.0
    calls: float = 0.0
    faults: float = 0.0
    """Like `calls`, a count that fades with time, as of `at`."""
    strikes: int = 0
    """Failures in a row."""
    failed_at: float = 0.0
    down_since: float | None = None
    """When it first had to cool down, until it has recovered."""
    successes: int = 0
    """Successes in a row since the last cool-down."""
    until: float = 0.0
    """When the cool-down ends, or the next trial is due."""


class Health(Struct, frozen=True):
    """Whatever is not listed is healthy. `models` is keyed by `Entry.name`."""

    version: int = 0
    providers: dict[str, ProviderStanding] = {}
    models: dict[str, ProviderStanding] = {}


class Choice(Struct, frozen=True):
    """An entry that meets every hard constraint, with what it is ranked by."""

    entry: Entry
    condition: Condition
    reliable: bool
    estimate: float
    """The likely cost of this request."""
    allowance: float | None
    """What the ceilings of the need, the day and the month have left."""
    ready_at: float
    degraded: bool
    over_provisioned: bool


class Plan(Struct, frozen=True):
    """The whole fall-through chain, built once."""

    need: Need
    chain: tuple[Choice, ...]
    budget: int
    reason: str
    """In one sentence, why the first entry is first, or why there is none."""
    at: float
    health_version: int


class ModelCall(Struct, frozen=True):
    """Asks the driver to send a request to one entry, and to answer with a `CallResult`."""

    entry: Entry
    request: ChatRequest
    stream: bool = False
    over_provisioned: bool = False


class Attempt(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The record of one call, which ended at `at`. It holds no text."""

    provider: str
    model: str
    at: float
    seconds: float
    usage: Usage = Usage()
    cost: float = 0.0
    failure: ModelFailure | None = None
    over_provisioned: bool = False
    """The model is above the tier that the work needs."""


class CallResult(Struct, frozen=True, gc=False):
    """`reply` is None exactly when the attempt has a failure."""

    attempt: Attempt
    reply: Reply | None = None


class Service(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The record of one walk along a chain. It holds no text."""

    status: Literal["answered", "degraded", "failed", "deferred"]
    reason: str
    """Why this model was chosen, or why none answered and when to try again."""
    required: Tier
    delivered: Tier | None = None
    over_provisioned: bool = False
    attempts: tuple[Attempt, ...] = ()
    retry_after: float | None = None
    health_version: int = 0

    @property
    def cost(self) -> float:
        return sum(attempt.cost for attempt in self.attempts)


class Served(Struct, frozen=True, gc=False):
    """`reply` is set when the status is `answered` or `degraded`."""

    service: Service
    reply: Reply | None = None
