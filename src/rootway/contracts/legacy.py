"""The router that rootway is replacing, as rootway.yaml declares it, and who has the authority meanwhile."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rootway.contracts.errors import ConfigError
from rootway.contracts.missions import Duty
from rootway.contracts.units import Seconds
from rootway.contracts.workers import Agent

Stage = Literal[
    "disabled", "installed", "test_only", "replay_only", "shadow", "advisory", "limited", "production", "retired"
]
"""How far rootway has come, in order. From `limited` on, it decides."""
Workload = Literal["directed", "clear", "follow_up", "unclear", "guarded"]
Owner = Literal["legacy", "rootway"]


class Legacy(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    python: str | None = None
    http: str | None = None
    field: str = "mission"
    """The key of the URL's JSON reply that holds the name."""
    key_env: str | None = None
    timeout: Seconds = 5.0
    local: bool = False
    names: dict[str, str | None] = {}
    """Its names that differ from the missions'. None stands for no mission."""
    min_turns: Annotated[int, Meta(ge=1, le=5000)] = 200
    """The turns of evidence that a promotion needs."""
    review: Annotated[int, Meta(ge=1)] = 30
    """How many of a workload's first disagreements must be classified."""
    standalone_days: Annotated[float, Meta(ge=0)] = 14.0

    def __post_init__(self) -> None:
        if (self.python is None) == (self.http is None):
            raise ConfigError("`legacy` needs exactly one of python and http")
        Agent(python=self.python, http=self.http, key_env=self.key_env)  # It is addressed by an agent's rules.

    def check_against(self, missions: Iterable[str], duties: Iterable[Duty | None]) -> None:
        if unknown := sorted(set(filter(None, self.names.values())) - set(missions)):
            raise ConfigError(
                f"`legacy.names` maps to {', '.join(unknown)}, and no mission has that name", at=("legacy", "names")
            )
        if not self.local and any(duty and duty.data == "local_only" for duty in duties):
            raise ConfigError(
                "the legacy router is sent every turn, and some are local_only; "
                "write `local: true` under `legacy` if it keeps them on your own machines",
                at=("legacy",),
            )


class Mandate(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Under whose authority a turn was decided during a migration."""

    owner: Owner
    stage: Stage
    version: int
    """Of the migration's receipts."""
    workload: Workload | None = None
    """None when the turn was not classed, because every class had the same owner."""
    stopped: bool = False
    advice: str | None = None
    """At the stage `advisory`, what rootway would have chosen; `general` for no mission."""
    replaces: str | None = None
    """The failed decision that this attempt falls back from."""
    typed: bool = True
    """Whether the words were the user's own, though the legacy router's turns are not read for directives."""

    def __str__(self) -> str:
        workload = f" for {self.workload} turns" if self.workload else ""
        notes = (
            f"Migration: decided by {'the legacy router' if self.owner == 'legacy' else 'rootway'}, "
            f"at the stage {self.stage}{workload} (version {self.version}).",
            self.stopped and "The migration was stopped.",
            self.advice and f"rootway would have chosen {self.advice}.",
            self.replaces and f"It is the fallback from decision {self.replaces}.",
        )
        return " ".join(note for note in notes if isinstance(note, str))
