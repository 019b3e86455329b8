"""Hard constraints eliminate entries; the survivors are ranked lexicographically into one finite chain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf
from typing import Final, Protocol

from rootway.contracts.chat import ChatRequest
from rootway.contracts.providers import Choice, Entry, Health, Need, Plan, Provider, ProviderPolicy, Spent
from rootway.contracts.terms import TIERS
from rootway.providers.cost import LIKELY_OUTPUT_TOKENS, left, measure, price
from rootway.providers.health import assess

LEVEL: Final = {tier: level for level, tier in enumerate(TIERS)}
_NO_LIMIT: Final = inf, None

_LOCAL_ADVICE: Final = " A local_only turn reaches only providers with `local: true`."

# One phrase for each place in the key of `Lexicographic`.
_ADVANTAGES: Final = (
    "is not cooling down",
    "is ready sooner",
    "has the required tier",
    "is healthier",
    "has been more reliable",
    "is local",
    "is cheaper",
    "is closer to the required tier",
)


class Selector(Protocol):
    """Orders the entries that passed the hard constraints. Anything that it adds or repeats is ignored."""

    def __call__(self, choices: Sequence[Choice], need: Need) -> tuple[Sequence[Choice], str]:
        """The chain, and one sentence on why its first entry is first."""


class Lexicographic:
    """No advantage further down the key can buy back a deficit further up. Ties keep the order of the file."""

    def __init__(self, policy: ProviderPolicy) -> None:
        self._local_first = policy.prefer == "local"

    def __call__(self, choices: Sequence[Choice], need: Need) -> tuple[Sequence[Choice], str]:
        if len(choices) == 1:
            return choices, f"{choices[0].entry.name} is the only model that meets the requirements."
        chain = sorted(choices, key=self._key)
        places = zip(_ADVANTAGES, self._key(chain[0]), self._key(chain[1]), strict=True)
        advantage = next((phrase for phrase, first, second in places if first != second), "is listed first")
        return chain, f"{chain[0].entry.name} goes before {chain[1].entry.name} because it {advantage}."

    def _key(self, choice: Choice) -> tuple[float, ...]:
        cooling = choice.condition == "cooling"
        return (
            cooling,
            choice.ready_at if cooling else 0.0,
            choice.degraded,
            choice.condition == "recovering",
            not choice.reliable,
            self._local_first and not choice.entry.host.local,
            choice.estimate,
            LEVEL[choice.entry.traits.tier],
        )


class Catalog:
    """Every configured model, with the policy for choosing among them."""

    def __init__(
        self, providers: Mapping[str, Provider], policy: ProviderPolicy | None = None, selector: Selector | None = None
    ) -> None:
        self.policy = policy or ProviderPolicy()
        self.selector = selector or Lexicographic(self.policy)
        self.entries = tuple(
            Entry(name, model, host, traits)
            for name, host in providers.items()
            for model, traits in host.models.items()
        )
        self.limited = {name: host for name, host in providers.items() if host.ceiling or self.policy.ceiling}


def select(catalog: Catalog, need: Need, request: ChatRequest, health: Health, spent: Spent, now: float) -> Plan:
    tokens, has_images = measure(request)
    choices: list[Choice] = []
    obstacles: list[str] = []
    headroom = _headroom(catalog, spent)
    for entry in catalog.entries:
        if obstacle := _forbidden(entry, need) or _unfit(entry, request, tokens, has_images):
            obstacles.append(obstacle)
            continue
        estimate = price(entry.traits.cost, tokens, output_limit(entry, request) or LIKELY_OUTPUT_TOKENS)
        most, allowance = headroom.get(entry.provider, _NO_LIMIT) if estimate else _NO_LIMIT
        if estimate and need.ceiling is not None:
            most, allowance = min(most, need.ceiling), min(inf if allowance is None else allowance, need.ceiling)
        if estimate > most:
            obstacles.append("over a spending ceiling")
            continue
        condition, reliable, ready_at = assess(health, entry, now)
        surplus = LEVEL[entry.traits.tier] - LEVEL[need.tier]
        choices.append(Choice(entry, condition, reliable, estimate, allowance, ready_at, surplus < 0, surplus > 0))
    if not choices:
        return Plan(need, (), 0, _why_none(need, obstacles), now, health.version)
    offered = dict(zip(map(id, choices), choices, strict=True))
    ordered, reason = catalog.selector(choices, need)
    chain = tuple([offered.pop(key) for key in map(id, ordered) if key in offered])
    return Plan(need, chain, catalog.policy.attempts, reason, now, health.version)


def output_limit(entry: Entry, request: ChatRequest) -> int | None:
    """The caller's limit on output tokens, held to the model's own."""
    asked, most = request.sampling.max_tokens, entry.traits.max_output
    return min(asked, most) if asked and most else asked


def _forbidden(entry: Entry, need: Need) -> str | None:
    if need.data == "local_only" and not entry.host.local:
        return "not local"
    if entry.provider not in need.providers:
        return "not permitted"
    if LEVEL[entry.traits.tier] < LEVEL[need.tier] - (need.shortfall == "one_tier_down"):
        return "too weak"
    return None


def _unfit(entry: Entry, request: ChatRequest, tokens: int, has_images: bool) -> str | None:
    traits = entry.traits
    if traits.context is not None and tokens > traits.context:
        return f"too small for about {tokens} tokens"
    if request.output and traits.structured == "none":
        return "without structured output"
    if request.tools and not traits.tools:
        return "without tools"
    if has_images and not traits.images:
        return "without images"
    return None


def _headroom(catalog: Catalog, spent: Spent) -> dict[str, tuple[float, float | None]]:
    """For each provider under a ceiling: the most that one call may cost, and what the day and the month have left."""
    shared, headroom = catalog.policy.ceiling, {}
    for_all = left(shared, sum(spent.day.values()), sum(spent.month.values())) if shared else []
    for name, host in catalog.limited.items():
        own = left(host.ceiling, spent.day.get(name, 0.0), spent.month.get(name, 0.0)) if host.ceiling else []
        calls = [ceiling.call for ceiling in (shared, host.ceiling) if ceiling and ceiling.call is not None]
        headroom[name] = min(for_all + own + calls, default=inf), min(for_all + own, default=None)
    return headroom


def _why_none(need: Need, obstacles: list[str]) -> str:
    if not obstacles:
        return "No model is configured: add one under `providers`, or give the mission a `reply` or `agents`."
    counts = ", ".join(f"{count} {obstacle}" for obstacle, count in Counter(obstacles).items())
    return f"No model can do this {need.tier} work ({counts}).{_LOCAL_ADVICE if 'not local' in obstacles else ''}"
