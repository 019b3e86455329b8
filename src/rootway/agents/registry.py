"""The agents that exist, what they can do, and whether they may."""

from collections.abc import Iterable

from msgspec import Struct

from rootway.agents import trust
from rootway.agents.checks import in_range, named
from rootway.contracts.authority import AgentStanding
from rootway.contracts.choice import Trust
from rootway.contracts.errors import InputError, NotFoundError


class Profile(Struct, frozen=True, gc=False):
    name: str
    capabilities: tuple[str, ...]
    composite: float


def composite_of(alignment: float | None, accuracy: float | None, efficiency: float | None) -> float:
    """A score that is left out is neutral."""
    parts = ("alignment", alignment, 0.4), ("accuracy", accuracy, 0.4), ("efficiency", efficiency, 0.2)
    return sum(share * (trust.NEUTRAL if score is None else in_range(what, score)) for what, score, share in parts)


class AgentRegistry:
    """For use without a `Router`, whose roster, governance and ledger hold the same things durably.

    Nothing here reads a clock: trust decays between the `now` values that the caller passes, in seconds.
    """

    def __init__(self) -> None:
        self._profiles: dict[str, Profile] = {}
        self._statuses: dict[str, AgentStanding] = {}
        self._trust: dict[str, Trust] = {}

    def register(
        self,
        name: str,
        capabilities: Iterable[str] = (),
        alignment: float | None = None,
        accuracy: float | None = None,
        efficiency: float | None = None,
    ) -> None:
        """Add an agent or replace its profile. Its trust and status stay as they were."""
        if isinstance(capabilities, str) or not isinstance(capabilities, Iterable):
            raise InputError("capabilities must be a list of names, such as ['summarize']")
        offered = tuple(named("a capability", capability) for capability in capabilities)
        self._profiles[name] = Profile(named("name", name), offered, composite_of(alignment, accuracy, efficiency))

    def advertising(self, capability: str) -> list[str]:
        return [agent.name for agent in list(self._profiles.values()) if capability in agent.capabilities]

    def composite(self, name: str) -> float:
        return self._profiles[self._known(name)].composite

    def status(self, name: str) -> AgentStanding:
        return self._statuses.get(self._known(name), "active")

    def quarantine(self, name: str) -> None:
        self._statuses[self._known(name)] = "quarantined"

    def suspend(self, name: str) -> None:
        self._statuses[self._known(name)] = "suspended"

    def release(self, name: str, now: float = 0.0) -> None:
        self._trust[name] = trust.after_release(self.trust(name), now)
        self._statuses.pop(name, None)

    def trust(self, name: str) -> Trust:
        return self._trust.get(self._known(name), trust.NEW)

    def set_trust(self, name: str, score: float, now: float = 0.0) -> None:
        self._trust[name] = Trust(in_range("trust", score), now, self.trust(name).violations)

    def record_outcome(self, name: str, success: bool, now: float = 0.0) -> None:
        self._trust[name] = trust.after_outcome(self.trust(name), success, now)

    def record_violation(self, name: str, now: float = 0.0) -> None:
        """The third one quarantines the agent."""
        self._trust[name] = trust.after_violation(self.trust(name), now)
        if self._trust[name].violations >= trust.VIOLATIONS_TO_QUARANTINE:
            self.quarantine(name)

    def _known(self, name: str) -> str:
        if name not in self._profiles:
            raise NotFoundError(f"no agent is registered as {name!r}")
        return name
