"""An effective state together with the parts that read text. It is built aside, and swapped in whole."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from rootway.adapters.cache import NO_CACHE, Cache
from rootway.adapters.models import check_providers
from rootway.config import LoadedConfig
from rootway.contracts.evidence import Evidence
from rootway.contracts.reasoning import Encoder, Scorer
from rootway.engine.state import ENGINE_VERSION, EffectiveState, Manifest
from rootway.governance.governor import Governor
from rootway.governance.validation import check_policy
from rootway.providers.selection import Selector
from rootway.routing import directives
from rootway.routing.policy import Policy
from rootway.routing.traffic import Traffic

if TYPE_CHECKING:
    from rootway.runtime.compiling import Scorers


@dataclass(frozen=True, slots=True)
class Parts:
    """Replacements for the built-in parts."""

    scorer: Scorer | None = None
    encoder: Encoder | None = None
    policy: Policy | None = None
    selector: Selector | None = None


@dataclass(frozen=True, slots=True)
class Artifacts:
    """What learning adds to the config. The empty set is the factory baseline."""

    id: str | None = None
    examples: Mapping[str | None, Sequence[tuple[str, float]]] = field(default_factory=dict)
    policy: Policy | None = None
    rule: Callable[[str], Evidence | None] | None = None
    """Gives `rule` evidence for a request that a reviewed rule covers."""
    confused: frozenset[tuple[str, str]] = frozenset()
    """Pairs of missions whose fast wins get a second look."""
    priors: Mapping[str, int] = field(default_factory=dict)
    """Reviewed labels by mission, for genuine ties."""
    cache: Cache = field(default=NO_CACHE, compare=False)
    """For what is fitted to `examples`."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(text for examples in self.examples.values() for text, _ in examples)


FACTORY = Artifacts()
_MOST_KEYS = 256


class LiveState:
    def __init__(
        self,
        loaded: LoadedConfig,
        parts: Parts,
        artifacts: Artifacts = FACTORY,
        on_late_build: Callable[[EffectiveState, str | None], None] | None = None,
    ) -> None:
        """With `on_late_build`, no model is loaded until one is needed. It gets the state and `encoder_problem`."""
        self.loaded, self.config, self.parts, self.artifacts = loaded, loaded.config, parts, artifacts
        self._on_late_build = on_late_build
        with loaded.locating():
            check_providers(self.config.providers)
        check_policy(loaded.policy, str(loaded.policy_path), self.config)
        self.governor = Governor(self.config, loaded.policy)
        self.reader = directives.DirectiveReader({name: m.aliases for name, m in self.config.missions.items()})
        if on_late_build is None:
            self.reader.prepare()
            self._scorers = self._compile()
            self.effective = self._build()

    @cached_property
    def scorer(self) -> Scorer:
        return self._scorers.classifier

    @cached_property
    def encoder(self) -> Encoder | None:
        return self._scorers.encoder

    @property
    def encoder_problem(self) -> str | None:
        return self._scorers.problem

    @property
    def judges_traffic(self) -> bool:
        """Whether the share of no-match is left to be estimated, and can be."""
        return self.config.no_match_share is None and self._scorers.is_thorough

    @cached_property
    def traffic_of(self) -> Callable[[str], Traffic | None]:
        """Each key's own. It is kept in memory alone, and only for as long as this state."""
        judges = self.judges_traffic
        return lru_cache(_MOST_KEYS)(lambda key: Traffic() if judges else None)

    @cached_property
    def effective(self) -> EffectiveState:
        effective = self._build()
        if self._on_late_build:
            self._on_late_build(effective, self.encoder_problem)
        return effective

    @property
    def is_loaded(self) -> bool:
        return "effective" in vars(self)

    def _build(self) -> EffectiveState:
        return EffectiveState(self.manifest_with(self._scorers.id), governor=self.governor)

    def manifest_with(self, scorers: str) -> Manifest:
        """The id of the `scorers` is all of it that takes the models to find out."""
        parts, artifacts = self.parts, self.artifacts
        components = {"engine": ENGINE_VERSION, "directives": directives.VERSION, "scorers": scorers}
        replaced = {"scorer": parts.scorer, "selector": parts.selector}
        components |= {slot: type(part).__qualname__ for slot, part in replaced.items() if part}
        return Manifest(
            config=self.config,
            policy=parts.policy or artifacts.policy or Policy(),
            cedar=self.loaded.policy,
            components=components,
            artifacts=artifacts.id,
        )

    @cached_property
    def _scorers(self) -> "Scorers":
        return self._compile()

    def _compile(self) -> "Scorers":
        from rootway.runtime.compiling import compile_scorers

        parts, artifacts, folder = self.parts, self.artifacts, self.loaded.path.parent
        return compile_scorers(
            self.config, folder, artifacts.examples, encoder=parts.encoder, scorer=parts.scorer, private=artifacts.cache
        )
