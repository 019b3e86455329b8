"""Hebbian routing by itself: no markers, no probes and no store."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from rootway.agents import trust
from rootway.agents.checks import in_range
from rootway.agents.hebbian import UNTRIED, HebbianWeightManager
from rootway.agents.ranking import normalised, rank, strongest_weight, trusted
from rootway.agents.registry import AgentRegistry
from rootway.contracts.choice import Blend, Standing, Trust
from rootway.contracts.errors import InputError


class CandidateScore(Struct, frozen=True):
    name: str
    composite: float
    hebbian_weight: float
    hebbian_norm: float
    trust: float
    blended: float


class RoutingDecision(Struct, frozen=True):
    agent_name: str
    capability: str
    alpha: float
    beta: float
    fallback_from: str | None
    candidates: list[CandidateScore]
    """Best first."""

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return plain


class HebbianRouter:
    """A weight or score that cannot be read is neutral. An agent whose status cannot be read is not eligible."""

    def __init__(
        self,
        registry: AgentRegistry,
        hebbian: HebbianWeightManager | None = None,
        alpha: float = 0.3,
        fallback_capability: str | None = None,
        *,
        beta: float = 0.0,
        trust_floor: float = 0.0,
    ) -> None:
        self.registry = registry
        self.hebbian = hebbian
        self.fallback_capability = fallback_capability
        self.blend = Blend(in_range("alpha", alpha), in_range("beta", beta), in_range("trust_floor", trust_floor))
        in_range("alpha + beta", alpha + beta)

    def route(self, task: Mapping[str, Any], now: float = 0.0) -> RoutingDecision:
        """`now` is on the clock that was passed to the registry, and matters only to the decay of trust."""
        required = task.get("required_capability") or None
        if required is None and not self.fallback_capability:
            raise InputError("the task has no required_capability, and no fallback_capability is configured")
        for capability in filter(None, (required, self.fallback_capability)):
            standings = [self._standing(name, capability) for name in self._active(capability)]
            if eligible := trusted(standings, self.blend.trust_floor, now):
                strongest = strongest_weight(eligible)
                places = rank(eligible, self.blend, now)
                scores = [_score(standing, -negated, strongest, now) for _, _, negated, _, standing in places]
                fell_from = None if capability == required else required
                return RoutingDecision(scores[0].name, capability, self.blend.alpha, self.blend.beta, fell_from, scores)
        fallback = f", nor the fallback {self.fallback_capability!r}" if required and self.fallback_capability else ""
        raise InputError(f"no eligible agent advertises {required or self.fallback_capability!r}{fallback}")

    def route_name(self, task: Mapping[str, Any], now: float = 0.0) -> str:
        return self.route(task, now).agent_name

    def _active(self, capability: str) -> list[str]:
        return [name for name in self.registry.advertising(capability) if _read(self.registry.status, name) == "active"]

    def _standing(self, name: str, capability: str) -> Standing:
        composite = _score_in(_read(self.registry.composite, name))
        weight = _score_in(_read(lambda: None if self.hebbian is None else self.hebbian.weight(name, capability)))
        earned = _read(self.registry.trust, name)
        return Standing(
            name,
            trust.NEUTRAL if composite is None else composite,
            weight,
            earned if isinstance(earned, Trust) else trust.NEW,
        )


def _read(source: Callable[..., object], *arguments: str) -> object:
    try:
        return source(*arguments)
    except Exception:  # The sources are the caller's own objects, and may fail in any way.
        return None


def _score_in(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < math.inf else None


def _score(standing: Standing, blended: float, strongest: float, now: float) -> CandidateScore:
    weight = UNTRIED.weight if standing.weight is None else standing.weight
    norm = normalised(standing.weight, strongest)
    return CandidateScore(
        standing.agent, standing.composite, weight, norm, trust.score_at(standing.trust, now), blended
    )
