"""Hebbian weights: each agent's track record at each capability."""

import math
import threading
from typing import Annotated, Any, Final, Self

import msgspec
from msgspec import Meta, Struct

from rootway.agents.checks import in_range, named
from rootway.agents.sentinel import Sentinel
from rootway.agents.table import Table
from rootway.contracts.errors import InputError

LEARNING_RATE: Final = 0.1
DECAY: Final = 0.99
FLOOR: Final = 0.01


class Synapse(Struct, frozen=True, array_like=True, gc=False):
    weight: Annotated[float, Meta(ge=FLOOR, le=10)] = 1.0
    successes: int = 0
    sentinel: Sentinel = Sentinel()

    @property
    def failures(self) -> int:
        return self.sentinel.samples - self.successes


UNTRIED: Final = Synapse()


class HebbianWeightManager:
    def __init__(self) -> None:
        self.synapses: Table[tuple[str, str], Synapse] = Table()
        self._lock = threading.Lock()

    def record(self, agent: str, capability: str, success: bool, performance: float = 1.0) -> float:
        """Learn from one outcome, and return the new weight. `performance`, from 0 to 1, scales a success."""
        check_outcome(success, performance)
        key = named("agent", agent), named("capability", capability)
        with self._lock:
            return self.learn(key, bool(success), float(performance)).weight

    def learn(self, key: tuple[str, str], success: bool, performance: float) -> Synapse:
        """`record`, for an outcome that is already checked."""
        old = self.synapses.get(key, UNTRIED)
        change = math.tanh(LEARNING_RATE * performance) if success else -LEARNING_RATE
        new = Synapse(max(FLOOR, (old.weight + change) * DECAY), old.successes + success, old.sentinel.after(success))
        self.synapses.put(key, new)
        return new

    def weight(self, agent: str, capability: str) -> float:
        return self.synapses.get((agent, capability), UNTRIED).weight

    def sentinel(self, agent: str, capability: str) -> Sentinel:
        return self.synapses.get((agent, capability), UNTRIED).sentinel

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """Weights and Sentinel windows by agent and capability, ready for JSON."""
        saved: dict[str, dict[str, Any]] = {}
        for (agent, capability), synapse in self.synapses.copy().items():
            saved.setdefault(agent, {})[capability] = msgspec.to_builtins(synapse)
        return saved

    @classmethod
    def from_dict(cls, saved: object) -> Self:
        try:
            agents = msgspec.convert(saved, dict[str, dict[str, Synapse]])
        except msgspec.ValidationError as error:
            raise InputError(f"these are not saved weights: {error}") from None
        manager = cls()
        for agent, synapses in agents.items():
            manager.synapses.update({(agent, capability): synapse for capability, synapse in synapses.items()})
        return manager


def check_outcome(success: object, performance: object) -> None:
    if success not in (True, False):
        raise InputError(f"success must be True or False, not this {type(success).__name__}")
    in_range("performance", performance)
